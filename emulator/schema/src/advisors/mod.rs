//! The findings of Supabase's security and performance advisors, under their names.
//!
//! Those that read a running server's statistics are left out: `unused_index` and `table_bloat`.
//! `foreign_table_in_api` and `extension_versions_outdated` can have nothing to find here.

mod policies;
mod relations;

use emulator_engine::catalog::{Catalog, Extension, Oid, Privileges, Relation};
use emulator_engine::check::is_own_schema;
use emulator_engine::{Database, Session};
use emulator_types::Result;
use serde_json::{Value, json};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Info,
    Warn,
    Error,
}

/// What a rule is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Security,
    Performance,
}

/// What an advisor looks for.
#[derive(Clone, Copy)]
pub struct Rule {
    /// Its name, after the number of its page in Supabase's manual if it has one.
    page: &'static str,
    title: &'static str,
    pub level: Level,
    pub category: Category,
}

impl Rule {
    const fn security(level: Level, page: &'static str, title: &'static str) -> Self {
        let category = Category::Security;
        Self {
            page,
            title,
            level,
            category,
        }
    }

    const fn performance(level: Level, page: &'static str, title: &'static str) -> Self {
        let category = Category::Performance;
        Self {
            page,
            title,
            level,
            category,
        }
    }

    fn name(&self) -> &'static str {
        match self
            .page
            .trim_start_matches(|it: char| it.is_ascii_digit() || it == '_')
        {
            "permissive_rls_policy" => "rls_policy_always_true",
            name => name,
        }
    }
}

/// One thing that a rule found.
pub struct Finding {
    pub rule: Rule,
    detail: String,
    metadata: Value,
    /// What tells it from the rule's other findings.
    subject: String,
}

impl Finding {
    /// In the form that the Supabase CLI prints.
    pub fn to_json(&self) -> Value {
        let Rule {
            page,
            title,
            level,
            category,
        } = self.rule;
        let cache_name = match self.rule.name() {
            "auth_rls_initplan" => "auth_rls_init_plan",
            "insecure_queue_exposed_in_api" => "rls_disabled_in_public",
            name => name,
        };
        json!({
            "name": self.rule.name(),
            "title": title,
            "level": format!("{level:?}").to_uppercase(),
            "facing": "EXTERNAL",
            "categories": [format!("{category:?}").to_uppercase()],
            "description": title,
            "detail": self.detail,
            "remediation": format!("https://supabase.com/docs/guides/database/database-linter?lint={page}"),
            "metadata": self.metadata,
            "cache_key": format!("{cache_name}_{}", self.subject),
        })
    }
}

/// Every finding, rule by rule.
pub fn findings(database: &Database) -> Result<Vec<Finding>> {
    let session = crate::inspect(database)?;
    let catalog = session.catalog().clone();
    // As under the Supabase CLI, `api.schemas` plays no part.
    let exposed = database.session("postgres")?.setting("pgrst.db_schemas");
    let exposed = exposed.as_deref().unwrap_or("public").split(',');
    let mut advisor = Advisor {
        exposed: exposed.map(|it| it.trim().to_owned()).collect(),
        catalog: &catalog,
        session,
        findings: Vec::new(),
    };
    for relation in catalog.relations().filter(|it| it.extension.is_none()) {
        advisor.queue(relation);
        if advisor.is_own(relation.schema) {
            advisor.relation(relation)?;
            advisor.policies(relation)?;
        }
    }
    advisor.functions()?;
    advisor.extensions();
    let mut findings = advisor.findings;
    findings.sort_by(|a, b| (a.rule.page, &a.subject).cmp(&(b.rule.page, &b.subject)));
    Ok(findings)
}

struct Advisor<'a> {
    catalog: &'a Catalog,
    session: Session,
    exposed: Vec<String>,
    findings: Vec<Finding>,
}

impl Advisor<'_> {
    fn is_own(&self, schema: Oid) -> bool {
        let is_temporary = self
            .catalog
            .schema(schema)
            .is_none_or(|it| it.is_temporary());
        !is_temporary && is_own_schema(self.catalog, schema)
    }

    /// The first of the API's roles that may read a relation.
    fn reader(&self, relation: &Relation) -> Option<&'static str> {
        ["anon", "authenticated"].into_iter().find(|name| {
            let role = self.catalog.role_named(name);
            role.is_some_and(|it| {
                self.catalog
                    .has_table_privilege(it.oid, relation, Privileges::SELECT)
            })
        })
    }

    fn is_exposed(&self, relation: &Relation) -> bool {
        let schema = self.catalog.schema_name(relation.schema);
        self.exposed.iter().any(|it| it == schema) && self.reader(relation).is_some()
    }

    /// A finding on a relation. `more` adds to its metadata, and `parts` tell it from its like.
    fn report(
        &mut self,
        rule: Rule,
        relation: &Relation,
        detail: String,
        parts: &[&str],
        more: Value,
    ) {
        let (schema, name) = (
            self.catalog.schema_name(relation.schema),
            relation.name.as_str(),
        );
        let mut metadata = json!({"name": name, "type": relation.kind.noun(), "schema": schema});
        for (key, value) in more.as_object().into_iter().flatten() {
            metadata[key] = value.clone();
        }
        let subject = [&[schema, name], parts].concat().join("_");
        self.findings.push(Finding {
            rule,
            detail,
            metadata,
            subject,
        });
    }

    /// A relation as the findings name it.
    fn named(&self, relation: &Relation) -> String {
        format!(
            "`{}.{}`",
            self.catalog.schema_name(relation.schema),
            relation.name
        )
    }

    /// Names as a Postgres array, in the order of their bytes.
    fn array(&self, mut names: Vec<&String>) -> String {
        names.sort();
        let array = emulator_types::Array::of(emulator_types::Type::TEXT, names);
        emulator_types::print(&array.into(), &self.session)
    }

    fn functions(&mut self) -> Result<()> {
        let rule = Rule::security(
            Level::Warn,
            "0011_function_search_path_mutable",
            "Function Search Path Mutable",
        );
        for function in self.catalog.functions().filter(|it| it.extension.is_none()) {
            let has_path = function
                .declared_settings()
                .iter()
                .any(|(name, _)| name == "search_path");
            if has_path || function.aggregate.is_some() || !self.is_own(function.schema) {
                continue;
            }
            let (schema, name) = (self.catalog.schema_name(function.schema), &function.name);
            let source = if function.standard_body {
                ""
            } else {
                &function.body
            };
            let digest = self
                .session
                .query("select md5($1::text)", &[source.into()])?;
            let digest = digest
                .value()
                .and_then(|it| it.as_text())
                .unwrap_or_default();
            self.findings.push(Finding {
                rule,
                detail: format!("Function `{schema}.{name}` has a role mutable search_path"),
                metadata: json!({"name": name, "type": "function", "schema": schema}),
                subject: format!("{schema}_{name}_{digest}"),
            });
        }
        Ok(())
    }

    fn extensions(&mut self) {
        let in_public = self
            .catalog
            .all::<Extension>()
            .filter(|it| self.catalog.schema_name(it.schema) == "public");
        self.findings.extend(in_public.map(|extension| Finding {
            rule: Rule::security(
                Level::Warn,
                "0014_extension_in_public",
                "Extension in Public",
            ),
            detail: format!(
                "Extension `{}` is installed in the public schema. Move it to another schema.",
                extension.name
            ),
            metadata: json!({"name": extension.name, "type": "extension", "schema": "public"}),
            subject: extension.name.clone(),
        }));
    }
}
