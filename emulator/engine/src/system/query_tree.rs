//! `pg_rewrite.ev_action`. Of the tree in which Postgres keeps a view's query, it has only where each
//! column comes from. Tools read a view's relationships out of its text, and what cannot be null.

use emulator_types::Result;

use super::Inspector;
use crate::bind;
use crate::catalog::Relation;

pub(super) fn of_view(session: &dyn Inspector, view: &Relation) -> Result<String> {
    let columns = view
        .query
        .as_ref()
        .map(|it| it.view_columns(session))
        .transpose()?;
    let sure = bind::sure_origins(session, view);
    let (mut tables, mut entries) = (Vec::new(), Vec::new());
    for (at, column) in columns.iter().flatten().enumerate() {
        let expr = sure
            .get(at)
            .copied()
            .flatten()
            .map_or("<>".into(), |(table, at)| {
                tables.push(format!(
                    "{{RANGETBLENTRY :rtekind 0 :relid {table} :lateral false}}"
                ));
                format!(
                    "{{VAR :varno {} :varattno {} :varlevelsup 0}}",
                    tables.len(),
                    at + 1
                )
            });
        let (table, place) = column.origin.map_or((0, 0), |(table, at)| (table, at + 1));
        entries.push(format!(
            "{{TARGETENTRY :expr {expr} :resno {} :resorigtbl {table} :resorigcol {place} :resjunk false}}",
            at + 1
        ));
    }
    let list = |items: Vec<String>| match items.is_empty() {
        true => "<>".to_owned(),
        false => format!("({})", items.join(" ")),
    };
    Ok(format!(
        "({{QUERY :commandType 1 :rtable {} :targetList {} :override 0 :setOperations <> :stmt_len 0}})",
        list(tables),
        list(entries)
    ))
}
