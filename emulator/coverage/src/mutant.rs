//! The ways to weaken a project's row security, one at a time.

use std::sync::Arc;

use emulator_engine::Database;
use emulator_engine::catalog::{Catalog, Definition, Origin, Policy, Relation};
use emulator_engine::watch::{Coverage, Reach};
use emulator_types::Result;
use serde::Serialize;

use crate::{is_constant, is_of_project, relations};

/// One weakening.
#[derive(Clone, Serialize)]
pub struct Mutant {
    pub table: String,
    /// `None` where the table's row security is turned off.
    pub policy: Option<String>,
    pub change: String,
    #[serde(flatten)]
    pub origin: Option<Origin>,
    /// The clause of the policy, and its new text.
    #[serde(skip)]
    rewording: Option<(Clause, String)>,
}

#[derive(Clone, Copy)]
enum Clause {
    Using,
    WithCheck,
}

impl Clause {
    fn keywords(self) -> &'static str {
        match self {
            Self::Using => "using",
            Self::WithCheck => "with check",
        }
    }

    fn of(self, policy: &mut Policy) -> &mut Option<Definition> {
        match self {
            Self::Using => &mut policy.using,
            Self::WithCheck => &mut policy.with_check,
        }
    }
}

/// Every mutant of a project, table by table.
pub fn mutants(catalog: &Catalog) -> Vec<Mutant> {
    let mut all = Vec::new();
    for (name, table) in relations(catalog) {
        if !table.row_security {
            continue;
        }
        if is_of_project(table.origin.as_ref()) {
            all.push(Mutant {
                table: name.clone(),
                policy: None,
                change: "row security off".to_owned(),
                origin: table.origin.clone(),
                rewording: None,
            });
        }
        for policy in (table.policies.iter()).filter(|it| is_of_project(it.origin.as_ref())) {
            let clauses = [
                (Clause::Using, &policy.using),
                (Clause::WithCheck, &policy.with_check),
            ];
            for (clause, definition) in clauses {
                let weaker = definition.iter().flat_map(|it| weakenings(it.sql()));
                all.extend(weaker.map(|(change, sql)| Mutant {
                    table: name.clone(),
                    policy: Some(policy.name.clone()),
                    change: format!("{}: {change}", clause.keywords()),
                    origin: policy.origin.clone(),
                    rewording: Some((clause, sql)),
                }));
            }
        }
    }
    all
}

/// What is changed in a condition, and its text after that.
fn weakenings(sql: &str) -> Vec<(String, String)> {
    if is_constant(sql, true) {
        return Vec::new();
    }
    let mut found = vec![("always true".to_owned(), "true".to_owned())];
    let mut dropped = Vec::new();
    for term in emulator_syntax::and_terms(sql) {
        let weaker = format!("{} true {}", &sql[..term.start], &sql[term.end..]);
        if is_constant(&sql[term.clone()], true)
            || emulator_syntax::parse_expression(&weaker).is_err()
        {
            continue;
        }
        let words = Vec::from_iter(sql[term].split_whitespace()).join(" ");
        let change = match dropped.iter().filter(|it| **it == words).count() {
            0 => format!("dropped {words}"),
            earlier => format!("dropped {words} (#{})", earlier + 1),
        };
        dropped.push(words);
        found.push((change, weaker));
    }
    found
}

impl Mutant {
    /// What it is called in the output and in `emulator.toml`.
    pub fn label(&self) -> String {
        match &self.policy {
            Some(policy) => format!("{} / {policy} / {}", self.table, self.change),
            None => format!("{} / {}", self.table, self.change),
        }
    }

    /// Whether this is its label, however that is spaced.
    pub fn is_called(&self, label: &str) -> bool {
        self.label().split_whitespace().eq(label.split_whitespace())
    }

    fn table_in<'a>(&self, catalog: &'a Catalog) -> Option<&'a Relation> {
        let mut all = relations(catalog).into_iter();
        all.find(|(name, _)| *name == self.table).map(|it| it.1)
    }

    fn is_policy(&self, policy: &Policy) -> bool {
        self.policy.as_ref() == Some(&policy.name)
    }

    /// Which tests could notice it, by the coverage of a run without it.
    pub fn reach(&self, catalog: &Catalog, coverage: &Coverage) -> Reach {
        let Some(table) = self.table_in(catalog) else {
            return Reach::AllBut(Vec::new());
        };
        let policy = table.policies.iter().find(|it| self.is_policy(it));
        coverage.reach(catalog, table, policy.map(Arc::as_ref))
    }

    /// Makes the change in a database, if that has the table and the policy.
    pub fn apply(&self, database: &Database) -> Result<()> {
        let catalog = database.catalog();
        let Some(table) = self.table_in(&catalog) else {
            return Ok(());
        };
        let mut session = database.session("supabase_admin")?;
        session.edit_table(table.oid, |table| {
            let Some((clause, sql)) = &self.rewording else {
                table.row_security = false;
                return;
            };
            for policy in table.policies.iter_mut().filter(|it| self.is_policy(it)) {
                if let Some(definition) = clause.of(Arc::make_mut(policy)) {
                    *definition = definition.reworded(sql.clone());
                }
            }
        })
    }
}
