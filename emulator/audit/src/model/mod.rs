//! The project's tables as the audit sees them: their rules, and whom their rows belong to.

mod ownership;
mod source;

use std::collections::BTreeSet;
use std::sync::Arc;

use emulator_engine::catalog::{Column, Oid, Policy, Relation, RelationKind, Use};
use emulator_types::{Error, Result};

pub use ownership::{Link, Target};
pub use source::{Library, Source};

use crate::Action;
use crate::stage::{Actor, Stage};

/// The schemas that Supabase and its extensions bring.
const PLATFORM_SCHEMAS: &str = "auth storage realtime _realtime extensions vault pgsodium graphql
    graphql_public net cron pgmq pgtle supabase_functions supabase_migrations pg_catalog
    information_schema";

/// A table's place in [`Model::tables`].
pub type TableId = usize;

pub struct Model {
    /// Those outside the exposed schemas too, since policies, views and functions read them.
    pub tables: Vec<Table>,
    pub library: Library,
    pub objects: Arc<Relation>,
    /// The policies of `storage.objects`.
    pub file_rules: Vec<Rule>,
    /// Every policy.
    pub policies: Source,
    /// Every function.
    pub functions: Source,
    /// The triggers on `auth.users`.
    pub sign_up: Source,
    /// The access token hook.
    pub token: Source,
}

pub struct Table {
    pub id: TableId,
    pub relation: Arc<Relation>,
    /// `schema.name`.
    pub object: String,
    pub is_exposed: bool,
    pub rules: Vec<Rule>,
    /// All of the rules.
    pub policies: Source,
    /// Its checks, and the bounds of its partitions.
    pub checks: Source,
    pub triggers: Source,
    pub links: Vec<Link>,
    /// It has a row for each user, as `profiles` has.
    pub is_person: bool,
    /// Users are members of its rows, as of `teams`.
    pub is_tenant: bool,
    /// Each row leads to a user or a tenant.
    pub is_owned: bool,
    /// The tables whose rows can decide who reaches this one's.
    pub trusts: BTreeSet<TableId>,
}

/// A policy.
pub struct Rule {
    pub policy: Arc<Policy>,
    /// What a row must satisfy to be seen.
    pub using: String,
    pub source: Source,
}

impl Rule {
    fn all_of(relation: &Relation, stage: &Stage, library: &Library) -> Vec<Self> {
        let read = |policy: &Arc<Policy>| {
            let [using, check] = [&policy.using, &policy.with_check]
                .map(|it| it.as_ref().map(|it| stage.deparse(it)).unwrap_or_default());
            Self {
                policy: policy.clone(),
                source: library.source(&format!("{using} and {check}")),
                using,
            }
        };
        relation.policies.iter().map(read).collect()
    }

    /// Whether its own text reads a link of its table's.
    pub fn reads(&self, table: &Table, link: &Link) -> bool {
        self.reads_column(&table.relation, link.columns[0])
    }

    pub fn reads_column(&self, of: &Relation, at: usize) -> bool {
        let column = Use::Column(of.oid, at);
        let mut clauses = self.policy.using.iter().chain(&self.policy.with_check);
        clauses.any(|it| it.uses().contains(&column))
    }

    /// Whether it says `to anon`, which nobody writes by accident.
    pub fn names_visitors(&self, stage: &Stage) -> bool {
        self.policy
            .roles
            .contains(&stage.role_of(&Actor::visitor()))
    }

    /// Whether it is permissive, and for this actor and action.
    pub fn may_admit(&self, stage: &Stage, actor: &Actor, action: Action) -> bool {
        let role = stage.role_of(actor);
        !self.policy.restrictive && self.policy.applies(&stage.catalog, role, action.command())
    }
}

fn together<'a>(sources: impl Iterator<Item = &'a Source>) -> Source {
    let mut all = Source::default();
    sources.for_each(|it| all.add(it));
    all
}

impl Model {
    pub fn read(stage: &Stage) -> Result<Self> {
        let catalog = &stage.catalog;
        let is_own = |schema: Oid, extension: Option<Oid>| {
            let name = catalog.schema_name(schema);
            extension.is_none() && !PLATFORM_SCHEMAS.split_whitespace().any(|it| it == name)
        };
        let library = Library::new(catalog, is_own);
        let platform = |schema, name| {
            let found = catalog.relation_named(schema, name);
            found.ok_or_else(|| Error::internal(format!("there is no table {schema}.{name}")))
        };
        let triggers_of = |relation: &Relation| {
            let functions = relation
                .triggers
                .iter()
                .filter_map(|it| catalog.function(it.function));
            let sources: Vec<_> = functions.map(|it| library.of_function(it)).collect();
            together(sources.iter())
        };
        let own_tables = catalog
            .relations()
            .filter(|it| it.kind == RelationKind::Table && is_own(it.schema, it.extension));
        let read = |(id, relation): (usize, &Arc<Relation>)| {
            let rules = Rule::all_of(relation, stage, &library);
            let schema = catalog.schema_name(relation.schema);
            Table {
                id,
                relation: relation.clone(),
                object: format!("{schema}.{}", relation.name),
                is_exposed: stage.exposes(relation.schema),
                policies: together(rules.iter().map(|it| &it.source)),
                rules,
                checks: library.source(&checks_of(relation, stage)),
                triggers: triggers_of(relation),
                links: Vec::new(),
                is_person: false,
                is_tenant: false,
                is_owned: false,
                trusts: BTreeSet::new(),
            }
        };
        let tables: Vec<_> = own_tables.enumerate().map(read).collect();
        let objects = platform("storage", "objects")?.clone();
        let file_rules = Rule::all_of(&objects, stage, &library);
        let policies = tables.iter().map(|it| &it.policies);
        let functions = catalog
            .functions()
            .filter(|it| is_own(it.schema, it.extension));
        let bodies: Vec<_> = functions.map(|it| it.body.as_str()).collect();
        let users = platform("auth", "users")?;
        let mut model = Self {
            policies: together(policies.chain(file_rules.iter().map(|it| &it.source))),
            functions: library.source(&bodies.join("\n;\n")),
            sign_up: triggers_of(users),
            token: library.source(stage.project.token_hook.as_deref().unwrap_or_default()),
            tables,
            library,
            objects,
            file_rules,
        };
        for id in 0..model.tables.len() {
            model.tables[id].trusts = model.trusted_by(&model.tables[id].policies);
        }
        ownership::infer(&mut model, catalog, users);
        Ok(model)
    }

    /// The tables that the source names.
    pub fn named_in<'a, 's>(
        &'a self,
        source: &'s Source,
    ) -> impl Iterator<Item = &'a Table> + use<'a, 's> {
        self.tables.iter().filter(|it| source.names(it.name()))
    }

    /// The tables that the source names, and those that their policies name in turn.
    pub fn trusted_by(&self, source: &Source) -> BTreeSet<TableId> {
        let mut found = BTreeSet::new();
        let mut waiting: Vec<_> = self.named_in(source).collect();
        while let Some(table) = waiting.pop() {
            if found.insert(table.id) {
                waiting.extend(self.named_in(&table.policies));
            }
        }
        found
    }

    pub fn table(&self, oid: Oid) -> Option<&Table> {
        self.tables.iter().find(|it| it.relation.oid == oid)
    }
}

fn checks_of(relation: &Relation, stage: &Stage) -> String {
    let catalog = &stage.catalog;
    let checks = relation.constraints.iter().filter_map(|it| it.check());
    let partitions = catalog
        .partitions(relation.oid)
        .map(|it| &**it)
        .chain([relation]);
    let bounds = partitions.filter_map(|it| Some(&it.partition.as_ref()?.condition));
    let texts: Vec<_> = checks.chain(bounds).map(|it| stage.deparse(it)).collect();
    texts.join(" and ")
}

impl Table {
    pub fn name(&self) -> &str {
        &self.relation.name
    }

    pub fn column(&self, at: usize) -> &Column {
        &self.relation.columns[at]
    }

    pub fn link_of(&self, column: usize) -> Option<&Link> {
        self.links.iter().find(|it| it.columns.contains(&column))
    }

    /// The columns of the primary key, or else of another.
    pub fn key(&self) -> Option<Vec<usize>> {
        let primary = self.relation.primary_key().map(|it| it.columns.clone());
        primary.or_else(|| self.unique_keys().next())
    }

    pub fn unique_keys(&self) -> impl Iterator<Item = Vec<usize>> {
        let indexes = self.relation.indexes.iter();
        let whole = indexes.filter(|it| it.unique && it.predicate.is_none());
        whole.filter_map(|it| it.columns())
    }

    /// The columns that a statement can set and that are no link.
    pub fn plain_columns(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.relation.live_columns().filter(|(at, column)| {
            let is_computed =
                column.generated.is_some() || column.identity.is_some_and(|it| it.always);
            !is_computed && self.link_of(*at).is_none()
        })
    }
}
