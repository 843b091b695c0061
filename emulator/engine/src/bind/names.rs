//! Finding relations, types and functions by name, now or as a definition once found them.

use std::sync::Arc;

use emulator_syntax::ast::{self, CopiedType, QualifiedName};
use emulator_types::{
    BareEnv, Error, Result, Type, UserType, Value, bail, error, lookup, parse, print, typmod_from,
};

use super::{Binder, Context, Purpose};
use crate::catalog::{
    FIRST_USER_OID, FunctionKind, Oid, PG_CATALOG, Pins, Privileges, Relation, RelationKind, Use,
};
use crate::plan::{Callee, Parameters};

pub(super) enum Names {
    Live,
    Record(Pins),
    Replay(Arc<Pins>),
}

/// The type and typmod that a name stands for, `table.column%TYPE` included.
pub fn resolve_type(session: &dyn Context, name: &ast::TypeName) -> Result<(Type, i32)> {
    Binder::new(session, Purpose::Define, Parameters::default()).resolve_type(name)
}

impl Binder<'_> {
    /// Notes that the definition being made needs an object.
    pub(super) fn note_use(&mut self, used: Use) {
        if matches!(self.scope.names, Names::Record(_)) {
            self.uses.insert(used);
        }
    }

    pub(super) fn pin(&mut self, record: impl FnOnce(&mut Pins)) {
        if let Names::Record(pins) = &mut self.scope.names {
            record(pins);
        }
    }

    pub(super) fn pins(&self) -> Option<&Pins> {
        match &self.scope.names {
            Names::Replay(pins) => Some(pins),
            _ => None,
        }
    }

    /// The schemas in which to look for a name. `None` if it names one that does not exist.
    fn schemas_for(&self, name: &QualifiedName) -> Result<Option<Vec<Oid>>> {
        let path = self.session.search_path();
        let Some(schema) = &name.schema else {
            return Ok(Some(path.schemas.clone()));
        };
        if schema == "pg_temp" {
            return Ok(Some(path.temporary.into_iter().collect()));
        }
        let Some(found) = self.catalog.schema_named(schema) else {
            return Ok(None);
        };
        if !self
            .catalog
            .has_schema_privilege(self.session.current_role(), found, Privileges::USAGE)
        {
            let error = error!(
                INSUFFICIENT_PRIVILEGE,
                "permission denied for schema {schema}"
            );
            return Err(error.at(name.position));
        }
        Ok(Some(vec![found.oid]))
    }

    pub(super) fn existing_schemas_for(&self, name: &QualifiedName) -> Result<Vec<Oid>> {
        self.schemas_for(name)?.ok_or_else(|| {
            let schema = name.schema.as_deref().unwrap_or_default();
            error!(INVALID_SCHEMA_NAME, "schema \"{schema}\" does not exist").at(name.position)
        })
    }

    pub(super) fn find_relation(&mut self, name: &QualifiedName) -> Result<Arc<Relation>> {
        let oid = match self.pins() {
            Some(pins) => pins.relations.get(&name.to_string()).copied(),
            None => {
                let schemas = self.schemas_for(name)?.unwrap_or_default();
                schemas
                    .iter()
                    .find_map(|schema| self.catalog.class_in(*schema, &name.name))
            }
        };
        let Some(relation) = oid.and_then(|oid| self.catalog.relation(oid)) else {
            let error = match oid.and_then(|oid| self.catalog.index(oid)) {
                Some(_) => error!(WRONG_OBJECT_TYPE, "cannot open relation \"{}\"", name.name)
                    .with_detail("This operation is not supported for indexes."),
                None => error!(UNDEFINED_TABLE, "relation \"{name}\" does not exist"),
            };
            return Err(error.at(name.position));
        };
        self.pin(|pins| {
            pins.relations.insert(name.to_string(), relation.oid);
        });
        self.note_use(Use::Relation(relation.oid));
        Ok(relation.clone())
    }

    /// The positions of the relation's columns in the order of `*`, each with what it is called
    /// here. One that came after the definition being bound has no name.
    pub(super) fn column_names(&mut self, relation: &Relation) -> Vec<(usize, Option<String>)> {
        let current = || relation.columns.iter().map(|it| it.name.clone());
        let Some(pinned) = self.pins().and_then(|pins| pins.columns.get(&relation.oid)) else {
            self.pin(|pins| {
                pins.columns.insert(relation.oid, current().collect());
            });
            return current().map(Some).enumerate().collect();
        };
        if relation.kind != RelationKind::System {
            let positions = 0..relation.columns.len();
            return positions.map(|at| (at, pinned.get(at).cloned())).collect();
        }
        // A system relation's columns keep their names in every release, but not their positions.
        let kept = pinned
            .iter()
            .filter_map(|it| Some((relation.column_position(it)?, Some(it.clone()))));
        let added = current()
            .enumerate()
            .filter(|(_, name)| !pinned.contains(name));
        kept.chain(added.map(|(at, _)| (at, None))).collect()
    }

    pub(super) fn find_type(&mut self, name: &QualifiedName) -> Result<Option<Type>> {
        let builtin = Type::by_name(&name.name);
        if let Some(pins) = self.pins() {
            return Ok(pins.types.get(&name.to_string()).copied().or(builtin));
        }
        if name.schema.as_deref() == Some("pg_catalog") && builtin.is_some() {
            return Ok(builtin);
        }
        let builtin_schema = builtin.and_then(|ty| self.catalog.builtin_schema(ty.extension()));
        let found = self
            .existing_schemas_for(name)?
            .into_iter()
            .find_map(|schema| {
                let declared = || {
                    self.catalog
                        .user_type_in(schema, &name.name)
                        .map(|it| it.ty())
                };
                builtin
                    .filter(|_| builtin_schema == Some(schema))
                    .or_else(declared)
            });
        if let Some(ty) = found.filter(|ty| ty.info().is_none()) {
            self.pin(|pins| {
                pins.types.insert(name.to_string(), ty);
            });
            self.note_use(Use::Type(ty.0));
        }
        Ok(found)
    }

    pub(super) fn resolve_type(&mut self, written: &ast::TypeName) -> Result<(Type, i32)> {
        let name = &written.name;
        let missing = |suffix: &str| {
            error!(UNDEFINED_OBJECT, "type \"{name}{suffix}\" does not exist").at(name.position)
        };
        let suffix = if written.array { "[]" } else { "" };
        let (ty, typmod) = match &written.copied_from {
            Some(CopiedType::RowType(table)) => (self.find_relation(table)?.row_type(), -1),
            Some(CopiedType::Type(parts)) => self.column_type(parts, name.position)?,
            None => {
                let ty = self.find_type(name)?.ok_or_else(|| missing(suffix))?;
                (
                    ty,
                    self.typmod(ty, &written.modifiers)
                        .map_err(|error| error.at(name.position))?,
                )
            }
        };
        if !written.array || self.catalog.is_array(ty) {
            return Ok((ty, typmod));
        }
        Ok((
            self.catalog.array_of(ty).ok_or_else(|| missing(suffix))?,
            typmod,
        ))
    }

    fn typmod(&self, ty: Type, modifiers: &[String]) -> Result<i32> {
        if modifiers.is_empty() {
            return Ok(-1);
        }
        if matches!(ty, Type::GEOMETRY | Type::GEOGRAPHY) {
            return emulator_types::spatial_typmod(ty, modifiers);
        }
        if ty.info().is_none() {
            bail!(
                SYNTAX_ERROR,
                "type modifier is not allowed for type \"{}\"",
                self.type_name(ty)
            );
        }
        let number = |text: &String| {
            text.parse()
                .map_err(|_| Error::invalid_input("integer", text))
        };
        typmod_from(
            ty,
            &modifiers.iter().map(number).collect::<Result<Vec<i32>>>()?,
        )
    }

    fn column_type(&mut self, parts: &[String], position: u32) -> Result<(Type, i32)> {
        let [schema @ .., table, column] = parts else {
            bail!(
                SYNTAX_ERROR,
                "improper %TYPE reference (too few dotted names): {}",
                parts.join(".")
            );
        };
        let name = QualifiedName {
            schema: schema.last().cloned(),
            name: table.clone(),
            position,
        };
        let relation = self.find_relation(&name)?;
        let Some(at) = relation.column_position(column) else {
            bail!(
                UNDEFINED_COLUMN,
                "column \"{column}\" of relation \"{table}\" does not exist"
            );
        };
        Ok((relation.columns[at].ty, relation.columns[at].typmod))
    }

    /// Every function of a name, each with the place of its schema in the search path.
    pub(super) fn find_functions(
        &self,
        name: &QualifiedName,
        kind: FunctionKind,
    ) -> Result<Vec<(usize, Callee)>> {
        let mut found = Vec::new();
        if let Some(pins) = self.pins() {
            let pinned = pins.functions.get(&name.to_string()).into_iter().flatten();
            let functions = pinned.filter_map(|oid| self.catalog.function(*oid));
            found.extend(functions.map(|function| (0, Callee::User(function.clone()))));
            found.extend(
                self.installed_built_ins(&name.name)
                    .into_iter()
                    .map(|(rank, it)| (rank + 1, it)),
            );
            return Ok(found);
        }
        let mut schemas = self.existing_schemas_for(name)?;
        if name.schema.is_none() {
            let temporary = self.session.search_path().temporary;
            schemas.retain(|schema| Some(*schema) != temporary);
        }
        for (rank, schema) in schemas.iter().enumerate() {
            let functions = self.catalog.functions_in(*schema, &name.name);
            let is_procedure = |kind| kind == FunctionKind::Procedure;
            let functions = functions.filter(|it| is_procedure(it.kind) == is_procedure(kind));
            found.extend(functions.map(|function| (rank, Callee::User(function.clone()))));
        }
        if kind == FunctionKind::Function {
            found.extend(
                built_ins(self.session, &name.name).filter_map(|(extension, callee)| {
                    let home = self.catalog.builtin_schema(extension)?;
                    Some((schemas.iter().position(|schema| *schema == home)?, callee))
                }),
            );
        }
        Ok(found)
    }

    /// The built-ins of a name or symbol, with an extension's in whatever schema it is installed.
    pub(super) fn installed_built_ins(&self, symbol: &str) -> Vec<(usize, Callee)> {
        let all = built_ins(self.session, symbol);
        let mut installed = Vec::with_capacity(all.size_hint().0);
        for (extension, callee) in all {
            if let Some(home) = self.catalog.builtin_schema(extension) {
                installed.push((usize::from(home != PG_CATALOG), callee));
            }
        }
        installed
    }

    /// Notes which function a name turned out to mean.
    pub(super) fn note_call(&mut self, name: &QualifiedName, callee: &Callee) {
        self.program.changes_settings |= callee.name() == "set_config";
        let Callee::User(function) = callee else {
            return;
        };
        self.pin(|pins| {
            let pinned = pins.functions.entry(name.to_string()).or_default();
            if !pinned.contains(&function.oid) {
                pinned.push(function.oid);
            }
        });
        self.note_use(Use::Function(function.oid));
        self.called.push(function.oid);
    }

    /// Reads a literal that names something in the catalog: an enum's label, or a `reg*` name.
    pub(super) fn named_literal(&mut self, text: &str, ty: Type) -> Result<Value> {
        let key = format!("{}:{text}", ty.0);
        let pinned = self
            .pins()
            .and_then(|pins| pins.literals.get(&key))
            .copied();
        let value = match (pinned, self.session.user_type(ty)) {
            // A built-in keeps its name, but an earlier release gave it another number.
            (Some(..FIRST_USER_OID), _) if matches!(ty, Type::REGPROC | Type::REGPROCEDURE) => None,
            (Some(oid), _) if ty.is_reg() => Some(Value::Reg(ty, oid)),
            (Some(oid), Some(UserType::Enum(labels))) => labels
                .iter()
                .find(|label| label.oid == oid)
                .cloned()
                .map(Value::Enum),
            _ => None,
        };
        let value = value.map_or_else(|| parse(text, ty, self.session), Ok)?;
        let oid = match &value {
            Value::Reg(_, oid) => *oid,
            Value::Enum(label) => self.session.require_committed(label).map(|()| label.oid)?,
            _ => return Ok(value),
        };
        self.pin(|pins| {
            pins.literals.insert(key, oid);
        });
        if ty == Type::REGCLASS {
            self.note_use(Use::Relation(oid));
        } else if self.catalog.get::<crate::catalog::Auxiliary>(oid).is_some() {
            self.note_use(Use::Object(oid));
        }
        Ok(value)
    }

    /// Reads a literal whose value may depend on the clock or the time zone. A definition keeps the
    /// value that it had at first. `None` if it is to be read each time that the statement runs.
    pub(super) fn moment_literal(
        &mut self,
        text: &str,
        value: Value,
        (ty, typmod): (Type, i32),
    ) -> Result<Option<Value>> {
        let key = format!("{}:{typmod}:{text}", ty.0);
        match &mut self.scope.names {
            Names::Live => Ok(None),
            Names::Record(pins) => {
                pins.moments.insert(key, print(&value, &BareEnv));
                Ok(Some(value))
            }
            Names::Replay(pins) => pins
                .moments
                .get(&key)
                .map(|fixed| parse(fixed, ty, &BareEnv))
                .transpose(),
        }
    }
}

/// The engine's own functions of a name, each with the extension that it belongs to.
fn built_ins(
    session: &dyn Context,
    name: &str,
) -> impl Iterator<Item = (Option<&'static str>, Callee)> + use<> {
    let pure = lookup(name)
        .iter()
        .map(|builtin| (builtin.extension, Callee::Builtin(builtin)));
    pure.chain(
        session
            .session_functions(name)
            .iter()
            .map(|function| (None, Callee::Session(function))),
    )
}
