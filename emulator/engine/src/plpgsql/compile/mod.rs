//! A body's text to a [`Program`]. This file handles names: declarations, labels and targets.

mod cursor;
mod step;

use std::collections::HashMap;

use emulator_syntax::ast::plpgsql::{self as source, DeclarationKind, VariableConflict};
use emulator_syntax::ast::{self, CopiedType, ExprKind, Literal, TypeName};
use emulator_syntax::parse_plpgsql;
use emulator_types::{Result, SqlState, Type, error};

use super::program::{
    Action, Block, DeclaredType, Expression, Handler, Level, Location, PathStep, Program, Slot,
    Sql, Step, Target, Variable,
};
use super::scope::Scope;
use super::trigger::{EVENT_VARIABLES, TRIGGER_VARIABLES};
use crate::catalog::Function;
use crate::execute::{Prepared, PreparedExpression};
use crate::outcome::syntax_error;
use crate::plan::NameConflict;

struct Compiler<'a> {
    /// `None` in a `DO` block.
    function: Option<&'a Function>,
    variables: Vec<Variable>,
    scope: Scope,
    /// The blocks and loops around the step at hand, outermost first.
    enclosing: Vec<Enclosing>,
    cursors: HashMap<Slot, cursor::DeclaredCursor>,
    shadowing: Option<String>,
    line: u32,
}

struct Enclosing {
    label: Option<String>,
    is_loop: bool,
}

pub fn compile(text: &str, function: Option<&Function>) -> Result<Program> {
    let body = parse_plpgsql(text).map_err(syntax_error)?;
    let mut scope = Scope::new(match body.variable_conflict {
        VariableConflict::Error => NameConflict::Error,
        VariableConflict::UseVariable => NameConflict::UseVariable,
        VariableConflict::UseColumn => NameConflict::UseColumn,
    });
    scope.collation = function.and_then(|it| it.collation);
    let enclosing = vec![Enclosing {
        label: function.map(|function| function.name.clone()),
        is_loop: false,
    }];
    let mut compiler = Compiler {
        function,
        variables: Vec::new(),
        scope,
        enclosing,
        cursors: HashMap::new(),
        shadowing: None,
        line: 1,
    };
    let found = compiler.declare_implicit();
    let location = Location {
        line: body.block.line,
        activity: "at statement block",
    };
    let action = Action::Block(compiler.block(body.block)?);
    Ok(Program {
        variables: compiler.variables,
        shadowing: compiler.shadowing,
        found,
        body: Step { action, location },
        layouts: Default::default(),
    })
}

impl Compiler<'_> {
    fn returns(&self) -> Type {
        self.function
            .map_or(Type::VOID, |function| function.returns)
    }

    /// Declares the parameters and the special variables, and gives the slot of `FOUND`.
    fn declare_implicit(&mut self) -> Slot {
        for (index, parameter) in self
            .function
            .into_iter()
            .flat_map(|function| &function.parameters)
            .enumerate()
        {
            let slot = self.declare(&format!("${}", index + 1), DeclaredType::Parameter);
            if let Some(name) = &parameter.name {
                self.variables[slot].name.clone_from(name);
                self.alias(name, slot);
            }
        }
        let found = self.declare("found", DeclaredType::Fixed(Type::BOOL));
        let special: &[_] = match self.returns() {
            Type::TRIGGER => &TRIGGER_VARIABLES,
            Type::EVENT_TRIGGER => &EVENT_VARIABLES,
            returns if returns.is_polymorphic() => &[("$0", None)],
            _ => &[],
        };
        for (name, ty) in special {
            self.declare(name, ty.map_or(DeclaredType::Result, DeclaredType::Fixed));
        }
        found
    }

    fn declare(&mut self, name: &str, ty: DeclaredType) -> Slot {
        let slot = self.variables.len();
        self.variables.push(Variable {
            name: name.to_owned(),
            ty,
            constant: false,
            not_null: false,
            is_diagnosed: false,
            line: self.line,
        });
        self.alias(name, slot);
        slot
    }

    fn alias(&mut self, name: &str, slot: Slot) {
        let label = self
            .enclosing
            .last()
            .and_then(|enclosing| enclosing.label.as_deref());
        self.scope.add(label, name, slot, self.modified_type(slot));
    }

    /// A variable's type as it was written, if that may give it a length or precision.
    fn modified_type(&self, slot: Slot) -> Option<TypeName> {
        match &self.variables[slot].ty {
            DeclaredType::Named(name)
                if !name.modifiers.is_empty()
                    || matches!(name.copied_from, Some(CopiedType::Type(_))) =>
            {
                Some(name.clone())
            }
            DeclaredType::SameAs { slot, .. } => self.modified_type(*slot),
            _ => None,
        }
    }

    /// Compiles the inside of a block or loop, whose names end with it.
    fn enclosed<T>(
        &mut self,
        label: Option<String>,
        is_loop: bool,
        inside: impl FnOnce(&mut Self, Level) -> Result<T>,
    ) -> Result<T> {
        let outer = self.scope.clone();
        self.enclosing.push(Enclosing { label, is_loop });
        let compiled = inside(self, self.enclosing.len() - 1);
        self.enclosing.pop();
        self.scope = outer;
        compiled
    }

    fn block(&mut self, block: source::Block) -> Result<Block> {
        self.enclosed(block.label, false, |this, level| {
            let mut declarations = Vec::new();
            for declaration in block.declarations {
                declarations.extend(this.declaration(declaration)?);
            }
            let steps = this.steps(block.steps)?;
            let error_variables = this.variables.len();
            if !block.handlers.is_empty() {
                for name in ["sqlstate", "sqlerrm"] {
                    let slot = this.declare(name, DeclaredType::Fixed(Type::TEXT));
                    this.variables[slot].constant = true;
                }
            }
            let handlers = block
                .handlers
                .into_iter()
                .map(|handler| this.handler(handler))
                .collect::<Result<_>>()?;
            Ok(Block {
                level,
                declarations,
                steps,
                handlers,
                error_variables,
            })
        })
    }

    fn handler(&mut self, handler: source::Handler) -> Result<Handler> {
        let conditions = handler.conditions.into_iter().map(|condition| {
            (condition != "others")
                .then(|| condition_code(&condition))
                .transpose()
        });
        Ok(Handler {
            conditions: conditions.collect::<Result<_>>()?,
            steps: self.steps(handler.steps)?,
        })
    }

    fn declaration(
        &mut self,
        declaration: source::Declaration,
    ) -> Result<Option<(Slot, Option<Expression>)>> {
        let source::Declaration {
            name,
            kind,
            line,
            position,
        } = declaration;
        self.line = line;
        if self.shadowing.is_none() && self.scope.find(&name, None).is_some() {
            self.shadowing = Some(name.clone());
        }
        Ok(match kind {
            DeclarationKind::Variable {
                ty,
                constant,
                not_null,
                default,
            } => {
                let default = self.optional(default);
                let slot = self.declare(&name, self.declared_type(ty));
                (self.variables[slot].constant, self.variables[slot].not_null) =
                    (constant, not_null);
                Some((slot, default))
            }
            DeclarationKind::Alias(parts) => {
                let Some((slot, _)) = self.find(&parts) else {
                    return Err(error!(
                        UNDEFINED_OBJECT,
                        "variable \"{}\" does not exist",
                        parts.join(".")
                    )
                    .at(position));
                };
                self.alias(&name, slot);
                None
            }
            DeclarationKind::Cursor {
                scroll,
                parameters,
                query,
            } => Some((self.declare_cursor(&name, scroll, parameters, query), None)),
        })
    }

    /// The variable that a dotted name starts with, and the fields after it.
    fn find<'p>(&self, parts: &'p [String]) -> Option<(Slot, &'p [String])> {
        let (slot, used) = self
            .scope
            .find(parts.first()?, parts.get(1).map(String::as_str))?;
        Some((slot, &parts[used..]))
    }

    fn declared_type(&self, name: TypeName) -> DeclaredType {
        match &name.copied_from {
            // With a field, Postgres reads `a.b%TYPE` as a table's column even if `a` is a variable.
            Some(CopiedType::Type(parts)) => match self.find(parts) {
                Some((slot, [])) => DeclaredType::SameAs {
                    slot,
                    array: name.array,
                },
                _ => DeclaredType::Named(name),
            },
            _ => DeclaredType::Named(name),
        }
    }

    fn prepare(&self, expr: ast::Expr) -> Expression {
        let is_untyped = |field: &ast::Expr| {
            matches!(
                field.kind,
                ExprKind::Literal(Literal::String(_) | Literal::Null)
            )
        };
        let untyped_fields = match &expr.kind {
            ExprKind::Row(fields) => (0..fields.len())
                .filter(|index| is_untyped(&fields[*index]))
                .collect(),
            _ => Vec::new(),
        };
        Expression {
            untyped_fields,
            prepared: PreparedExpression::new(expr),
            scope: self.scope.clone(),
        }
    }

    fn expression(&self, expression: source::Expression) -> Expression {
        self.prepare(expression.node)
    }

    fn optional(&self, expression: Option<source::Expression>) -> Option<Expression> {
        expression.map(|expression| self.expression(expression))
    }

    fn expressions(&self, expressions: Vec<source::Expression>) -> Vec<Expression> {
        expressions
            .into_iter()
            .map(|expression| self.expression(expression))
            .collect()
    }

    fn sql(&self, sql: source::Sql) -> Sql {
        Sql {
            prepared: Prepared::new(sql.node),
            scope: self.scope.clone(),
            text: sql.text.into(),
        }
    }

    /// A variable that is named, whether or not it may be written.
    fn variable(&self, target: source::Target) -> Result<Target> {
        let field = match target.path.first() {
            Some(ast::PathStep::Field(field)) => Some(field.as_str()),
            _ => None,
        };
        let Some((slot, used)) = self.scope.find(&target.name, field) else {
            let name = field.map_or_else(
                || target.name.clone(),
                |field| format!("{}.{field}", target.name),
            );
            return Err(
                error!(SYNTAX_ERROR, "\"{name}\" is not a known variable").at(target.position)
            );
        };
        let path = target
            .path
            .into_iter()
            .skip(used - 1)
            .map(|step| self.path_step(step))
            .collect();
        Ok(Target { slot, path })
    }

    fn target(&self, target: source::Target) -> Result<Target> {
        let position = target.position;
        let target = self.variable(target)?;
        let variable = &self.variables[target.slot];
        if variable.constant {
            return Err(error!(
                ERROR_IN_ASSIGNMENT,
                "variable \"{}\" is declared CONSTANT", variable.name
            )
            .at(position));
        }
        Ok(target)
    }

    fn targets(&self, targets: Vec<source::Target>) -> Result<Vec<Target>> {
        targets
            .into_iter()
            .map(|target| self.target(target))
            .collect()
    }

    fn path_step(&self, step: ast::PathStep) -> PathStep {
        let subscripts = match step {
            ast::PathStep::Field(name) => return PathStep::Field(name),
            ast::PathStep::Subscripts(subscripts) => subscripts,
        };
        let sliced = subscripts
            .iter()
            .any(|subscript| matches!(subscript, ast::Subscript::Slice { .. }));
        let bounds = subscripts.into_iter().map(|subscript| match subscript {
            ast::Subscript::Index(index) => (
                Some(ExprKind::Literal(Literal::Integer(1)).into()),
                Some(index),
            ),
            ast::Subscript::Slice { lower, upper } => (lower, upper),
        });
        let prepare = |bound: Option<ast::Expr>| bound.map(|expr| self.prepare(expr));
        if sliced {
            PathStep::Slices(
                bounds
                    .map(|(lower, upper)| (prepare(lower), prepare(upper)))
                    .collect(),
            )
        } else {
            PathStep::Indexes(bounds.filter_map(|(_, index)| prepare(index)).collect())
        }
    }
}

/// The code that is written as itself or by its name.
pub fn condition_code(written: &str) -> Result<SqlState> {
    let code = SqlState::from_code(written).or_else(|| SqlState::from_condition(written));
    code.ok_or_else(|| {
        error!(
            UNDEFINED_OBJECT,
            "unrecognized exception condition \"{written}\""
        )
    })
}
