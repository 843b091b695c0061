//! The data as SQL that loads into real Postgres after the same migrations.

use emulator_syntax::{quote_identifier, quote_literal};
use emulator_types::{Array, Result, Type, Value, print};

use crate::catalog::{Catalog, Persistence, Relation, RelationKind};
use crate::session::{Database, Session};

/// Supabase makes these, and they hold a project's users and objects.
const PLATFORM_SCHEMAS: [&str; 2] = ["auth", "storage"];
/// These hold only what a running service keeps for itself.
const SERVICE_SCHEMAS: [&str; 3] = ["realtime", "supabase_functions", "supabase_migrations"];
const SERVICE_TABLES: [&str; 2] = ["auth.schema_migrations", "storage.migrations"];
const ROWS_PER_INSERT: usize = 1000;

/// The committed rows and sequence values, of the relations whose schema and name are `wanted`.
pub fn sql(database: &Database, wanted: impl Fn(&str, &str) -> bool) -> Result<String> {
    Database::from_image(&database.image()?).read_everything(|session| {
        let catalog = session.catalog().clone();
        let mut script = include_str!("dump.sql").to_owned();
        let mut refreshes = String::new();
        for relation in catalog
            .relations()
            .filter(|relation| is_exported(&catalog, relation))
            .filter(|relation| wanted(catalog.schema_name(relation.schema), &relation.name))
        {
            let name = catalog.qualified(relation.schema, &relation.name);
            let is_platform = PLATFORM_SCHEMAS.contains(&catalog.schema_name(relation.schema));
            match relation.kind {
                RelationKind::Table => script += &table(session, relation, &name, is_platform)?,
                RelationKind::Sequence if relation.extension.is_none() => {
                    let (value, is_called) = session.sequence_state(relation.oid)?;
                    script += &format!(
                        "\nselect setval(to_regclass({}), {value}, {is_called});\n",
                        quote_literal(&name)
                    );
                }
                RelationKind::MaterializedView if !relation.unpopulated => {
                    refreshes += &format!("\nrefresh materialized view {name};\n");
                }
                _ => {}
            }
        }
        Ok(script + &refreshes + "\ndrop function pg_temp.load_rows;\ncommit;\n")
    })
}

/// A partition's rows come with its root's.
fn is_exported(catalog: &Catalog, relation: &Relation) -> bool {
    relation.partition.is_none()
        && !matches!(relation.persistence, Persistence::Temporary(_))
        && !SERVICE_SCHEMAS.contains(&catalog.schema_name(relation.schema))
        && !SERVICE_TABLES.contains(&catalog.qualified(relation.schema, &relation.name).as_str())
}

fn table(session: &mut Session, table: &Relation, name: &str, is_platform: bool) -> Result<String> {
    let (positions, names): (Vec<_>, Vec<_>) = table
        .live_columns()
        .filter(|(_, column)| column.generated.is_none())
        .map(|(at, column)| (at, &column.name))
        .unzip();
    let rows = crate::execute::all_rows(session, table.oid)?;
    let texts = |row: &[Value]| -> Vec<Option<String>> {
        positions
            .iter()
            .map(|at| (!row[*at].is_null()).then(|| print(&row[*at], session)))
            .collect()
    };
    let rows: Vec<_> = rows.iter().map(|(_, row)| texts(row)).collect();
    if rows.is_empty() && (is_platform || table.extension.is_some()) {
        return Ok(String::new());
    }
    if table.extension.is_some() {
        let (name, count) = (name.escape_debug(), rows.len());
        return Ok(format!(
            "\n-- Left out: {count} rows of {name}, which its extension keeps.\n"
        ));
    }
    if is_platform {
        let names = print(&Array::of(Type::TEXT, names).into(), session);
        let lines: Vec<_> = rows
            .into_iter()
            .map(|row| serde_json::Value::from(row).to_string())
            .collect();
        let [name, names, cells] =
            [name, &names, &format!("[\n{}\n]", lines.join(",\n"))].map(quote_literal);
        return Ok(format!(
            "\nselect pg_temp.load_rows({name}, {names}, {cells});\n"
        ));
    }
    let only = match table.inheritance().has_children {
        true => "only ",
        false => "",
    };
    let mut script = format!("\ndelete from {only}{name} where true;\n");
    if names.is_empty() {
        return Ok(script
            + &format!(
                "insert into {name} select from generate_series(1, {});\n",
                rows.len()
            ));
    }
    let columns = names
        .iter()
        .map(|name| quote_identifier(name))
        .collect::<Vec<_>>()
        .join(", ");
    for chunk in rows.chunks(ROWS_PER_INSERT) {
        let literal =
            |text: &Option<String>| text.as_deref().map_or("null".to_owned(), quote_literal);
        let tuples: Vec<_> = chunk
            .iter()
            .map(|row| row.iter().map(literal).collect::<Vec<_>>().join(", "))
            .collect();
        script += &format!(
            "insert into {name} ({columns}) overriding system value values\n  ({});\n",
            tuples.join("),\n  (")
        );
    }
    Ok(script)
}
