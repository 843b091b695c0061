//! Triggers, event triggers and rules.

use super::access::COMMANDS;
use crate::ast::{
    CreateEventTrigger, CreateRule, CreateTrigger, FiringMode, QualifiedName, Sourced, Statement,
    TriggerEvent, TriggerTiming,
};
use crate::error::Result;
use crate::parser::Parser;

impl Parser<'_> {
    pub(super) fn create_trigger(&mut self, or_replace: bool) -> Result<Statement> {
        let constraint = self.eat("constraint");
        self.expect("trigger")?;
        let mut trigger = CreateTrigger {
            or_replace,
            constraint,
            name: self.name()?,
            ..CreateTrigger::default()
        };
        let timings = [
            ("after", TriggerTiming::After),
            ("before", TriggerTiming::Before),
            ("instead of", TriggerTiming::InsteadOf),
        ];
        trigger.timing = self.expect_choice(if constraint { &timings[..1] } else { &timings })?;
        self.separated("or", |p| p.trigger_event(&mut trigger))?;
        self.expect("on")?;
        trigger.table = self.qualified_name()?;
        if constraint {
            trigger.from = self.after("from", Self::qualified_name)?;
            let attributes = self.constraint_attributes()?;
            trigger.deferrable = attributes.deferrable;
            trigger.initially_deferred = attributes.initially_deferred;
            self.expect("for each row")?;
            trigger.for_each_row = true;
        } else {
            self.after("referencing", |p| p.transition_tables(&mut trigger))?;
            if self.eat_any(&["for each", "for"]) {
                trigger.for_each_row =
                    self.expect_choice(&[("row", true), ("statement", false)])?;
            }
        }
        trigger.when = self.after("when", Self::condition)?;
        (trigger.function, trigger.args) = self.trigger_function()?;
        Ok(Statement::CreateTrigger(Box::new(trigger)))
    }

    fn trigger_event(&mut self, trigger: &mut CreateTrigger) -> Result<()> {
        let event = self.expect_choice(&[
            ("insert", TriggerEvent::Insert),
            ("update", TriggerEvent::Update),
            ("delete", TriggerEvent::Delete),
            ("truncate", TriggerEvent::Truncate),
        ])?;
        if event == TriggerEvent::Update {
            trigger.update_columns = self.list_after("of", Self::name)?;
        }
        if trigger.events.contains(&event) {
            return Err(self.error_near("duplicate trigger events specified"));
        }
        trigger.events.push(event);
        Ok(())
    }

    fn transition_tables(&mut self, trigger: &mut CreateTrigger) -> Result<()> {
        while let Some(new) = self.choice(&[("new table", true), ("old table", false)]) {
            self.eat("as");
            let (name, word) = match new {
                true => (&mut trigger.new_table, "NEW"),
                false => (&mut trigger.old_table, "OLD"),
            };
            if name.replace(self.name()?).is_some() {
                return Err(self
                    .error(format!("{word} TABLE cannot be specified multiple times"))
                    .with_code("42P17"));
            }
        }
        Ok(())
    }

    fn trigger_function(&mut self) -> Result<(QualifiedName, Vec<String>)> {
        self.expect_any(&["execute function", "execute procedure"])?;
        let name = self.function_name()?;
        let args = self.tuple_or_empty(|p| {
            p.take_if(p.peek().is_label() || p.at_string())
                .or_else(|_| p.number())
        })?;
        Ok((name, args))
    }

    /// `ENABLE [REPLICA | ALWAYS]` or `DISABLE`
    pub(super) fn firing_mode(&mut self) -> Result<FiringMode> {
        self.expect_choice(&[
            ("enable replica", FiringMode::Replica),
            ("enable always", FiringMode::Always),
            ("enable", FiringMode::Origin),
            ("disable", FiringMode::Disabled),
        ])
    }

    pub(super) fn create_event_trigger(&mut self) -> Result<Statement> {
        self.expect("event trigger")?;
        let name = self.name()?;
        self.expect("on")?;
        let event = self.label()?;
        let tags = self.after("when", |p| {
            p.expect("tag in")?;
            p.tuple(Self::string)
        })?;
        self.expect_any(&["execute function", "execute procedure"])?;
        let function = self.function_name()?;
        self.expect("( )")?;
        Ok(Statement::CreateEventTrigger(Box::new(
            CreateEventTrigger {
                name,
                event,
                tags: tags.unwrap_or_default(),
                function,
            },
        )))
    }

    pub(super) fn create_rule(&mut self, or_replace: bool) -> Result<Statement> {
        self.expect("rule")?;
        let name = self.name()?;
        self.expect("as on")?;
        let event = self.expect_choice(COMMANDS)?;
        self.expect("to")?;
        let table = self.qualified_name()?;
        let condition = self.after("where", |p| p.sourced(Self::expr))?;
        let instead =
            self.expect_choice(&[("do instead", true), ("do also", false), ("do", false)])?;
        let actions = self.rule_actions()?;
        Ok(Statement::CreateRule(Box::new(CreateRule {
            name,
            or_replace,
            table,
            event,
            condition,
            instead,
            actions,
        })))
    }

    fn rule_actions(&mut self) -> Result<Vec<Sourced<Statement>>> {
        let action = |p: &mut Self| {
            p.sourced(|p| {
                if p.at("notify") {
                    p.notification()
                } else {
                    p.preparable()
                }
            })
        };
        if self.eat("nothing") {
            return Ok(Vec::new());
        }
        if !self.at("(") {
            return Ok(vec![action(self)?]);
        }
        let actions = self.parenthesized(|p| {
            p.separated(";", |p| {
                (!p.at_any(&[";", ")"])).then(|| action(p)).transpose()
            })
        })?;
        Ok(actions.into_iter().flatten().collect())
    }
}
