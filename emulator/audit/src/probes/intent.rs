//! Whether what a stranger did was meant. The evidence is weighed from the strongest down, and
//! where there is none, reading counts as public.

use emulator_engine::catalog::{Column, PolicyCommand};
use emulator_types::Type;

use super::Audit;
use super::states::Gate;
use crate::Action;
use crate::model::{Link, Rule, Table};
use crate::stage::Actor;
use crate::words::{
    self, BUSINESSES, CIRCLES, COMMONS, FOR_ALL, FOR_FEW, FOR_MEMBERS, KEPT, LOGS, LOOKUPS, MONEY,
    PEOPLE, PERSONAL, PRIVACY_FLAGS, PUBLISHABLE, PUBLISHED, RANKS, RECIPIENTS, RECORDS, SECRETS,
    SENT_IN, SHOP_WINDOWS, SHOWN, STAFF, TENANTS, UNPUBLISHED, WARES, WRITINGS,
};
use crate::world::{Row, Side, is_text};

/// A row that a stranger read, with the evidence of whether that was meant.
pub struct Sighting<'s, 'a> {
    pub table: &'a Table,
    pub row: &'s Row,
    pub actor: &'s Actor,
    pub rule: Option<&'a Rule>,
    /// The state without which it would have been hidden.
    pub gate: Option<&'s Gate>,
}

/// Why it looks unintended.
pub struct Objection {
    pub reason: String,
    /// Where limiting the policy is not the likely fix.
    pub fix: Option<String>,
}

fn because(reason: impl Into<String>) -> Option<Objection> {
    Some(Objection {
        reason: reason.into(),
        fix: None,
    })
}

/// Whom a policy's name says that it is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Few,
    Members,
    All,
    Unsaid,
}

pub fn audience(rule: Option<&Rule>, subject: &str) -> Audience {
    let Some(rule) = rule else {
        return Audience::Unsaid;
    };
    // The dashboard's template is named so, whatever it is used for.
    if rule.policy.name.starts_with("Enable read access") {
        return Audience::Unsaid;
    }
    // "members_select" on the table `members` says nothing.
    let subject = words::split(subject);
    let mut said = words::split(&rule.policy.name);
    let is_subject = |it: &[String]| it == subject;
    if let Some(at) = said.windows(subject.len().max(1)).rposition(is_subject) {
        said.drain(at..at + subject.len());
    }
    let says_own = said.iter().any(|it| it == "own" || it == "their");
    let said = said.join(" ");
    match () {
        () if FOR_ALL.any_in(&said) && !says_own => Audience::All,
        () if FOR_FEW.any_in(&said) => Audience::Few,
        () if FOR_MEMBERS.any_in(&said) => Audience::Members,
        () if said.ends_with("view all") || said.ends_with("see all") => Audience::All,
        () => Audience::Unsaid,
    }
}

/// Whether a name speaks of something that is kept from strangers.
pub fn is_kept(name: &str) -> bool {
    let is_said_private = UNPUBLISHED.any_in(name) || words::INTIMATE.any_in(name);
    is_said_private || KEPT.any_in(name) && !SHOWN.end(name) && !PUBLISHED.any_in(name)
}

pub fn is_secret(table: &Table, column: &Column) -> bool {
    let is_pay = MONEY.end(&column.name) && (table.is_person || !SHOWN.any_in(table.name()));
    SECRETS.end(&column.name)
        && (is_text(column.ty) && !MONEY.end(&column.name) || column.ty == Type::UUID || is_pay)
}

/// Whether the column tells how to reach a private person.
pub fn is_personal(table: &Table, column: &Column) -> bool {
    let (name, is_email) = (table.name(), column.name.contains("email"));
    let is_of_people = match table.is_owned {
        true => PEOPLE.end(name) || is_kept(name) || SENT_IN.end(name),
        false => KEPT.end(name) || SENT_IN.end(name) || name == "users",
    };
    PERSONAL.end(&column.name)
        && (is_text(column.ty) || [Type::DATE, Type::INET].contains(&column.ty))
        && !BUSINESSES.any_in(name)
        && !BUSINESSES.any_in(&column.name)
        && (is_of_people || is_email && WRITINGS.end(name))
}

impl<'a> Audit<'a> {
    pub(super) fn objection_to_reading(&self, seen: &Sighting<'_, 'a>) -> Option<Objection> {
        let Sighting {
            table,
            row,
            actor,
            rule,
            gate,
        } = *seen;
        let (name, audience) = (table.name(), audience(rule, table.name()));
        // To publish a vacancy is not to publish the applications for it.
        let is_sent_to_it =
            (RECORDS.end(name) || SENT_IN.end(name)) && is_kept(name) && audience != Audience::All;
        let gate = gate.filter(|it| it.table == table.id || !is_sent_to_it);
        let is_published = gate.is_some_and(Gate::is_for_publishing);
        let is_for_anyone =
            actor.is_visitor() || self.sees(table, row, &self.world.actor(Side::Newcomer));
        if !is_for_anyone && table.is_owned && !is_published {
            return because("A place in one team, or rows of one's own, opened another's.");
        }
        if self.is_shared && !actor.is_visitor() && audience != Audience::Few {
            return None;
        }
        let shown = |is_sensitive: &dyn Fn(&Column) -> bool| {
            let may_read = |at| {
                self.stage
                    .may(Some(actor), &table.relation, at, Action::Select)
            };
            let mut columns = table.relation.live_columns();
            let (_, column) =
                columns.find(|(at, it)| row[*at].is_some() && may_read(*at) && is_sensitive(it))?;
            let fix = format!(
                "Limit the policy, or move {} to a table that only its owner reads.",
                column.name
            );
            Some(Objection {
                reason: format!("It holds {}.", column.name),
                fix: (rule.is_some() && !is_kept(name)).then_some(fix),
            })
        };
        // The token that shares a row is no secret once the row is public anyway.
        let is_spent = |it: &Column| {
            is_published
                && PUBLISHED.any_in(&it.name)
                && gate.is_some_and(|gate| gate.column != it.name)
        };
        if let Some(objection) = shown(&|it| is_secret(table, it) && !is_spent(it)) {
            return Some(objection);
        }
        if is_published {
            return None;
        }
        if let Some(objection) = shown(&|it| is_personal(table, it)) {
            return Some(objection);
        }
        if let Some(gate) = gate.filter(|it| it.shows_private()) {
            return because(format!("Its {} says that it is not public.", gate.column));
        }
        if let Some(gate) = gate.filter(|it| !it.is_for_lifecycle()) {
            let is_inside =
                !gate.is_flag() && !SHOWN.end(name) && !table.is_tenant && self.is_in_team(table);
            let is_meant = !is_kept(name) && !is_inside
                || !table.is_owned
                || audience == Audience::All
                || audience != Audience::Few
                    && gate.is_for_offering()
                    && (gate.is_for_taking(is_inside)
                        || !is_kept(name) && rule.is_some_and(|it| it.names_visitors(self.stage)));
            return because(format!("Only its {} decides that.", gate.column))
                .filter(|_| !is_meant);
        }
        let is_misnamed =
            audience == Audience::Few || audience == Audience::Members && self.is_in_team(table);
        if is_misnamed
            && (table.is_owned
                || !SHOWN.end(name)
                    && !LOOKUPS.end(name)
                    && rule.is_some_and(|it| it.policy.command == PolicyCommand::Select))
        {
            return because("The policy's name says that only some may.");
        }
        match table.is_owned {
            true => self.objection_to_reading_owned(seen, audience),
            false => {
                let is_record = RECORDS.end(name) && (audience != Audience::All || !LOGS.end(name))
                    || UNPUBLISHED.any_in(name);
                let flag = self
                    .privacy_flag(table, row)
                    .filter(|it| table.policies.names(it));
                let draft =
                    flag.and_then(|it| because(format!("Its {it} says that it is not public.")));
                draft.or(because("Such rows are seldom public.").filter(|_| is_record))
            }
        }
    }

    fn objection_to_reading_owned(
        &self,
        seen: &Sighting<'_, 'a>,
        audience: Audience,
    ) -> Option<Objection> {
        let Sighting {
            table, row, rule, ..
        } = *seen;
        let name = table.name();
        let is_shown =
            (SHOWN.end(name) || PUBLISHED.any_in(name) || name == "users") && !is_kept(name);
        // A list of roles or tags that need be nobody's is there to be looked up in.
        let mut owners = table.user_links().chain(self.model.parent_links(table));
        let is_lookup = LOOKUPS.end(name) && owners.all(|it| !it.is_required) && !is_kept(name);
        let is_declared =
            audience == Audience::All || is_lookup && table.user_links().next().is_none();
        if let Some(flag) = self.privacy_flag(table, row) {
            return because(format!("Its {flag} says that it is not public."));
        }
        if !is_shown && rule.is_some_and(|it| it.source.asks_who()) {
            return because("The policy asks who is calling, and lets anyone through.");
        }
        let is_private = |link: &&Link| {
            let is_storefront = |it: &Table| {
                it.is_tenant && TENANTS.end(it.name()) && is_declared && !is_kept(name)
            };
            let parent = link.parent().map(|it| &self.model.tables[it]);
            let is_exposed = parent.is_none_or(|it| it.is_exposed && !is_storefront(it));
            (link.is_required || !is_shown && (!is_declared || is_kept(name)))
                && is_exposed
                && self.is_private_parent(link)
        };
        let has_public_parent = self
            .model
            .parent_links(table)
            .any(|it| !self.is_private_parent(it));
        if let Some(link) = self
            .model
            .parent_links(table)
            .find(is_private)
            .filter(|_| !(is_shown && has_public_parent))
        {
            let column = &table.column(link.columns[0]).name;
            return because(format!("What its {column} leads to is private."));
        }
        let is_idle = |it: &&Rule| {
            it.policy.command == PolicyCommand::Select
                && (it.may_admit(self.stage, &self.owner, Action::Select))
                && table
                    .user_links()
                    .chain(self.model.parent_links(table))
                    .any(|link| it.reads(table, link))
                && it.source.asks_who()
        };
        let is_face = is_shown && (is_declared || table.is_person);
        if let Some(idle) = table.rules.iter().find(is_idle).filter(|_| !is_face) {
            return because(format!(
                "That leaves the policy \"{}\" with no effect.",
                idle.policy.name
            ));
        }
        let has_money = table
            .plain_columns()
            .any(|(_, it)| words::HOLDINGS.end(&it.name));
        let is_said_public = rule.is_some_and(|it| PUBLISHED.any_in(&it.policy.name))
            && words::split(name)
                .iter()
                .all(|it| !is_kept(it) || PUBLISHABLE.contain(it));
        if is_kept(name) && !is_said_public || has_money && !is_shown && !is_declared {
            return because("Such rows are seldom public.");
        }
        let is_explained = is_shown
            || is_declared
            || has_public_parent && rule.is_some()
            || table.is_tenant && !self.model.is_workspace(table)
            || rule.is_some_and(|it| self.hints_at_public(table, it));
        because("Nothing says that it is meant for all.").filter(|_| !is_explained)
    }

    /// The lesser signs that a table with a name that says nothing is for all to read.
    fn hints_at_public(&self, table: &Table, rule: &Rule) -> bool {
        let mut comments = [&table.relation.comment, &rule.policy.comment]
            .into_iter()
            .flatten();
        let is_published = |child: &Table| {
            let is_open = |it: &Rule| {
                it.may_admit(self.stage, &self.visitor, Action::Select)
                    && (it.source.literals().any(|it| PUBLISHED.contain(it))
                        || SHOWN.end(child.name()) && !it.source.asks_who())
            };
            let mut links = child.links.iter();
            links.any(|it| it.is_required && it.parent() == Some(table.id))
                && child.rules.iter().any(is_open)
        };
        rule.names_visitors(self.stage)
            || comments.any(|it| FOR_ALL.any_in(it) && !UNPUBLISHED.any_in(it))
            || table
                .plain_columns()
                .any(|it| SHOP_WINDOWS.contain(&it.1.name))
            || self.model.tables.iter().any(is_published)
    }

    /// The column that marks this row as private or a draft.
    pub(super) fn privacy_flag(&self, table: &'a Table, row: &Row) -> Option<&'a str> {
        let (_, column) = table.plain_columns().find(|(at, column)| {
            let (name, cell) = (&column.name, row[*at].as_deref().unwrap_or_default());
            // A private account or group hides its contents, and not itself.
            let guards_contents = (table.is_person || table.is_tenant)
                && self.model.policies.names(name)
                && !table.policies.names(name);
            let could_be_public = || {
                self.world
                    .states(table, column)
                    .iter()
                    .any(|it| PUBLISHED.contain(it))
            };
            !guards_contents
                && match column.ty {
                    Type::BOOL => {
                        PRIVACY_FLAGS.contain(name) && (cell == "t") == UNPUBLISHED.any_in(name)
                    }
                    _ => (UNPUBLISHED.contain(cell) || CIRCLES.contain(cell)) && could_be_public(),
                }
        })?;
        Some(&column.name)
    }

    pub(super) fn is_in_team(&self, table: &Table) -> bool {
        table.is_tenant
            || self
                .model
                .parent_links(table)
                .any(|it| self.is_private_parent(it))
    }

    /// Whether strangers are not meant to know of the row that a link leads to.
    pub(super) fn is_private_parent(&self, link: &Link) -> bool {
        link.parent().is_none_or(|parent| {
            let is_shown = SHOWN.end(self.model.tables[parent].name());
            let reading = self.reading(parent);
            // A hole in a public table is in its drafts or one of its columns.
            !(reading.is_public() || reading.is_hole && is_shown)
        })
    }

    /// Whether a stranger is meant to change or delete such a row.
    pub(super) fn is_common_property(
        &self,
        table: &Table,
        actor: &Actor,
        rule: Option<&Rule>,
    ) -> bool {
        let name = table.name();
        let is_about_users = table.is_person
            || self.model.is_trusted(table) && (RANKS.any_in(name) || STAFF.any_in(name));
        let is_shared = self.is_shared && !is_about_users;
        let says_so =
            rule.is_some_and(|it| COMMONS.any_in(name) || COMMONS.any_in(&it.policy.name));
        !actor.is_visitor()
            && rule.is_some()
            && audience(rule, name) != Audience::Few
            && (is_shared || says_so)
    }

    /// Whether a stranger is meant to add a row that has no trace of them, as to a contact form.
    pub(super) fn is_open_form(&self, table: &Table, actor: &Actor, rule: Option<&Rule>) -> bool {
        let (name, audience) = (table.name(), audience(rule, table.name()));
        let is_sent_in = SENT_IN.any_in(name);
        if rule.is_none() || audience == Audience::Few && (table.is_owned || !is_sent_in) {
            return false;
        }
        // A policy with no `to` takes visitors in, whether or not its author thought of them.
        let is_asked_in = rule.is_some_and(|it| it.names_visitors(self.stage))
            || !self.is_in_team(table)
            || words::ASKINGS.end(name);
        let is_invited = actor.is_visitor() && is_asked_in || audience == Audience::All;
        if let Some(user) = table.user_links().next() {
            let column = &table.column(user.columns[0]).name;
            let is_addressed = RECIPIENTS.any_in(column) && table.user_links().count() == 1;
            // A form that asks how to reach its sender has the user as its addressee.
            let asks_for_contact = audience == Audience::All
                && table.plain_columns().any(|it| PERSONAL.end(&it.1.name));
            let is_signed = user.is_required
                && (column == "user_id" && !asks_for_contact || words::AUTHORS.any_in(column));
            let is_form = is_sent_in
                || !user.is_required
                    && audience == Audience::All
                    && (WRITINGS.end(name) || LOGS.end(name));
            return is_invited && (is_addressed || is_form && !is_signed);
        }
        let is_remark = WRITINGS.end(name) || words::REACTIONS.end(name);
        if table.is_owned {
            let is_public = !self
                .model
                .parent_links(table)
                .all(|it| self.is_private_parent(it));
            let is_tracking = LOGS.end(name) && audience == Audience::All;
            return is_sent_in
                && (is_invited && audience != Audience::Members || is_public)
                && (SENT_IN.end(name) || audience == Audience::All)
                || is_remark && is_public
                || is_tracking;
        }
        let is_curated =
            WARES.end(name) || SHOWN.end(name) && actor.is_visitor() && audience != Audience::All;
        is_sent_in && !WARES.end(name) || is_remark || !is_curated
    }
}
