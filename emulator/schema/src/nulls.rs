//! The columns of views that cannot be null, by the rule of the Supabase CLI's generated types: a
//! `NOT NULL` column that is shown unchanged, and passes no outer join, set operation or grouping
//! set. A line `@notNull` in a column's comment says so too.

use std::collections::HashSet;

use emulator_engine::catalog::{Oid, Relation};
use emulator_engine::{Database, Session};
use emulator_syntax::ast::{
    Alias, ExprKind, FromItem, GroupItem, JoinKind, Query, QueryBody, Statement,
};
use emulator_types::Result;

/// Each column's name, and whether it is never null.
type Columns = Vec<(String, bool)>;
/// Things that a query reads from, by name.
type Sources = Vec<(String, Columns)>;

/// Each such column, as its view and position.
pub fn never_null(database: &Database) -> Result<HashSet<(Oid, usize)>> {
    let mut session = crate::inspect(database)?;
    let catalog = session.catalog().clone();
    let mut found = HashSet::new();
    for view in catalog.relations().filter(|it| it.query.is_some()) {
        let traced = of_relation(&mut session, view)?;
        for (at, column) in view.live_columns() {
            let mut comment = column.comment.iter().flat_map(|it| it.lines());
            if traced[at].1 || comment.any(|it| it.trim() == "@notNull") {
                found.insert((view.oid, at));
            }
        }
    }
    Ok(found)
}

fn of_relation(session: &mut Session, relation: &Relation) -> Result<Columns> {
    let shown = match relation.query {
        Some(_) => {
            let text = crate::printed(session, "viewdef", relation.oid)?;
            let query = emulator_syntax::parse_query(&text).unwrap_or_default();
            Some(of_query(session, &query, &Sources::new())?)
        }
        None => None,
    };
    let catalog = session.catalog();
    let columns = relation.live_columns().map(|(at, column)| {
        let domain = catalog.user_type(column.ty).and_then(|it| it.domain());
        let is_never_null = match &shown {
            Some(shown) => shown.get(at).is_some_and(|it| it.1),
            None => column.not_null || domain.is_some_and(|it| it.not_null),
        };
        (column.name.clone(), is_never_null)
    });
    Ok(columns.collect())
}

/// The query is as Postgres prints it, so it has no `*`, and each table has its schema.
fn of_query(session: &mut Session, query: &Query, outer: &Sources) -> Result<Columns> {
    let QueryBody::Select(select) = &query.body else {
        return Ok(Columns::new());
    };
    if !(select.group_by.iter()).all(|it| matches!(it, GroupItem::Expr(_))) {
        return Ok(Columns::new());
    }
    let mut ctes = outer.clone();
    for cte in query.with.iter().flat_map(|it| &it.ctes) {
        if let Statement::Query(query) = &cte.statement {
            let columns = renamed(of_query(session, query, &ctes)?, &cte.columns);
            ctes.push((cte.name.clone(), columns));
        }
    }
    let mut sources = Sources::new();
    for item in &select.from {
        sources.extend(of_source(session, item, &ctes)?);
    }
    let columns = select.items.iter().map(|item| {
        let path = match &item.expr.kind {
            ExprKind::Column(path) => &path[..],
            _ => &[],
        };
        let Some((name, qualifiers)) = path.split_last() else {
            return (item.alias.clone().unwrap_or_default(), false);
        };
        let named =
            (sources.iter()).filter(|it| qualifiers.last().is_none_or(|table| *table == it.0));
        let is_never_null = named.flat_map(|it| &it.1).any(|it| it.0 == *name && it.1);
        (item.alias.as_ref().unwrap_or(name).clone(), is_never_null)
    });
    Ok(columns.collect())
}

fn of_source(session: &mut Session, item: &FromItem, ctes: &Sources) -> Result<Sources> {
    let aliased = |alias: &Option<Alias>, sources: Sources| match alias {
        Some(alias) => {
            let columns = sources.into_iter().flat_map(|it| it.1).collect();
            vec![(alias.name.clone(), renamed(columns, &alias.columns))]
        }
        None => sources,
    };
    Ok(match item {
        FromItem::Table(table) => {
            let (catalog, name) = (session.catalog().clone(), &table.name.name);
            let stored = table.name.schema.as_ref();
            let columns = match stored.and_then(|it| catalog.relation_named(it, name)) {
                Some(relation) => of_relation(session, relation)?,
                None => {
                    (ctes.iter().rfind(|it| it.0 == *name)).map_or(Vec::new(), |it| it.1.clone())
                }
            };
            aliased(&table.alias, vec![(name.clone(), columns)])
        }
        FromItem::Subquery { query, alias, .. } => aliased(
            alias,
            vec![(String::new(), of_query(session, query, ctes)?)],
        ),
        FromItem::Join(join) => {
            let mut sources = Sources::new();
            for (side, kept_by) in [(&join.left, JoinKind::Left), (&join.right, JoinKind::Right)] {
                let mut side = of_source(session, side, ctes)?;
                let is_whole = join.kind == JoinKind::Inner || join.kind == kept_by;
                (side.iter_mut().flat_map(|it| &mut it.1)).for_each(|it| it.1 &= is_whole);
                sources.extend(side);
            }
            aliased(&join.alias, sources)
        }
        _ => Sources::new(),
    })
}

fn renamed(mut columns: Columns, names: &[String]) -> Columns {
    for (column, name) in columns.iter_mut().zip(names) {
        column.0.clone_from(name);
    }
    columns
}
