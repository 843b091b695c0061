//! Declared cursors, and the statements that use cursors.

use emulator_syntax::ast::plpgsql::{self as source, CursorArgument, CursorSource};
use emulator_syntax::ast::{FetchDirection, TypedName};
use emulator_types::{Result, Type, bail};

use super::Compiler;
use crate::plpgsql::program::{Action, DeclaredType, Expression, Opening, RowSource, Slot, Sql};
use crate::plpgsql::scope::Scope;

pub struct DeclaredCursor {
    parameters: Vec<Slot>,
    scroll: Option<bool>,
    query: source::Sql,
    /// The names that its query sees.
    scope: Scope,
}

impl Compiler<'_> {
    pub(super) fn declare_cursor(
        &mut self,
        name: &str,
        scroll: Option<bool>,
        parameters: Vec<TypedName>,
        query: source::Sql,
    ) -> Slot {
        let outer = self.scope.clone();
        let parameters = parameters
            .into_iter()
            .map(|parameter| self.declare(&parameter.name, self.declared_type(parameter.ty)))
            .collect();
        let scope = std::mem::replace(&mut self.scope, outer);
        let slot = self.declare(name, DeclaredType::Fixed(Type::REFCURSOR));
        self.cursors.insert(
            slot,
            DeclaredCursor {
                parameters,
                scroll,
                query,
                scope,
            },
        );
        slot
    }

    pub(super) fn cursor(&self, cursor: source::Target) -> Result<Slot> {
        let target = self.variable(cursor)?;
        if !target.path.is_empty() {
            bail!(
                DATATYPE_MISMATCH,
                "cursor variable must be a simple variable"
            );
        }
        Ok(target.slot)
    }

    pub(super) fn opening(&self, cursor: source::Target, source: CursorSource) -> Result<Opening> {
        let cursor = self.cursor(cursor)?;
        match (source, self.cursors.get(&cursor)) {
            (CursorSource::For(source, scroll), None) => Ok(Opening {
                cursor,
                scroll,
                arguments: Vec::new(),
                source: self.row_source(source),
            }),
            (CursorSource::Bound(given), Some(declared)) => {
                let arguments = self.cursor_arguments(
                    &self.variables[cursor].name,
                    &declared.parameters,
                    given,
                )?;
                let sql = Sql {
                    scope: declared.scope.clone(),
                    ..self.sql(declared.query.clone())
                };
                Ok(Opening {
                    cursor,
                    arguments,
                    scroll: declared.scroll,
                    source: RowSource::Static(sql),
                })
            }
            (CursorSource::For(..), Some(_)) => {
                bail!(SYNTAX_ERROR, "syntax error at or near \"FOR\"")
            }
            (CursorSource::Bound(_), None) => bail!(SYNTAX_ERROR, "syntax error, expected \"FOR\""),
        }
    }

    fn cursor_arguments(
        &self,
        cursor: &str,
        parameters: &[Slot],
        given: Vec<CursorArgument>,
    ) -> Result<Vec<(Slot, Expression)>> {
        match (parameters.len(), given.len()) {
            (0, 1..) => bail!(SYNTAX_ERROR, "cursor \"{cursor}\" has no arguments"),
            (1.., 0) => bail!(SYNTAX_ERROR, "cursor \"{cursor}\" has arguments"),
            (wanted, count) if count < wanted => {
                bail!(SYNTAX_ERROR, "not enough arguments for cursor \"{cursor}\"")
            }
            (wanted, count) if count > wanted => {
                bail!(SYNTAX_ERROR, "too many arguments for cursor \"{cursor}\"")
            }
            _ => {}
        }
        let mut arguments: Vec<(Slot, Expression)> = Vec::new();
        for (argument, by_position) in given.into_iter().zip(parameters) {
            let name = argument
                .name
                .as_ref()
                .unwrap_or(&self.variables[*by_position].name);
            let Some(slot) = parameters
                .iter()
                .find(|slot| self.variables[**slot].name == *name)
            else {
                bail!(
                    SYNTAX_ERROR,
                    "cursor \"{cursor}\" has no argument named \"{name}\""
                );
            };
            if arguments.iter().any(|(earlier, _)| earlier == slot) {
                bail!(
                    SYNTAX_ERROR,
                    "value for parameter \"{name}\" of cursor \"{cursor}\" specified more than once"
                );
            }
            arguments.push((*slot, self.expression(argument.value)));
        }
        Ok(arguments)
    }

    pub(super) fn fetch(
        &self,
        cursor: source::Target,
        direction: FetchDirection<source::Expression>,
        targets: Vec<source::Target>,
    ) -> Result<Action> {
        let several = match &direction {
            FetchDirection::Forward(count) | FetchDirection::Backward(count) => count.text != "1",
            FetchDirection::ForwardAll | FetchDirection::BackwardAll => true,
            FetchDirection::Absolute(_) | FetchDirection::Relative(_) => false,
        };
        if several && !targets.is_empty() {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "FETCH statement cannot return multiple rows"
            );
        }
        let direction = direction.map(|count| self.prepare(count.node.clone()));
        Ok(Action::Fetch {
            cursor: self.cursor(cursor)?,
            direction,
            targets: self.targets(targets)?,
        })
    }
}
