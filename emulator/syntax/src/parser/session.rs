//! Statements that act on the session: transactions, settings, prepared statements and cursors.

use super::Parser;
use crate::ast::{
    FetchDirection, NamedOption, SetValue, SetVariable, Statement, Transaction, TransactionModes,
};
use crate::error::Result;
use crate::{is_list_of_names, quote_identifier};

/// Settings that `SET`, `RESET` and `SHOW` also know by a phrase.
const SETTING_PHRASES: &[(&str, &str)] = &[
    ("time zone", "timezone"),
    ("session authorization", "session_authorization"),
    ("transaction isolation level", "transaction_isolation"),
    ("xml option", "xmloption"),
];

const ISOLATION_LEVELS: [&str; 4] = [
    "serializable",
    "repeatable read",
    "read committed",
    "read uncommitted",
];

impl Parser<'_> {
    pub(super) fn transaction(&mut self) -> Result<Statement> {
        if self.at_any(&["commit prepared", "rollback prepared"]) {
            return Ok(self.unsupported("two-phase commit"));
        }
        let verb = self.take();
        match verb.as_str() {
            "start" => self.expect("transaction")?,
            "savepoint" | "release" => {}
            _ => _ = self.eat_any(&["work", "transaction"]),
        }
        Ok(Statement::Transaction(match verb.as_str() {
            "begin" | "start" => Transaction::Begin {
                modes: self.transaction_modes()?,
                start: verb == "start",
            },
            "savepoint" => Transaction::Savepoint(self.name()?),
            "release" => Transaction::Release(self.savepoint_name()?),
            "rollback" if self.eat("to") => Transaction::RollbackTo(self.savepoint_name()?),
            "rollback" | "abort" => Transaction::Rollback {
                chain: self.chain(),
            },
            _ => Transaction::Commit {
                chain: self.chain(),
            },
        }))
    }

    fn savepoint_name(&mut self) -> Result<String> {
        if self.peek_at(1).is_name() {
            self.eat("savepoint");
        }
        self.name()
    }

    pub(super) fn chain(&mut self) -> bool {
        self.choice(&[("and chain", true), ("and no chain", false)]) == Some(true)
    }

    fn transaction_modes(&mut self) -> Result<TransactionModes> {
        let mut modes = TransactionModes::default();
        loop {
            if self.eat("isolation level") {
                modes.isolation =
                    Some(self.expect_choice(&ISOLATION_LEVELS.map(|level| (level, level)))?);
            } else if let Some(read_only) =
                self.choice(&[("read only", true), ("read write", false)])
            {
                modes.read_only = Some(read_only);
            } else if let Some(deferrable) =
                self.choice(&[("deferrable", true), ("not deferrable", false)])
            {
                modes.deferrable = Some(deferrable);
            } else {
                return Ok(modes);
            }
            self.eat(",");
        }
    }

    pub(super) fn set(&mut self) -> Result<Statement> {
        self.expect("set")?;
        if self.eat("constraints") {
            let names = if self.eat("all") {
                Vec::new()
            } else {
                self.list(Self::qualified_name)?
            };
            let deferred = self.expect_choice(&[("deferred", true), ("immediate", false)])?;
            return Ok(Statement::SetConstraints { names, deferred });
        }
        let scoped = !self.at_assigned_name()
            && !self.at_any(&["session authorization", "session characteristics"]);
        let local = scoped && self.choice(&[("local", true), ("session", false)]) == Some(true);
        if self.at("transaction snapshot") {
            return Ok(self.unsupported("SET TRANSACTION SNAPSHOT"));
        }
        if !self.at_assigned_name()
            && let Some(session) = self.choice(&[
                ("transaction", false),
                ("session characteristics as transaction", true),
            ])
        {
            return Ok(Statement::Transaction(Transaction::SetModes {
                modes: self.transaction_modes()?,
                session,
            }));
        }
        Ok(Statement::Set(SetVariable {
            local,
            ..self.set_clause()?
        }))
    }

    /// Whether the word here is a setting's name, not a keyword.
    fn at_assigned_name(&self) -> bool {
        matches!(self.peek_at(1).syntax(), "=" | "to" | "." | "from")
    }

    /// What follows `SET`, here or in the definition of a function or role.
    pub(super) fn set_clause(&mut self) -> Result<SetVariable> {
        let phrase = if self.at_assigned_name() {
            None
        } else {
            self.choice(SETTING_PHRASES).or_else(|| {
                self.choice(&[
                    ("role", "role"),
                    ("schema", "search_path"),
                    ("names", "client_encoding"),
                ])
            })
        };
        let name = match phrase {
            Some(name) => name.to_owned(),
            None => self.setting_name()?,
        };
        let value = if self.eat("from current") {
            SetValue::Current
        } else {
            if phrase.is_none() {
                self.expect_any(&["=", "to"])?;
            }
            self.setting_value(&name)?
        };
        Ok(SetVariable {
            name,
            value,
            local: false,
            reset: false,
        })
    }

    fn setting_value(&mut self, name: &str) -> Result<SetValue> {
        if self.eat("default") || name == "timezone" && self.eat("local") {
            return Ok(SetValue::Default);
        }
        if name == "timezone" && self.eat("interval") {
            self.precision()?;
            let offset = self.string()?;
            self.interval_modifiers()?;
            return Ok(SetValue::Text(format!("INTERVAL '{offset}'")));
        }
        let items = self.list(|p| {
            if p.at_number() {
                return p.number();
            }
            let item = if p.at_any(&["on", "true", "false"]) {
                p.take()
            } else {
                p.word_or_string()?
            };
            Ok(if is_list_of_names(name) {
                quote_identifier(&item).into_owned()
            } else {
                item
            })
        })?;
        Ok(SetValue::Text(items.join(", ")))
    }

    fn setting_name(&mut self) -> Result<String> {
        match self.choice(SETTING_PHRASES) {
            Some(name) => Ok(name.to_owned()),
            None => Ok(self
                .separated(".", Self::name)?
                .join(".")
                .to_ascii_lowercase()),
        }
    }

    /// `RESET name`, or `None` for `RESET ALL`.
    pub(super) fn reset_clause(&mut self) -> Result<Option<SetVariable>> {
        self.expect("reset")?;
        let name = self.all_or(Self::setting_name)?;
        Ok(name.map(|name| SetVariable {
            name,
            value: SetValue::Default,
            local: false,
            reset: true,
        }))
    }

    pub(super) fn all_or<T>(&mut self, rule: fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        (!self.eat("all")).then(|| rule(self)).transpose()
    }

    pub(super) fn show(&mut self) -> Result<Statement> {
        self.expect("show")?;
        Ok(Statement::Show(
            self.all_or(Self::setting_name)?
                .unwrap_or_else(|| "all".into()),
        ))
    }

    pub(super) fn discard(&mut self) -> Result<Statement> {
        self.expect("discard")?;
        let what = self.expect_choice(&[
            ("all", "all"),
            ("plans", "plans"),
            ("sequences", "sequences"),
            ("temp", "temp"),
            ("temporary", "temp"),
        ])?;
        Ok(Statement::Discard(what.into()))
    }

    pub(super) fn do_block(&mut self) -> Result<Statement> {
        self.expect("do")?;
        let before = self.after("language", Self::word_or_string)?;
        let (body, position) = self.code_string()?;
        let language = self.after("language", Self::word_or_string)?.or(before);
        Ok(Statement::Do {
            language,
            body,
            position,
        })
    }

    pub(super) fn call_statement(&mut self) -> Result<Statement> {
        self.expect("call")?;
        let name = self.function_name()?;
        self.call_of(name).map(Statement::Call)
    }

    pub(super) fn prepare(&mut self) -> Result<Statement> {
        self.expect("prepare")?;
        let name = self.name()?;
        if name == "transaction" && self.at_string() {
            return Ok(self.unsupported("two-phase commit"));
        }
        let types = self.optional_tuple(Self::type_name)?;
        self.expect("as")?;
        Ok(Statement::Prepare {
            name,
            types,
            statement: Box::new(self.sourced(Self::preparable)?),
        })
    }

    pub(super) fn execute(&mut self) -> Result<Statement> {
        self.expect("execute")?;
        Ok(Statement::Execute {
            name: self.name()?,
            args: self.optional_tuple(Self::expr)?,
            into: None,
        })
    }

    pub(super) fn deallocate(&mut self) -> Result<Statement> {
        self.expect_any(&["deallocate prepare", "deallocate"])?;
        self.all_or(Self::name).map(Statement::Deallocate)
    }

    pub(super) fn declare_cursor(&mut self) -> Result<Statement> {
        self.expect("declare")?;
        let name = self.name()?;
        let mut scroll = None;
        while !self.eat("cursor") {
            let choices = [
                ("scroll", Some(true)),
                ("no scroll", Some(false)),
                ("binary", None),
                ("asensitive", None),
                ("insensitive", None),
            ];
            scroll = self.expect_choice(&choices)?.or(scroll);
        }
        let hold = self.choice(&[("with hold", true), ("without hold", false)]) == Some(true);
        self.expect("for")?;
        Ok(Statement::DeclareCursor {
            name,
            scroll,
            hold,
            query: Box::new(self.query()?),
        })
    }

    pub(super) fn fetch(&mut self) -> Result<Statement> {
        let discard = self.take() == "move";
        let direction = if self.peek_at(1).is(";") || self.index + 2 >= self.tokens.len() {
            FetchDirection::Forward(1)
        } else {
            self.fetch_direction(|count| count, Self::at_number, Self::integer)?
        };
        self.eat_any(&["from", "in"]);
        Ok(Statement::Fetch {
            cursor: self.name()?,
            direction,
            discard,
        })
    }

    /// SQL's counts are integers, and PL/pgSQL's are expressions.
    pub(super) fn fetch_direction<Count>(
        &mut self,
        fixed: impl Fn(i64) -> Count,
        at_count: fn(&Self) -> bool,
        count: fn(&mut Self) -> Result<Count>,
    ) -> Result<FetchDirection<Count>> {
        const WORDS: &[&str] = &[
            "next", "prior", "first", "last", "absolute", "relative", "forward", "backward",
        ];
        let word = if self.at_any(WORDS) {
            self.take()
        } else {
            String::new()
        };
        Ok(match word.as_str() {
            "next" => FetchDirection::Forward(fixed(1)),
            "prior" => FetchDirection::Backward(fixed(1)),
            "first" => FetchDirection::Absolute(fixed(1)),
            "last" => FetchDirection::Absolute(fixed(-1)),
            "absolute" => FetchDirection::Absolute(count(self)?),
            "relative" => FetchDirection::Relative(count(self)?),
            "backward" if self.eat("all") => FetchDirection::BackwardAll,
            _ if self.eat("all") => FetchDirection::ForwardAll,
            _ => {
                let rows = if at_count(self) {
                    count(self)?
                } else {
                    fixed(1)
                };
                if word == "backward" {
                    FetchDirection::Backward(rows)
                } else {
                    FetchDirection::Forward(rows)
                }
            }
        })
    }

    pub(super) fn close(&mut self) -> Result<Statement> {
        self.expect("close")?;
        self.all_or(Self::name).map(Statement::CloseCursor)
    }

    pub(super) fn notification(&mut self) -> Result<Statement> {
        Ok(match self.take().as_str() {
            "listen" => Statement::Listen(self.name()?),
            "unlisten" if self.eat("*") => Statement::Unlisten(None),
            "unlisten" => Statement::Unlisten(Some(self.name()?)),
            _ => Statement::Notify {
                channel: self.name()?,
                payload: self.after(",", Self::string)?,
            },
        })
    }

    pub(super) fn explain(&mut self) -> Result<Statement> {
        self.expect("explain")?;
        let mut options = if self.at("(") && !self.at_subquery() {
            self.spaced_options()?
        } else {
            Vec::new()
        };
        while let Some(name) = self.choice(&[
            ("analyze", "analyze"),
            ("analyse", "analyze"),
            ("verbose", "verbose"),
        ]) {
            options.push(NamedOption {
                name: name.into(),
                value: None,
            });
        }
        let statement = if self.at_any(&["create", "declare", "execute", "refresh"]) {
            self.statement()?
        } else {
            self.data_statement()?
        };
        Ok(Statement::Explain {
            options,
            statement: Box::new(statement),
        })
    }
}
