//! The privileges that a statement needs.

use std::collections::BTreeSet;
use std::sync::Arc;

use emulator_types::{Error, error};

use super::Binder;
use crate::catalog::{Catalog, Oid, Privileges, Relation, RelationKind};

/// What one mention of a relation needs.
pub(super) struct Access {
    pub relation: Arc<Relation>,
    pub role: Oid,
    /// Each privilege with the columns that it is needed on. With none, any column will do.
    pub needs: Vec<(Privileges, BTreeSet<usize>)>,
}

/// A missing privilege.
pub(super) struct Refusal {
    pub error: Error,
    /// What is missing, for the request log.
    pub note: String,
}

impl Access {
    pub fn require(&mut self, privilege: Privileges, columns: impl IntoIterator<Item = usize>) {
        match self.needs.iter_mut().find(|need| need.0 == privilege) {
            Some(need) => need.1.extend(columns),
            None => self.needs.push((privilege, columns.into_iter().collect())),
        }
    }

    pub fn reads(&self) -> bool {
        self.needs.iter().any(|need| need.0 == Privileges::SELECT)
    }

    fn check(&self, catalog: &Catalog) -> Result<(), Refusal> {
        let Self { relation, role, .. } = self;
        let is_held = |privilege| catalog.has_table_privilege(*role, relation, privilege);
        for (privilege, columns) in self.needs.iter().filter(|need| !is_held(need.0)) {
            let lacks =
                |at: &&usize| !catalog.has_column_privilege(*role, relation, **at, *privilege);
            let has_some = catalog.has_any_column_privilege(*role, relation, *privilege);
            let column = match columns.iter().find(lacks) {
                None if has_some => continue,
                Some(at) if has_some => format!(" ({})", relation.column_name(*at)),
                _ => String::new(),
            };
            let keyword = privilege
                .each()
                .map(|(_, keyword)| keyword)
                .collect::<String>();
            let (noun, name) = (relation.kind.noun(), &relation.name);
            let (role, schema) = (
                catalog.role_name(*role),
                catalog.schema_name(relation.schema),
            );
            return Err(Refusal {
                error: error!(
                    INSUFFICIENT_PRIVILEGE,
                    "permission denied for {noun} {name}"
                ),
                note: format!(
                    "role {role} lacks a grant: GRANT {keyword}{column} ON {schema}.{name} TO {role}"
                ),
            });
        }
        Ok(())
    }
}

/// The fix for a missing grant on a table of Supabase's, if a project's files get past it.
pub(crate) fn missing_grant_fix(
    catalog: &Catalog,
    role: Oid,
    relation: &Relation,
) -> Option<&'static str> {
    if catalog.once_acted_as(role, relation.owner) {
        return Some("Leave it out: only the service may change this table.");
    }
    let is_cron = catalog.schema_name(relation.schema) == "cron";
    (is_cron && catalog.is_privileged(role))
        .then_some("Use cron.schedule, cron.alter_job and cron.unschedule.")
}

impl Binder<'_> {
    /// Starts noting what the scope's role needs on a relation.
    pub(super) fn new_access(&mut self, relation: &Arc<Relation>) -> usize {
        let (relation, role) = (relation.clone(), self.scope.role);
        self.accesses.push(Access {
            relation,
            role,
            needs: Vec::new(),
        });
        self.accesses.len() - 1
    }

    pub(super) fn check_privileges(&self) -> Result<(), Refusal> {
        let is_public = |it: &Relation| {
            it.kind == RelationKind::System
                && (it.acl.0.iter().flatten()).any(|it| it.grantee == crate::catalog::PUBLIC)
        };
        let checked = self.accesses.iter().filter(|it| !is_public(&it.relation));
        for access in checked {
            let Err(Refusal { error, note }) = access.check(self.catalog) else {
                continue;
            };
            match missing_grant_fix(self.catalog, access.role, &access.relation) {
                Some(fix) => self.session.refuse(error, fix),
                None => Err(error),
            }
            .map_err(|error| Refusal { error, note })?;
        }
        let role = self.session.current_role();
        let mut called = self
            .called
            .iter()
            .filter_map(|oid| self.catalog.function(*oid));
        let Some(function) = called.find(|function| !self.catalog.can_execute(role, function))
        else {
            return Ok(());
        };
        let (name, role) = (&function.name, self.catalog.role_name(role));
        let schema = self.catalog.schema_name(function.schema);
        Err(Refusal {
            error: error!(
                INSUFFICIENT_PRIVILEGE,
                "permission denied for {} {name}",
                if function.aggregate.is_some() {
                    "aggregate"
                } else {
                    "function"
                }
            ),
            note: format!(
                "role {role} lacks a grant: GRANT EXECUTE ON FUNCTION {schema}.{name} TO {role}"
            ),
        })
    }
}
