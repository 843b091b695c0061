//! Conditions on a table's rows: a `filter`, and a node's ID.

use emulator_syntax::ast::{Expr, ExprKind, IsTest, TypeName};
use emulator_syntax::build as sql;

use super::Builder;
use super::arguments::{Checked, Unreadable};
use crate::failure::{Failure, Result, empty_list, refuse, refused};
use crate::request::{Given, Unchecked};
use crate::schema::{Column, Table};

/// What a `nodeId` holds.
pub struct NodeId {
    schema: String,
    table: String,
    key: Vec<Unchecked>,
}

impl NodeId {
    pub fn is_of(&self, table: &Table) -> bool {
        self.schema == table.schema && self.table == table.relation.name
    }
}

pub fn is_null(operand: Expr, negated: bool) -> Expr {
    Expr::from(ExprKind::Is {
        operand: operand.into(),
        test: IsTest::Null,
        negated,
    })
}

impl<'s> Builder<'s, '_, '_> {
    /// The conditions that must all hold.
    pub(super) fn filter(
        &mut self,
        filter: &Checked<'s>,
        table: &Table,
        alias: &str,
    ) -> Result<Vec<Expr>> {
        let mut conditions = Vec::new();
        for (input, value) in filter.members() {
            let operands = value.members().iter().filter(|(_, it)| !it.is_absent());
            match (input.column(), input.name.as_str()) {
                (Some(column), _) => {
                    for (operator, operand) in operands {
                        conditions.push(self.comparison(column, alias, &operator.name, operand)?);
                    }
                }
                (None, "nodeId") => {
                    for (_, id) in operands {
                        conditions.extend(self.has_node_id(&self.node_id(id)?, table, alias)?);
                    }
                }
                (None, "not") => {
                    let inner = sql::all(self.filter(value, table, alias)?);
                    conditions.extend(inner.map(|it| sql::not_if(true, it)));
                }
                (None, _) if value.items().is_empty() => {}
                (None, connective) => {
                    let mut terms = Vec::new();
                    for item in value.items() {
                        terms.extend(sql::all(self.filter(item, table, alias)?));
                    }
                    match (terms.len(), connective) {
                        (0, _) => return Err(empty_list()),
                        (2.., "or") => conditions.push(ExprKind::Or(terms).into()),
                        _ => conditions.extend(terms),
                    }
                }
            }
        }
        Ok(conditions)
    }

    fn comparison(
        &mut self,
        column: &Column,
        alias: &str,
        operator: &str,
        operand: &Checked,
    ) -> Result<Expr> {
        let left = sql::column(alias, &column.name);
        let symbol = match operator {
            "is" => match operand.text() {
                Some(test) => return Ok(is_null(left, test == "NOT_NULL")),
                None => refuse!("Error transpiling Is filter value type"),
            },
            "in" => {
                let cast = TypeName {
                    array: true,
                    ..column.cast.clone()
                };
                return Ok(Expr::from(ExprKind::QuantifiedArray {
                    left: left.into(),
                    operator: "=".into(),
                    all: false,
                    array: self.parameter(operand, &cast)?.into(),
                }));
            }
            "eq" => "=",
            "neq" => "<>",
            "lt" => "<",
            "lte" => "<=",
            "gt" => ">",
            "gte" => ">=",
            "startsWith" => "^@",
            "like" => "~~",
            "ilike" => "~~*",
            "regex" => "~",
            "iregex" => "~*",
            "contains" => "@>",
            "containedBy" => "<@",
            "overlaps" => "&&",
            _ => refuse!("Invalid filter operation: {operator}"),
        };
        Ok(sql::binary(
            left,
            symbol,
            self.parameter(operand, &column.cast)?,
        ))
    }

    pub(super) fn equals<K>(
        &mut self,
        column: &Column,
        alias: &str,
        value: &Given<K>,
    ) -> Result<Expr> {
        let value = self.parameter(value, &column.cast)?;
        Ok(sql::binary(sql::column(alias, &column.name), "=", value))
    }

    pub(super) fn node_id(&self, given: &Checked) -> Result<NodeId> {
        let Some(token) = given.text() else {
            refuse!("Invalid value passed to nodeId argument, Error 1");
        };
        let parts = self.decode(token, |step| match step {
            Unreadable::Array => invalid_id(10),
            earlier => invalid_id(earlier as u8 + 1),
        })?;
        match parts {
            Given::List(mut parts) if parts.len() > 2 => Ok(NodeId {
                schema: parts[0].text().ok_or_else(|| invalid_id(6))?.into(),
                table: parts[1].text().ok_or_else(|| invalid_id(7))?.into(),
                key: parts.split_off(2),
            }),
            _ => Err(invalid_id(5)),
        }
    }

    pub(super) fn has_node_id(
        &mut self,
        id: &NodeId,
        table: &Table,
        alias: &str,
    ) -> Result<Vec<Expr>> {
        if !id.is_of(table) {
            refuse!("nodeId belongs to a different collection");
        }
        let (expected, provided) = (table.key.len(), id.key.len());
        if expected != provided {
            refuse!("Primary key column count mismatch. Expected {expected}, provided {provided}");
        }
        let pairs = table.key.iter().zip(&id.key);
        pairs
            .map(|(column, value)| self.equals(column, alias, value))
            .collect()
    }
}

fn invalid_id(number: u8) -> Failure {
    refused(format!(
        "Invalid value passed to nodeId argument. Error {number}"
    ))
}
