//! `emulator gen types`: the `Database` type that supabase-js takes, as the Supabase CLI writes it.

mod functions;
mod layout;
mod tables;

use emulator_engine::Database;
use emulator_engine::catalog::{Oid, Relation, RelationKind, TypeKind};
use emulator_platform::config::Api;
use emulator_types::{Result, Type, Value, bail};

pub use self::layout::Ts;
use self::layout::{Member, quoted};
pub use crate::schema::SchemaCache;

/// `Tables<"name">` and the like, which take the same arguments as the Supabase CLI's.
const SHORTHANDS: &str = include_str!("shorthands.txt");
const JSON: &str = "export type Json =
  | string
  | number
  | boolean
  | null
  | { [key: string]: Json | undefined }
  | Json[]";

/// The TypeScript types of the named schemas, or with none, of those that the API exposes.
pub fn typescript(database: &Database, api: &Api, schemas: &[String]) -> Result<String> {
    let cache = SchemaCache::load(database, api)?;
    let generator = Generator::new(&cache, api, schemas)?;
    let each = |describe: &dyn Fn(Oid) -> Ts| {
        let member =
            |schema: &Oid| Member::new(cache.catalog.schema_name(*schema), describe(*schema));
        generator.included.iter().map(member).collect()
    };
    let mut out = format!("{JSON}\n\nexport type Database = ");
    Ts::Block(each(&|schema| generator.schema(schema))).write(&mut out, 0, "");
    out += &format!("\n\n{SHORTHANDS}\nexport const Constants = ");
    let constants = |schema| {
        Ts::Value(vec![Member::new(
            "Enums",
            Ts::Value(generator.enums(schema, Ts::Tuple)),
        )])
    };
    Ts::Value(each(&constants)).write(&mut out, 0, "");
    Ok(out + " as const\n")
}

/// In the order of JavaScript's `localeCompare`, which is also the database's.
pub fn sorted<T>(items: impl IntoIterator<Item = T>, name: impl Fn(&T) -> &str) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_by_cached_key(|item| Value::from(name(item)));
    items
}

/// The types of some schemas.
pub struct Generator<'a> {
    cache: &'a SchemaCache,
    pub included: Vec<Oid>,
}

impl<'a> Generator<'a> {
    /// For the named schemas, or with none, for those that the API exposes.
    pub fn new(cache: &'a SchemaCache, api: &Api, schemas: &[String]) -> Result<Self> {
        let mut included = Vec::new();
        for name in sorted(
            if schemas.is_empty() {
                &api.schemas
            } else {
                schemas
            },
            |name| name,
        ) {
            match cache.catalog.schema_named(name) {
                Some(schema) => included.push(schema.oid),
                None if schemas.is_empty() => {}
                None => bail!(INVALID_SCHEMA_NAME, "schema \"{name}\" does not exist"),
            }
        }
        included.dedup();
        Ok(Self { cache, included })
    }

    fn schema(&self, schema: Oid) -> Ts {
        let relations = |kinds: &[RelationKind], describe: fn(&Self, &Relation) -> Ts| {
            let found = self
                .cache
                .catalog
                .relations()
                .filter(|r| r.schema == schema && kinds.contains(&r.kind));
            let member = |relation: &&std::sync::Arc<Relation>| {
                Member::new(&relation.name, describe(self, relation))
            };
            sorted(found, |relation| &relation.name)
                .iter()
                .map(member)
                .collect()
        };
        let section = |name, mut members: Vec<Member>| {
            if members.is_empty() {
                members.push(Member {
                    key: "[_ in never]".into(),
                    value: "never".into(),
                });
            }
            Member::new(name, Ts::Block(members))
        };
        Ts::Block(vec![
            section("Tables", relations(&[RelationKind::Table], Self::table)),
            section(
                "Views",
                relations(
                    &[RelationKind::View, RelationKind::MaterializedView],
                    Self::table,
                ),
            ),
            section("Functions", self.functions(schema)),
            section("Enums", self.enums(schema, Ts::union)),
            section(
                "CompositeTypes",
                relations(&[RelationKind::Composite], Self::composite),
            ),
        ])
    }

    fn enums(&self, schema: Oid, gather: fn(Vec<Ts>) -> Ts) -> Vec<Member> {
        let types = self
            .cache
            .catalog
            .user_types()
            .filter(|ty| ty.schema == schema);
        let members = sorted(types, |ty| &ty.name).into_iter().filter_map(|ty| {
            let labels = ty.labels().filter(|labels| !labels.is_empty())?;
            Some(Member::new(
                &ty.name,
                gather(
                    labels
                        .iter()
                        .map(|label| Ts::string(&label.label))
                        .collect(),
                ),
            ))
        });
        members.collect()
    }

    fn composite(&self, relation: &Relation) -> Ts {
        let fields = relation
            .live_columns()
            .map(|(_, field)| Member::new(&field.name, self.ts(field.ty).or_null()));
        Ts::Block(fields.collect())
    }

    /// The TypeScript type of a value's JSON.
    pub fn ts(&self, ty: Type) -> Ts {
        if let Some(element) = ty.element() {
            return self.ts(element).array();
        }
        let Some(user) = self.cache.catalog.user_type(ty) else {
            return Ts::from(match ty.info().map_or("", |info| info.name) {
                "bool" => "boolean",
                "int2" | "int4" | "int8" | "float4" | "float8" | "numeric" => "number",
                "bytea" | "bpchar" | "varchar" | "date" | "text" | "citext" | "time" | "timetz"
                | "timestamp" | "timestamptz" | "uuid" | "vector" | "interval" => "string",
                "json" | "jsonb" => "Json",
                "void" => "undefined",
                "record" => "Record<string, unknown>",
                _ => "unknown",
            });
        };
        let is_included = self.included.contains(&user.schema);
        let reference = |section: &str, member: &str| {
            let (schema, name) = (
                quoted(self.cache.catalog.schema_name(user.schema)),
                quoted(&user.name),
            );
            Ts::Text(format!("Database[{schema}][\"{section}\"][{name}]{member}"))
        };
        match (
            &user.kind,
            self.cache
                .catalog
                .type_relation(ty)
                .map(|relation| relation.kind),
        ) {
            (TypeKind::Array { element }, _) => self.ts(*element).array(),
            (TypeKind::Enum(_), _) if is_included => reference("Enums", ""),
            (TypeKind::Enum(labels), _) => Ts::union(
                labels
                    .iter()
                    .map(|label| Ts::string(&label.label))
                    .collect(),
            ),
            (_, Some(RelationKind::Composite)) if is_included => reference("CompositeTypes", ""),
            (_, Some(RelationKind::Table)) if is_included => reference("Tables", "[\"Row\"]"),
            (_, Some(RelationKind::View)) if is_included => reference("Views", "[\"Row\"]"),
            _ => "unknown".into(),
        }
    }
}
