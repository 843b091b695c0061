//! A statement apart from its literals, by which statements that differ only in those are known.

use crate::ast::{Assignment, Expr, ExprKind, Literal, QueryBody, Statement};
use crate::lexer::{Lexer, Token, TokenKind};

/// The text of a query or of DML, with its strings and numbers taken out.
pub struct Outline<'a> {
    /// The text, with a mark of its kind in the place of each literal.
    pub text: String,
    sql: &'a str,
    literals: Vec<Token<'a>>,
}

/// A literal that a parameter has taken the place of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blank {
    /// Which of the text's literals it is. The parameter's number is one more.
    pub index: usize,
    /// The parser made one literal of it and the minus before it.
    negated: bool,
}

impl<'a> Outline<'a> {
    /// `None` for any other kind of statement, and for a text that the lexer refuses.
    pub fn of(sql: &'a str) -> Option<Self> {
        let mut lexer = Lexer::new(sql);
        let first = lexer.next_token().ok()?;
        if !matches!(first.syntax(), "select" | "insert" | "update" | "delete") {
            return None;
        }
        let (mut text, mut literals, mut copied) = (String::with_capacity(sql.len()), vec![], 0);
        loop {
            let token = lexer.next_token().ok()?;
            let mark = match token.kind {
                TokenKind::End => break,
                TokenKind::String => "\0s",
                TokenKind::Integer(_) => "\0i",
                TokenKind::Numeric if token.text.contains('.') => "\0n",
                _ => continue,
            };
            text.extend([&sql[copied..token.start as usize], mark]);
            copied = token.end as usize;
            literals.push(token);
        }
        text.push_str(&sql[copied..]);
        Some(Self {
            text,
            sql,
            literals,
        })
    }

    /// Each literal as it was written.
    pub fn written(&self) -> impl Iterator<Item = &'a str> {
        let sql = self.sql;
        (self.literals.iter()).map(move |it| &sql[it.start as usize..it.end as usize])
    }

    /// What this text has in a blank of any text with the same outline.
    pub fn literal(&self, blank: Blank) -> Literal {
        let token = &self.literals[blank.index];
        match token.kind {
            TokenKind::Integer(value) if blank.negated => Literal::Integer(-value),
            TokenKind::Integer(value) => Literal::Integer(value),
            TokenKind::Numeric if blank.negated => Literal::Numeric(format!("-{}", token.text)),
            TokenKind::Numeric => Literal::Numeric(token.text.to_string()),
            _ => Literal::String(token.text.to_string()),
        }
    }

    /// Puts parameters in this text's statement, for the literals that `allows` and that are only
    /// values: what a row is given, and what `WHERE` compares with. Elsewhere a literal can decide
    /// what the statement means, as in `ORDER BY 1`, or which index fits, as in `data ->> 'key'`.
    pub fn blank_out(
        &self,
        statement: &mut Statement,
        allows: impl Fn(Blank) -> bool,
    ) -> Vec<Blank> {
        let mut blanks = Vec::new();
        for_each_value(statement, &mut |expr| {
            if let Some(blank) = self.blank_for(expr).filter(|it| allows(*it)) {
                expr.kind = ExprKind::Parameter(blank.index as u32 + 1);
                blanks.push(blank);
            }
        });
        blanks
    }

    fn blank_for(&self, expr: &Expr) -> Option<Blank> {
        let ExprKind::Literal(literal) = &expr.kind else {
            return None;
        };
        let index = (self.literals).partition_point(|it| it.start < expr.position);
        let start = self.literals.get(index)?.start;
        let negated = match &self.sql[expr.position as usize..start as usize] {
            "" => false,
            "-" => true,
            _ => return None,
        };
        let blank = Blank { index, negated };
        // Signs further out are folded in too, and move the position to the first of them.
        (self.literal(blank) == *literal).then_some(blank)
    }
}

type Visit<'a> = &'a mut dyn FnMut(&mut Expr);

fn for_each_value(statement: &mut Statement, visit: Visit) {
    let filter = match statement {
        Statement::Query(query) => match &mut query.body {
            QueryBody::Select(select) => &mut select.filter,
            _ => return,
        },
        Statement::Insert(insert) => {
            if let Some(QueryBody::Values(rows)) = insert.source.as_mut().map(|it| &mut it.body) {
                (rows.iter_mut().flatten()).for_each(|cell| given(cell, visit));
            }
            return;
        }
        Statement::Update(update) => {
            for assignment in &mut update.assignments {
                if let Assignment::Single { value, .. } = assignment {
                    given(value, visit);
                }
            }
            &mut update.filter
        }
        Statement::Delete(delete) => &mut delete.filter,
        _ => return,
    };
    filter.iter_mut().for_each(|it| condition(it, visit));
}

fn given(value: &mut Expr, visit: Visit) {
    match &mut value.kind {
        ExprKind::Binary {
            operator,
            left,
            right,
        } if matches!(operator.as_str(), "+" | "-" | "*") => {
            [left, right].into_iter().for_each(|it| given(it, visit));
        }
        _ => under_cast(value, visit),
    }
}

fn condition(test: &mut Expr, visit: Visit) {
    match &mut test.kind {
        ExprKind::And(parts) | ExprKind::Or(parts) => {
            parts.iter_mut().for_each(|it| condition(it, visit));
        }
        ExprKind::Not(inner) => condition(inner, visit),
        ExprKind::Binary {
            operator, right, ..
        } if matches!(operator.as_str(), "=" | "<>" | "<" | "<=" | ">" | ">=") => {
            under_cast(right, visit);
        }
        ExprKind::Between { low, high, .. } => {
            [low, high].into_iter().for_each(|it| under_cast(it, visit));
        }
        ExprKind::InList { list, .. } => list.iter_mut().for_each(|it| under_cast(it, visit)),
        _ => {}
    }
}

fn under_cast(value: &mut Expr, visit: Visit) {
    match &mut value.kind {
        ExprKind::Cast { operand, .. } => visit(operand),
        _ => visit(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_statements;

    fn blanks(sql: &str) -> Vec<Blank> {
        let mut statement = parse_statements(sql).unwrap().remove(0).statement;
        (Outline::of(sql).unwrap()).blank_out(&mut statement, |_| true)
    }

    fn values(sql: &str) -> Vec<Literal> {
        let mut found = Vec::new();
        let mut statement = parse_statements(sql).unwrap().remove(0).statement;
        for_each_value(&mut statement, &mut |expr| {
            if let ExprKind::Literal(literal) = &expr.kind {
                found.push(literal.clone());
            }
        });
        found
    }

    #[test]
    fn only_values_are_blanked() {
        let sql = "select 1, a from t where d ->> 'k' = 'v' and b in (2, -3) and c like 'x%' order by 1 limit 5";
        let indexes = Vec::from_iter(blanks(sql).iter().map(|it| it.index));
        assert_eq!(indexes, [2, 3, 4]);
        assert_eq!(blanks("update t set a = - -0, b = -(0)"), []);
    }

    #[test]
    fn blanks_read_from_another_text_what_the_parser_does() {
        let mut random = fastrand::Rng::with_seed(5);
        let kinds: [&[&str]; 3] = [
            &[
                "0",
                "7",
                "1_000",
                "0x1F",
                "2147483648",
                "9223372036854775807",
            ],
            &["0.0", "1.", ".5", "1.50e3", "1_0.2_5"],
            &[
                "''",
                "'it''s'",
                "E'a\\nb'",
                "$q$ ' $q$",
                "'a'\n'b'",
                "U&'\\0041'",
            ],
        ];
        for _ in 0..300 {
            let cells = [(); 4].map(|()| (random.usize(..3), ["", "-"][random.usize(..2)]));
            let [first, second] = [(); 2].map(|()| {
                let [a, b, c, d] = cells.map(|(kind, sign)| {
                    let sign = if kind == 2 { "" } else { sign };
                    format!("{sign}{}", random.choice(kinds[kind]).unwrap())
                });
                format!("update t set a = a + {a}, b = {b} where c between {c} and {d}")
            });
            let outline = Outline::of(&second).unwrap();
            assert_eq!(Outline::of(&first).unwrap().text, outline.text);
            let read = Vec::from_iter(blanks(&first).into_iter().map(|it| outline.literal(it)));
            assert_eq!(read, values(&second), "{first} then {second}");
        }
    }
}
