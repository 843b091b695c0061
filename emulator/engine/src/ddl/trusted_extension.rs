//! `CREATE EXTENSION` and `ALTER EXTENSION ... UPDATE` for those that were installed with pg_tle.
//!
//! Their files are functions of the schema `pgtle`: see `extensions/sql/pg_tle.sql`. Their scripts run
//! as the role that asks, which then owns all that they make.

use std::collections::VecDeque;

use emulator_syntax::ast::QualifiedName;
use emulator_syntax::quote_identifier;
use emulator_types::{Result, bail, error};

use super::object::address::Address;
use super::object::{naming, permission, resolve};
use super::{Editor, extension};
use crate::catalog::{Catalog, Extension, Function, Oid, Privileges};
use crate::outcome::Severity;

/// An extension that pg_tle has.
pub(super) struct Package {
    name: String,
    control: File,
    scripts: Vec<Script>,
}

struct File {
    function: Oid,
    text: String,
}

struct Script {
    /// `None` for one that installs.
    from: Option<String>,
    to: String,
    file: File,
}

fn file_of(function: &Function) -> Option<File> {
    Some(File {
        function: function.oid,
        text: function.body.split("$_pgtle_i_$").nth(1)?.to_owned(),
    })
}

/// Every extension that pg_tle has.
fn packages(catalog: &Catalog) -> Vec<Package> {
    let Some(schema) = catalog.builtin_schema(Some("pg_tle")) else {
        return Vec::new();
    };
    let files = || catalog.functions().filter(|it| it.schema == schema);
    let package = |control: &Function| {
        let name = control.name.strip_suffix(".control")?;
        let script = |function: &Function| {
            let versions = function
                .name
                .strip_suffix(".sql")?
                .strip_prefix(name)?
                .strip_prefix("--")?;
            let (from, to) = versions
                .split_once("--")
                .map_or((None, versions), |(from, to)| (Some(from.to_owned()), to));
            Some(Script {
                from,
                to: to.to_owned(),
                file: file_of(function)?,
            })
        };
        Some(Package {
            name: name.to_owned(),
            control: file_of(control)?,
            scripts: files().filter_map(|it| script(it)).collect(),
        })
    };
    files().filter_map(|it| package(it)).collect()
}

pub(super) fn find(catalog: &Catalog, name: &str) -> Option<Package> {
    packages(catalog).into_iter().find(|it| it.name == name)
}

impl Package {
    /// A value of its control file. Empty if it has none.
    fn setting(&self, name: &str) -> String {
        let text = format!("\n{}", self.control.text);
        let value = text
            .split_once(&format!("\n{name} = "))
            .and_then(|it| it.1.split_once('\'')?.1.split("'\n").next());
        value.unwrap_or_default().replace("''", "'")
    }

    /// The fewest scripts that lead from one version, or from none, to another.
    fn path<'a>(&'a self, from: Option<&'a str>, to: &str) -> Option<Vec<&'a Script>> {
        let (mut walks, mut seen) = (VecDeque::from([(from, Vec::new())]), vec![from]);
        while let Some((at, walk)) = walks.pop_front() {
            if at == Some(to) {
                return Some(walk);
            }
            for script in self.scripts.iter().filter(|it| it.from.as_deref() == at) {
                let next = Some(script.to.as_str());
                if !seen.contains(&next) {
                    seen.push(next);
                    walks.push_back((next, [&walk[..], &[script]].concat()));
                }
            }
        }
        None
    }

    pub(super) fn create(
        &self,
        session: &mut dyn Editor,
        schema: Option<&str>,
        version: Option<&str>,
        cascade: bool,
    ) -> Result<()> {
        permission::require_on_database(session, Privileges::CREATE)?;
        let (name, version) = (
            &self.name,
            version.map_or_else(|| self.setting("default_version"), str::to_owned),
        );
        let Some(path) = self.path(None, &version) else {
            bail!(
                INVALID_PARAMETER_VALUE,
                "extension \"{name}\" has no installation script nor update path for version \"{version}\""
            );
        };
        let home = match schema {
            Some(name) => resolve::schema(session, name)?.oid,
            None => naming::creation_schema(session, &QualifiedName::bare(name))?,
        };
        let (oid, owner) = (session.catalog_mut().allocate_oid(), session.current_role());
        let comment = Some(self.setting("comment")).filter(|it| !it.is_empty());
        // It is there first, so that packages which require each other come to an end.
        session.catalog_mut().put(Extension {
            oid,
            name: name.clone(),
            schema: home,
            owner,
            version: version.clone(),
            comment,
            needs: vec![self.control.function],
        });
        for required in self
            .setting("requires")
            .split(',')
            .map(str::trim)
            .filter(|it| !it.is_empty())
        {
            let required = extension::require(session, required, schema, cascade)?;
            session
                .catalog_mut()
                .update(oid, |it: &mut Extension| it.needs.push(required));
        }
        run(session, oid, &path)
    }

    pub(super) fn update(
        &self,
        session: &mut dyn Editor,
        installed: &Extension,
        version: Option<&str>,
    ) -> Result<()> {
        Address::Object(installed.oid).require_owner(session)?;
        let (name, from) = (&self.name, &installed.version);
        let to = version.map_or_else(|| self.setting("default_version"), str::to_owned);
        if *from == to {
            session.notice(
                Severity::Notice,
                error!(
                    SUCCESSFUL_COMPLETION,
                    "version \"{to}\" of extension \"{name}\" is already installed"
                ),
            );
        }
        let Some(path) = self.path(Some(from), &to) else {
            bail!(
                INVALID_PARAMETER_VALUE,
                "extension \"{name}\" has no update path from version \"{from}\" to version \"{to}\""
            );
        };
        run(session, installed.oid, &path)
    }
}

/// Runs scripts with the schemas of the extension and of those that it requires as the search path.
fn run(session: &mut dyn Editor, oid: Oid, scripts: &[&Script]) -> Result<()> {
    let catalog = session.catalog().clone();
    let needs = catalog
        .get::<Extension>(oid)
        .map_or(&[][..], |it| &it.needs);
    let extensions = [oid]
        .into_iter()
        .chain(needs.iter().copied())
        .filter_map(|it| catalog.get::<Extension>(it));
    let schemas: Vec<Oid> = extensions.map(|it| it.schema).collect();
    let home = quote_identifier(catalog.schema_name(schemas[0]));
    for script in scripts {
        let lines: Vec<_> = script
            .file
            .text
            .lines()
            .map(|line| if line.starts_with("\\echo") { "" } else { line })
            .collect();
        let role = session.current_role();
        extension::run_script(
            session,
            oid,
            (role, &schemas),
            &lines.join("\n").replace("@extschema@", &home),
        )?;
        session.catalog_mut().update(oid, |it: &mut Extension| {
            it.version = script.to.clone();
            it.needs.push(script.file.function);
        });
    }
    Ok(())
}
