//! Reaching into arrays, jsonb and records, to read or to assign.

use std::sync::Arc;

use emulator_syntax::ast::{self, PathStep};
use emulator_types::{CastContext, Category, RecordShape, Result, Type, bail, error};

use super::operator::allow_copies;
use crate::bind::scope::ItemColumn;
use crate::bind::{Binder, shape_of};
use crate::plan::{Expr, Op, Subscript};

/// The brackets after a container.
struct Brackets {
    kinds: Box<[Subscript]>,
    operands: Vec<Expr>,
    element: Type,
    /// The type of what they select.
    selected: Type,
}

impl Binder<'_> {
    fn field_at(&self, record: Expr, shape: &RecordShape, at: usize) -> Expr {
        let mut field =
            Expr::new(Op::Field(at), vec![record], shape.types[at]).with_typmod(shape.typmods[at]);
        let relation = self.catalog.type_relation(shape.ty);
        match relation.and_then(|it| Some(it.live_columns().nth(at)?.1)) {
            Some(column) => self.inherit_collation(&mut field, Some(column)),
            None => self.inherit_from_type(&mut field),
        }
        field
    }

    /// The fields of an expression that is a row.
    pub fn shape(&self, expr: &Expr) -> Option<Arc<RecordShape>> {
        match expr.ty {
            Type::RECORD => expr.shape.clone(),
            ty => shape_of(self.session, ty),
        }
    }

    pub fn field(&mut self, record: Expr, name: &str) -> Result<Expr> {
        let shape = self.shape(&record);
        if let Some((shape, at)) = shape.as_ref().and_then(|it| Some((it, it.position(name)?))) {
            if let Some(fields) = self.catalog.type_relation(shape.ty)
                && let Some(position) = fields.column_position(name)
            {
                self.note_use(crate::catalog::Use::Column(fields.oid, position));
            }
            return Ok(self.field_at(record, shape, at));
        }
        let ty = record.ty;
        if let Some(computed) = self.computed_field(record, name)? {
            return Ok(computed);
        }
        let type_name = self.type_name(ty);
        Err(match shape {
            _ if ty == Type::RECORD => error!(
                UNDEFINED_COLUMN,
                "could not identify column \"{name}\" in record data type"
            ),
            Some(_) => error!(
                UNDEFINED_COLUMN,
                "column \"{name}\" not found in data type {type_name}"
            ),
            None => error!(
                WRONG_OBJECT_TYPE,
                "column notation .{name} applied to type {type_name}, which is not a composite type"
            ),
        })
    }

    /// `row.name` as a call of the function `name(row)`, if there is one.
    pub fn computed_field(&mut self, row: Expr, name: &str) -> Result<Option<Expr>> {
        let call = ast::FunctionCall {
            name: ast::QualifiedName::bare(name),
            ..Default::default()
        };
        let mut found = self.find_functions(&call.name, crate::catalog::FunctionKind::Function)?;
        found.retain(|(_, callee)| !callee.is_aggregate());
        if found.is_empty() {
            return Ok(None);
        }
        let applied = self.apply_function(&call, found, vec![row]).ok();
        applied
            .filter(|it| matches!(it.op, Op::Call(_)))
            .map(|it| self.plain_call(&call, it))
            .transpose()
    }

    pub fn all_fields(&self, mut record: Expr) -> Result<Vec<ItemColumn>> {
        let Some(shape) = self.shape(&record) else {
            if record.ty == Type::RECORD {
                bail!(WRONG_OBJECT_TYPE, "record type has not been registered");
            }
            bail!(
                WRONG_OBJECT_TYPE,
                "type {} is not composite",
                self.type_name(record.ty)
            );
        };
        allow_copies(&mut record, shape.names.len())?;
        let field = |(at, name): (usize, &String)| {
            ItemColumn::new(name, self.field_at(record.clone(), &shape, at))
        };
        Ok(shape.names.iter().enumerate().map(field).collect())
    }

    pub fn subscript(&mut self, base: &ast::Expr, subscripts: &[ast::Subscript]) -> Result<Expr> {
        let container = self.expr(base)?;
        if let (Type::HSTORE, [ast::Subscript::Index(key)]) = (container.ty, subscripts) {
            let key = self.expr(key)?;
            return self.operator("->", vec![container, key]);
        }
        let brackets = self.brackets(container.ty, subscripts)?;
        Ok(select(container, brackets))
    }

    fn brackets(&mut self, container: Type, subscripts: &[ast::Subscript]) -> Result<Brackets> {
        let container = self.catalog.base_of(container);
        if container == Type::HSTORE {
            return Err(emulator_types::Error::unsupported(
                "assigning to a key of an hstore",
            ));
        }
        let is_jsonb = container == Type::JSONB;
        let Some(element) = self
            .catalog
            .element_of(container)
            .or(is_jsonb.then_some(container))
            .or((container == Type::POINT).then_some(Type::FLOAT8))
            .or((container == Type::NAME).then_some(Type::CHAR))
        else {
            let name = self.type_name(container);
            bail!(
                DATATYPE_MISMATCH,
                "cannot subscript type {name} because it does not support subscripting"
            );
        };
        const MOST_DIMENSIONS: usize = 6;
        if subscripts.len() > MOST_DIMENSIONS && !is_jsonb {
            bail!(
                PROGRAM_LIMIT_EXCEEDED,
                "number of array dimensions ({}) exceeds the maximum allowed ({MOST_DIMENSIONS})",
                subscripts.len()
            );
        }
        let (mut kinds, mut operands) = (Vec::new(), Vec::new());
        for subscript in subscripts {
            let (kind, bounds) = match subscript {
                ast::Subscript::Index(index) => (Subscript::Index, [Some(index), None]),
                ast::Subscript::Slice { .. } if is_jsonb => {
                    bail!(DATATYPE_MISMATCH, "jsonb subscript does not support slices")
                }
                ast::Subscript::Slice { .. } if matches!(container, Type::POINT | Type::NAME) => {
                    bail!(
                        FEATURE_NOT_SUPPORTED,
                        "slices of fixed-length arrays not implemented"
                    )
                }
                ast::Subscript::Slice { lower, upper } => (
                    Subscript::Slice {
                        lower: lower.is_some(),
                        upper: upper.is_some(),
                    },
                    [lower.as_ref(), upper.as_ref()],
                ),
            };
            kinds.push(kind);
            for bound in bounds.into_iter().flatten() {
                let bound = self.expr(bound)?;
                let is_key = matches!(
                    self.catalog.category_of(bound.ty),
                    Category::String | Category::Unknown
                );
                let ty = if is_jsonb && is_key {
                    Type::TEXT
                } else {
                    Type::INT4
                };
                if is_jsonb && !self.converts(bound.ty, ty) {
                    let error = error!(
                        DATATYPE_MISMATCH,
                        "subscript type {} is not supported",
                        self.type_name(bound.ty)
                    );
                    return Err(error.with_hint(
                        "jsonb subscript must be coercible to either integer or text.",
                    ));
                }
                let converted = self.try_coerce(bound, (ty, -1), CastContext::Assignment)?;
                operands.push(converted.map_err(|_| {
                    error!(DATATYPE_MISMATCH, "array subscript must have type integer")
                })?);
            }
        }
        let selected = if kinds.iter().all(|kind| *kind == Subscript::Index) {
            element
        } else {
            container
        };
        Ok(Brackets {
            kinds: kinds.into(),
            operands,
            element,
            selected,
        })
    }

    /// The value of `container` once `value` is put at the end of `path`.
    pub fn assign_into(
        &mut self,
        container: Expr,
        path: &[PathStep],
        value: Expr,
        column: &str,
    ) -> Result<Expr> {
        let target = (container.ty, container.typmod);
        let (op, args) = match path {
            [] => return self.assigned(value, target, column),
            [PathStep::Field(name), rest @ ..] => {
                let shape = self.shape(&container);
                let Some((at, shape)) = shape.and_then(|it| Some((it.position(name)?, it))) else {
                    let ty = self.type_name(container.ty);
                    bail!(
                        UNDEFINED_COLUMN,
                        "cannot assign to field \"{name}\" of column \"{column}\" because there is no such column in data type {ty}"
                    );
                };
                let inner = self.assign_into(
                    self.field_at(container.clone(), &shape, at),
                    rest,
                    value,
                    column,
                )?;
                (Op::SetField(shape, at), vec![container, inner])
            }
            [PathStep::Subscripts(subscripts), rest @ ..] => {
                if matches!(container.ty, Type::POINT | Type::NAME) {
                    return Err(emulator_types::Error::unsupported(
                        "assigning to a part of a point or a name",
                    ));
                }
                let brackets = self.brackets(container.ty, subscripts)?;
                let op = Op::SetSubscript(brackets.element, brackets.kinds.clone());
                let operands = brackets.operands.clone();
                let inner =
                    self.assign_into(select(container.clone(), brackets), rest, value, column)?;
                (op, [container, inner].into_iter().chain(operands).collect())
            }
        };
        // From the base type, so that a domain's constraints are checked again.
        let changed = Expr::new(op, args, self.catalog.base_of(target.0)).with_typmod(target.1);
        self.assigned(changed, target, column)
    }
}

fn select(container: Expr, brackets: Brackets) -> Expr {
    let mut selected = container.wrap(Op::Subscript(brackets.kinds));
    selected.args.extend(brackets.operands);
    Expr {
        ty: brackets.selected,
        ..selected
    }
}
