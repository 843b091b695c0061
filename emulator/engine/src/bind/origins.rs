//! The columns that a view shows unchanged in every row: through no outer join, set operation or
//! grouping set. The Supabase CLI's generated types take it from this that one cannot be null.

use emulator_syntax::ast::{
    Alias, ExprKind, FromItem, GroupItem, JoinKind, Query, QueryBody, Statement,
};

use super::{Context, view_text};
use crate::catalog::{Oid, Relation};

/// Each column's name, with the relation and position that it surely shows.
type Columns = Vec<(String, Option<(Oid, usize)>)>;
/// Things that a query reads from, by name.
type Sources = Vec<(String, Columns)>;

/// One for each column, or none at all.
pub(crate) fn sure_origins(session: &dyn Context, view: &Relation) -> Vec<Option<(Oid, usize)>> {
    let text = view_text(session, view, false).unwrap_or_default();
    let query = emulator_syntax::parse_query(text.trim_end_matches(';')).unwrap_or_default();
    let columns = of_query(session, &query, &Sources::new());
    columns.into_iter().map(|it| it.1).collect()
}

/// The query is as Postgres prints it, so it has no `*`.
fn of_query(session: &dyn Context, query: &Query, outer: &Sources) -> Columns {
    let QueryBody::Select(select) = &query.body else {
        return Columns::new();
    };
    if !(select.group_by.iter()).all(|it| matches!(it, GroupItem::Expr(_))) {
        return Columns::new();
    }
    let mut ctes = outer.clone();
    for cte in query.with.iter().flat_map(|it| &it.ctes) {
        if let Statement::Query(query) = &cte.statement {
            let columns = renamed(of_query(session, query, &ctes), &cte.columns);
            ctes.push((cte.name.clone(), columns));
        }
    }
    let mut sources = Sources::new();
    for item in &select.from {
        sources.extend(of_source(session, item, &ctes));
    }
    let columns = select.items.iter().map(|item| {
        let path = match &item.expr.kind {
            ExprKind::Column(path) => &path[..],
            _ => &[],
        };
        let Some((name, qualifiers)) = path.split_last() else {
            return (item.alias.clone().unwrap_or_default(), None);
        };
        let named =
            (sources.iter()).filter(|it| qualifiers.last().is_none_or(|table| *table == it.0));
        let origin = named
            .flat_map(|it| &it.1)
            .filter(|it| it.0 == *name)
            .find_map(|it| it.1);
        (item.alias.as_ref().unwrap_or(name).clone(), origin)
    });
    columns.collect()
}

fn of_source(session: &dyn Context, item: &FromItem, ctes: &Sources) -> Sources {
    let aliased = |alias: &Option<Alias>, sources: Sources| match alias {
        Some(alias) => {
            let columns = sources.into_iter().flat_map(|it| it.1).collect();
            vec![(alias.name.clone(), renamed(columns, &alias.columns))]
        }
        None => sources,
    };
    match item {
        FromItem::Table(table) => {
            let (catalog, name) = (session.catalog(), &table.name.name);
            let stored = match &table.name.schema {
                Some(schema) => catalog.relation_named(schema, name),
                None => (catalog.find_class(&session.search_path(), name))
                    .and_then(|it| catalog.relation(it)),
            };
            let cte = ctes
                .iter()
                .rfind(|it| it.0 == *name && table.name.schema.is_none());
            let columns = match (cte, stored) {
                (Some(cte), _) => cte.1.clone(),
                (None, Some(table)) => (table.live_columns())
                    .map(|(at, column)| (column.name.clone(), Some((table.oid, at))))
                    .collect(),
                (None, None) => Columns::new(),
            };
            aliased(&table.alias, vec![(name.clone(), columns)])
        }
        FromItem::Subquery { query, alias, .. } => {
            aliased(alias, vec![(String::new(), of_query(session, query, ctes))])
        }
        FromItem::Join(join) => {
            let mut sources = Sources::new();
            for (side, kept_by) in [(&join.left, JoinKind::Left), (&join.right, JoinKind::Right)] {
                let mut side = of_source(session, side, ctes);
                let is_whole = join.kind == JoinKind::Inner || join.kind == kept_by;
                (side.iter_mut().flat_map(|it| &mut it.1))
                    .for_each(|it| it.1 = it.1.filter(|_| is_whole));
                sources.extend(side);
            }
            aliased(&join.alias, sources)
        }
        _ => Sources::new(),
    }
}

fn renamed(mut columns: Columns, names: &[String]) -> Columns {
    for (column, name) in columns.iter_mut().zip(names) {
        column.0.clone_from(name);
    }
    columns
}
