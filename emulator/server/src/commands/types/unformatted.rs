//! The types of Supabase CLI 3, which runs no formatter.
//!
//! Its uneven spaces are part of what teams compare, so they stand here as numbers. Beside the
//! earlier types, these have `ComputedFields`, refuse writes to generated columns, and tell which
//! JSON and which columns of views cannot be null.

use std::collections::HashSet;

use emulator_engine::Database;
use emulator_engine::catalog::{
    Catalog, Column, Function, Oid, Parameter, ParameterMode, Relation, RelationKind, TriggerEvent,
    TypeKind, UserType,
};
use emulator_platform::config::Api;
use emulator_rest::typescript::{Generator, SchemaCache, Ts, sorted};
use emulator_types::{Result, Type};
use serde_json::json;

/// The file without its helper types.
pub fn write(database: &Database, api: &Api, schemas: &[String]) -> Result<String> {
    let cache = SchemaCache::load(database, api)?;
    let writer = Writer {
        generator: Generator::new(&cache, api, schemas)?,
        catalog: &cache.catalog,
        cache: &cache,
        never_null: emulator_schema::nulls::never_null(database)?,
    };
    let each = |sections: &dyn Fn(Oid) -> String| {
        commas(writer.generator.included.iter().map(|schema| {
            let name = json!(cache.catalog.schema_name(*schema));
            format!("{name}: {{{}{}}}", sections(*schema), line(8))
        }))
    };
    let constants = |schema| {
        let enums = writer.enums(schema, ", ");
        let lists = enums.map(|(name, labels)| format!("{name}: [{labels}]"));
        section("Enums", commas(lists))
    };
    Ok(format!(
        "\nexport type Json = string | number | boolean | null | {{ [key: string]: Json | undefined }} | Json[]\n\n\
         export type Database = {{\n  \n  {}\n}}\n\nexport const Constants = {{\n  {}\n}} as const\n",
        each(&|schema| writer.schema(schema)),
        each(&constants),
    ))
}

fn line(indent: usize) -> String {
    format!("\n{:indent$}", "")
}

fn commas(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(",")
}

/// Braces with their contents at one indent, and the closing one two spaces before.
fn block(indent: usize, contents: &str) -> String {
    format!("{{{}{contents}{}}}", line(indent), line(indent - 2))
}

fn section(name: &str, members: String) -> String {
    format!("{}{name}: {}", line(10), block(12, &members))
}

fn member(name: &str, is_optional: bool, ty: &str) -> String {
    let mark = if is_optional { "?" } else { "" };
    format!("{}{mark}: {ty}", json!(name))
}

fn nullable(ty: String, is_nullable: bool) -> String {
    match (ty.as_str(), is_nullable) {
        ("Json", false) => "NonNullable<Json>".to_owned(),
        ("unknown", _) | (_, false) => ty,
        _ => ty + " | null",
    }
}

fn name_of(parameter: &Parameter) -> &str {
    parameter.name.as_deref().unwrap_or_default()
}

fn labels(ty: &UserType, separator: &str) -> Option<String> {
    let quoted = ty.labels()?.iter().map(|it| json!(it.label).to_string());
    Some(quoted.collect::<Vec<_>>().join(separator)).filter(|it| !it.is_empty())
}

/// Names and flags of a relationship, which hold no spaces of the formatter's.
fn plain(value: &Ts) -> String {
    match value {
        Ts::Tuple(items) => format!("[{}]", commas(items.iter().map(plain))),
        Ts::Text(text) => text.clone(),
        _ => String::new(),
    }
}

struct Writer<'a> {
    generator: Generator<'a>,
    cache: &'a SchemaCache,
    catalog: &'a Catalog,
    never_null: HashSet<(Oid, usize)>,
}

impl Writer<'_> {
    fn schema(&self, schema: Oid) -> String {
        use RelationKind::{Composite, MaterializedView, Table, View};
        let functions = self.generator.listed(schema);
        let relations = |kinds: &[RelationKind]| {
            let all = self.catalog.relations();
            let found = all.filter(|it| it.schema == schema && kinds.contains(&it.kind));
            commas(sorted(found, |it| &it.name).into_iter().map(|it| {
                let shape = match it.kind {
                    Composite => self.composite(it),
                    _ => self.relation(it, &functions),
                };
                member(&it.name, false, &shape)
            }))
        };
        let calls = functions
            .chunk_by(|a, b| a.name == b.name)
            .map(|overloads| {
                let signatures = overloads.iter().map(|it| self.signature(it, overloads));
                let signatures = signatures.collect::<Vec<_>>().join(" |\n");
                format!("{}:\n{signatures}", json!(overloads[0].name))
            });
        let enums = self.enums(schema, "|");
        let sections = [
            ("Tables", relations(&[Table])),
            ("Views", relations(&[View, MaterializedView])),
            ("Functions", calls.collect::<Vec<_>>().join(",\n")),
            (
                "Enums",
                commas(enums.map(|(name, it)| format!("{name}: {it}"))),
            ),
            ("CompositeTypes", relations(&[Composite])),
        ];
        let written = sections.map(|(name, members)| match members.is_empty() {
            true => section(name, "[_ in never]: never".to_owned()),
            false => section(name, members),
        });
        written.concat()
    }

    /// Each one's name and labels.
    fn enums(&self, schema: Oid, separator: &str) -> impl Iterator<Item = (String, String)> {
        let types = self.catalog.user_types().filter(|it| it.schema == schema);
        let types = sorted(types, |it| &it.name).into_iter();
        types.filter_map(move |it| Some((json!(it.name).to_string(), labels(it, separator)?)))
    }

    fn composite(&self, fields: &Relation) -> String {
        let fields = fields.live_columns();
        let field = |it: &Column| member(&it.name, false, &nullable(self.ts(it.ty), true));
        block(24, &commas(fields.map(|(_, it)| field(it))))
    }

    /// The members for a relation's columns. `optional` gives nothing for one that takes no value.
    fn columns(
        &self,
        relation: &Relation,
        optional: impl Fn(usize, &Column) -> Option<bool>,
    ) -> Vec<String> {
        let columns = sorted(relation.live_columns(), |(_, it)| &it.name);
        let described = columns.into_iter().map(|(at, it)| {
            let ty = self.ts(self.catalog.base_type(it.ty, -1).0);
            match optional(at, it) {
                Some(is_optional) => {
                    let is_written_view = is_optional && relation.query.is_some();
                    let may_be_null = self.generator.is_nullable(it)
                        && !self.never_null.contains(&(relation.oid, at));
                    let ty = nullable(ty, may_be_null || is_written_view);
                    member(&it.name, is_optional, &ty)
                }
                None => member(&it.name, true, "never"),
            }
        });
        described.collect()
    }

    fn relation(&self, relation: &Relation, functions: &[&Function]) -> String {
        let mut computed: Vec<_> = (functions.iter())
            .filter(|it| relation.column_position(&it.name).is_none())
            .filter(|it| {
                let rows = it.inputs().map(|it| self.catalog.type_relation(it.ty));
                rows.map(|it| it.map(|it| it.oid)).eq([Some(relation.oid)])
            })
            .collect();
        computed.dedup_by_key(|it| &it.name);
        let mut row = self.columns(relation, |_, _| Some(false));
        row.extend(
            (computed.iter()).map(|it| member(&it.name, false, &nullable(self.result(it), true))),
        );
        let names: Vec<_> = computed
            .iter()
            .map(|it| json!(it.name).to_string())
            .collect();
        let names = match names.is_empty() {
            true => "never".to_owned(),
            false => names.join(" | "),
        };
        let next = line(18);
        format!(
            "{{{next}Row: {}{next}ComputedFields: {names}{next}{}{}Relationships: [{}{}{next}]{}}}",
            block(20, &commas(row)),
            self.write(relation, "Insert", TriggerEvent::Insert),
            self.write(relation, "Update", TriggerEvent::Update),
            line(20),
            self.relationships(relation),
            line(16),
        )
    }

    fn write(&self, relation: &Relation, name: &str, event: TriggerEvent) -> String {
        let members = commas(self.columns(relation, |at, it| {
            if relation.kind != RelationKind::Table {
                let has_instead = (relation.triggers.iter())
                    .any(|it| it.for_each_row && it.events != [TriggerEvent::Delete]);
                return (has_instead || self.cache.is_stored(relation, at)).then_some(true);
            }
            let is_fixed = it.generated.is_some() || it.identity.is_some_and(|it| it.always);
            let fills_itself = it.default.is_some() || it.identity.is_some();
            let may_lack = fills_itself || self.generator.is_nullable(it);
            (!is_fixed).then_some(may_lack || event == TriggerEvent::Update)
        }));
        match relation.kind {
            RelationKind::Table => format!("{name}: {}{}", block(20, &members), line(18)),
            _ if self.cache.accepts(relation, event) => {
                format!("{name}: {}{}", block(27, &members), line(24))
            }
            _ => String::new(),
        }
    }

    fn relationships(&self, relation: &Relation) -> String {
        let Ts::Tuple(keys) = self.generator.relationships(relation) else {
            return String::new();
        };
        commas(keys.iter().filter_map(|key| {
            let Ts::Block(members) = key else {
                return None;
            };
            let members = members.iter().map(|it| {
                let indent = if it.key == "isOneToOne" { 0 } else { 6 };
                format!("{}{}: {}", line(indent), it.key, plain(&it.value))
            });
            Some(format!("{{{}{}}}", members.collect::<String>(), line(4)))
        }))
    }

    fn signature(&self, function: &Function, overloads: &[&Function]) -> String {
        let inputs = sorted(function.inputs(), |it| name_of(it)).into_iter();
        let arguments = commas(inputs.map(|it| {
            let mut ty = self.ts(it.ty);
            if let (Some(table), Some(_)) = (ty.strip_suffix("['Row']"), &it.name) {
                ty = format!("Omit<{ty}, {table}['ComputedFields']>");
            }
            member(name_of(it), it.default.is_some(), &ty)
        }));
        let arguments = match arguments.is_empty() {
            true => "Record<PropertyKey, never>".to_owned(),
            false => format!("{{ {arguments} }}"),
        };
        let rows = self.catalog.type_relation(function.returns);
        let many = function.returns_set && function.rows.is_none_or(|rows| rows > 1.0);
        let returns = match self.generator.refusal(function, overloads) {
            Some(message) => format!("{{ error: true }} & {}", json!(message)),
            None if many || function.returns_set && rows.is_none() => self.result(function) + "[]",
            None => self.result(function),
        };
        let options = rows.map(|rows| {
            let source = match &function.parameters[..] {
                [only] => self.catalog.type_relation(only.ty),
                _ => None,
            };
            let options = [
                format!("from: {}", json!(source.map_or("*", |it| &it.name))),
                format!("to: {}", json!(rows.name)),
                format!("isOneToOne: {}", !many),
                format!("isSetofReturn: {}", function.returns_set),
            ];
            format!("SetofOptions: {}", block(8, &options.join(&line(8))))
        });
        let options = options.unwrap_or_default();
        format!(
            "{{ Args: {arguments}; Returns: {returns}{}{options} }}",
            line(26)
        )
    }

    /// One element of the result.
    fn result(&self, function: &Function) -> String {
        let columns = function
            .outputs()
            .filter(|it| it.mode == ParameterMode::Table);
        let columns = sorted(columns, |it| name_of(it)).into_iter();
        let columns = commas(columns.map(|it| member(name_of(it), false, &self.ts(it.ty))));
        match self.catalog.type_relation(function.returns) {
            _ if !columns.is_empty() => block(14, &columns),
            Some(it) if it.schema == function.schema && it.kind != RelationKind::Composite => {
                block(14, &self.columns(it, |_, _| Some(false)).join(",\n"))
            }
            _ => self.ts(function.returns),
        }
    }

    fn ts(&self, ty: Type) -> String {
        let user = self.catalog.user_type(ty);
        let element = user.map_or(ty.element(), |it| match it.kind {
            TypeKind::Array { element } => Some(element),
            _ => None,
        });
        if let Some(element) = element {
            return format!("({})[]", self.ts(element));
        }
        match self.generator.ts(ty) {
            Ts::Text(text) if text.starts_with("Database[") => {
                let parts = ["Enums", "CompositeTypes", "Tables", "Views", "Row"];
                parts.iter().fold(text, |text, part| {
                    text.replace(&format!("][\"{part}\"]"), &format!("]['{part}']"))
                })
            }
            other => user
                .and_then(|it| labels(it, "|"))
                .unwrap_or_else(|| plain(&other)),
        }
    }
}
