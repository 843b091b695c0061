//! What the audit tries, a module for each kind of mistake. Every attempt is undone.

mod arguments;
mod attempts;
mod buckets;
mod effects;
mod functions;
mod headers;
mod intent;
mod leaks;
mod metadata;
mod promotion;
mod ranks;
mod reading;
mod second_factor;
mod states;
mod team_mates;
mod views;
mod writing;

use std::cell::RefCell;
use std::collections::BTreeMap;

use emulator_syntax::quote_identifier;

use crate::model::{Model, Rule, Table, TableId};
use crate::request::{Request, joined};
use crate::stage::{Actor, Stage, literal};
use crate::world::{Goal, Row, Side, World};
use crate::{Action, Finding, Kind, Report, Severity, Untried};
use reading::Reading;

struct Audit<'a> {
    world: &'a World<'a>,
    stage: &'a Stage<'a>,
    model: &'a Model,
    visitor: Actor,
    other: Actor,
    owner: Actor,
    /// Everyone who signs in is meant to see and change the same rows, as a firm's staff are.
    is_shared: bool,
    readings: RefCell<BTreeMap<TableId, Reading>>,
    report: RefCell<Report>,
}

pub fn run<'a>(world: &'a World<'a>) -> Report {
    let mut audit = Audit {
        world,
        stage: world.stage,
        model: world.model,
        visitor: Actor::visitor(),
        other: world.actor(Side::Other),
        owner: world.actor(Side::Owner),
        is_shared: false,
        readings: RefCell::default(),
        report: RefCell::default(),
    };
    audit.is_shared = audit.looks_shared();
    audit
        .tables()
        .for_each(|(table, row)| audit.try_reading(table, &row));
    audit.try_promotions();
    audit.try_metadata();
    audit.try_headers();
    for table in world.order.iter().filter(|it| it.is_exposed) {
        audit.try_writing(table);
    }
    audit.try_buckets();
    for table in world.order.iter().filter(|it| audit.model.is_trusted(it)) {
        audit.try_as_team_mate(table);
        audit.try_rank_abroad(table);
    }
    for actor in audit.strangers() {
        let outsider = audit.outsider(actor);
        audit.try_views(&outsider);
        audit.try_functions(&outsider);
    }
    audit.try_without_second_factor();
    audit.report.into_inner()
}

impl<'a> Audit<'a> {
    /// The exposed tables that have a row of the owner's, parents first.
    fn tables(&self) -> impl Iterator<Item = (&'a Table, Row)> {
        let exposed = self.world.order.iter().filter(|it| it.is_exposed);
        exposed.filter_map(|it| Some((*it, self.world.row(Side::Owner, it.id)?)))
    }

    fn strangers(&self) -> [&Actor; 2] {
        [&self.visitor, &self.other]
    }

    /// A finding about a request that succeeded. It is no hole until it is given a fix.
    fn finding(&self, kind: Kind, actor: &Actor, request: &Request, message: String) -> Finding {
        let (object, action) = (request.object(&self.stage.catalog), request.action());
        Finding {
            id: String::new(),
            kind,
            severity: Severity::Public,
            object,
            role: actor.role,
            user: (!actor.is_visitor()).then(|| actor.email.clone()),
            action,
            message,
            call: self.stage.given() + &request.javascript(self.stage, actor),
            policy: None,
            file: None,
            line: None,
            fix: None,
            accepted: false,
        }
        .rekind(kind)
    }

    /// Adds a finding about a table, at the policy that let it happen.
    fn add(&self, mut finding: Finding, table: Option<&Table>, rule: Option<&Rule>) {
        if finding.file.is_none() {
            let origin = rule.and_then(|it| it.policy.origin.as_ref());
            finding = finding.at(origin.or(table.and_then(|it| it.relation.origin.as_ref())));
        }
        finding.policy = rule.map(|it| it.policy.name.clone());
        self.report.borrow_mut().findings.push(finding);
    }

    fn has_hole(&self, object: &str, is_meant: impl Fn(&Finding) -> bool) -> bool {
        let report = self.report.borrow();
        let mut holes = report
            .findings
            .iter()
            .filter(|it| it.severity == Severity::Hole);
        holes.any(|it| it.object == object && is_meant(it))
    }

    fn untried(&self, object: &str, reason: String) {
        let untried = &mut self.report.borrow_mut().untried;
        if !untried.iter().any(|it| it.object == object) {
            untried.push(Untried {
                object: object.to_owned(),
                reason,
            });
        }
    }

    /// The policy that let the actor at a row, or would let them at a new one.
    fn admitting(
        &self,
        table: &'a Table,
        row: Option<&Row>,
        actor: &Actor,
        action: Action,
    ) -> Option<&'a Rule> {
        let rules = table.rules.iter().filter(|_| table.relation.row_security);
        let mut rules: Vec<_> = rules
            .filter(|it| it.may_admit(self.stage, actor, action))
            .collect();
        rules.sort_by_key(|it| it.source.asks_who());
        let admits = |rule: &&Rule| row.is_some_and(|row| self.admits(table, row, actor, rule));
        let proven = (rules.len() > 1).then(|| rules.iter().copied().find(admits));
        proven.flatten().or(rules.first().copied())
    }

    /// Whether one policy's `using` holds for a row.
    fn admits(&self, table: &Table, row: &Row, actor: &Actor, rule: &Rule) -> bool {
        let columns = table.relation.live_columns();
        let cells = columns
            .filter(|it| rule.source.names(&it.1.name))
            .map(|(at, column)| {
                let (ty, name) = (
                    self.stage.type_name(column.ty),
                    quote_identifier(&column.name),
                );
                format!("{}::{ty} as {name}", literal(&row[at]))
            });
        let (cells, name) = (joined(cells, ", "), quote_identifier(table.name()));
        let sql = format!("select from (select {cells}) {name} where {}", rule.using);
        let schema = self.stage.catalog.schema_name(table.relation.schema);
        self.stage
            .attempt(actor, schema, &sql)
            .is_ok_and(|it| it.count > 0)
    }

    /// Adds a hole at the policy that opened a goal, which is open now. `who` begins the message.
    fn add_opened(&self, kind: Kind, who: &str, actor: &Actor, goal: &Goal<'a>, fix: &str) {
        let action = goal.request.action();
        let message = format!("{who} could {} {}.", verb(action), thing(goal));
        let finding = self.finding(kind, actor, &goal.request, message);
        let rule = goal.table.and_then(|table| {
            let row = self.world.row(Side::Owner, table.id);
            self.admitting(table, row.as_ref(), actor, action)
        });
        if !self.has_hole(&finding.object, |it| it.action == action || it.kind == kind) {
            self.add(finding.mended_by(fix), goal.table, rule);
        }
    }

    /// Adds to a finding the goal that it opened.
    fn leading_to(&self, mut finding: Finding, actor: &Actor, goal: &Goal) -> Finding {
        let thing = thing(goal);
        let object = goal.request.object(&self.stage.catalog);
        let verb = verb(goal.request.action());
        finding.message += &format!(", and could then {verb} {thing} in {object}.");
        finding.call += &format!("\n{}", goal.request.javascript(self.stage, actor));
        finding
    }
}

fn thing(goal: &Goal) -> &'static str {
    goal.table.map_or("the owner's file", row_of)
}

fn row_of(table: &Table) -> &'static str {
    if table.is_owned {
        "the owner's row"
    } else {
        "a row"
    }
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Select => "read",
        Action::Insert => "add",
        Action::Update => "change",
        Action::Delete => "delete",
        Action::Execute => "call",
    }
}
