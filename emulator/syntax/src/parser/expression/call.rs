//! Calls of functions and aggregates.

use crate::ast::{Argument, FunctionCall, Over, QualifiedName};
use crate::error::{Result, SyntaxError};
use crate::parser::Parser;

impl Parser<'_> {
    pub(in crate::parser) fn call(&mut self) -> Result<Box<FunctionCall>> {
        let name = self.function_name()?;
        let mut call = self.call_of(name)?;
        self.aggregate_clauses(&mut call)?;
        Ok(call)
    }

    /// The parenthesized part of a call.
    pub(in crate::parser) fn call_of(&mut self, name: QualifiedName) -> Result<Box<FunctionCall>> {
        let mut call = Box::new(FunctionCall {
            name,
            ..FunctionCall::default()
        });
        self.expect("(")?;
        if self.eat("*") {
            call.star = true;
        } else if !self.at(")") {
            call.distinct = self.choice(&[("distinct", true), ("all", false)]) == Some(true);
            loop {
                call.variadic = self.eat("variadic");
                call.args.push(self.argument()?);
                if call.variadic || !self.eat(",") {
                    break;
                }
            }
            call.order_by = self.order_by()?;
        }
        self.expect(")")?;
        Ok(call)
    }

    fn argument(&mut self) -> Result<Argument> {
        Ok(Argument {
            name: self.argument_name(),
            value: self.expr()?,
        })
    }

    /// `name =>` or `name :=`
    pub(in crate::parser) fn argument_name(&mut self) -> Option<String> {
        let named =
            self.peek().is_function_name() && matches!(self.peek_at(1).syntax(), "=>" | ":=");
        named.then(|| {
            let name = self.take();
            self.skip(1);
            name
        })
    }

    pub(super) fn aggregate_clauses(&mut self, call: &mut FunctionCall) -> Result<()> {
        let position = self.position();
        if self.eat("within") {
            let conflicts = [
                (!call.order_by.is_empty(), "multiple ORDER BY clauses"),
                (call.distinct, "DISTINCT"),
                (call.variadic, "VARIADIC"),
            ];
            if let Some((_, what)) = conflicts.iter().find(|(present, _)| *present) {
                return Err(SyntaxError::new(
                    format!("cannot use {what} with WITHIN GROUP"),
                    position,
                ));
            }
            self.expect("group ( order by")?;
            call.order_by = self.list(Self::sort_key)?;
            call.within_group = true;
            self.expect(")")?;
        }
        if self.eat("filter") {
            self.expect("( where")?;
            call.filter = Some(self.expr()?);
            self.expect(")")?;
        }
        call.over = self.after("over", |p| {
            Ok(if p.at("(") {
                Over::Window(Box::new(p.window()?))
            } else {
                Over::Named(p.name()?)
            })
        })?;
        Ok(())
    }
}
