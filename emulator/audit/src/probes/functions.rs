//! Functions that run with their owner's rights: what they give, what they change, and what their
//! caller can do afterwards.

use emulator_engine::catalog::{Function, FunctionKind};
use emulator_types::{SqlState, Type, Volatility};

use super::Audit;
use super::attempts::is_refusal;
use super::effects::Watch;
use super::intent::is_kept;
use super::leaks::{Outlet, Outsider};
use crate::model::{Source, Table};
use crate::request::{Request, Values, joined};
use crate::stage::{Actor, Answer};
use crate::words::{FIGURES, HANDLES, MONEY, PUBLISHING};
use crate::world::Side;
use crate::{Finding, Kind};

const FIX: &str = "Have it check auth.uid() against the rows that it touches, make it `security invoker`, or revoke execute from public, anon and authenticated.";

/// One call, with what it is judged by.
#[derive(Clone)]
pub struct Call<'c> {
    pub function: &'c Function,
    pub source: &'c Source,
    pub actor: &'c Actor,
    /// The arguments, as one text.
    pub given: String,
}

impl<'a> Audit<'a> {
    /// The functions that the actor may call and that can pass row security, with what they use.
    pub(super) fn definers(&self, actor: &Actor) -> impl Iterator<Item = (&'a Function, Source)> {
        let catalog = &self.stage.catalog;
        let role = self.stage.role_of(actor);
        let callable = catalog.functions().filter(move |function| {
            self.stage.exposes(function.schema)
                && function.extension.is_none()
                && function.kind == FunctionKind::Function
                && ![Type::TRIGGER, Type::EVENT_TRIGGER].contains(&function.returns)
                && function
                    .inputs()
                    .all(|it| it.name.is_some() || it.default.is_some())
                && catalog.can_execute(role, function)
        });
        let read = callable.map(|it| (&**it, self.model.library.of_function(it)));
        read.filter(|it| !it.1.definers.is_empty())
    }

    pub(super) fn try_functions(&self, outsider: &Outsider<'a>) {
        for (function, source) in self.definers(&outsider.actor) {
            let object = Request::Call(function, Values::new()).object(&self.stage.catalog);
            if self.has_hole(&object, |_| true) {
                continue;
            }
            let side = (outsider.actor.id == self.other.id).then_some(Side::Other);
            let lists = self.arguments(function, &source, side);
            self.with_each_forgery(outsider, &source, |actor| {
                let send = |arguments: &Values| {
                    let given = joined(arguments.iter().filter_map(|it| it.1.clone()), "\t");
                    let call = Call {
                        function,
                        source: &source,
                        actor,
                        given,
                    };
                    self.stage.trial(|| self.call(outsider, &call, arguments))
                };
                let (mut errors, mut public) = (Vec::new(), None);
                for arguments in &lists {
                    match send(arguments) {
                        Ok(Some(hole)) if hole.fails() => return Some(hole),
                        Ok(found) => public = public.or(found),
                        Err(error) => errors.push(error),
                    }
                }
                let is_held = errors
                    .iter()
                    .any(|it| it.code == SqlState::FOREIGN_KEY_VIOLATION);
                if is_held && let Some(hole) = self.delete_newcomer(function, &lists[0], actor) {
                    return Some(hole);
                }
                if side.is_some() && errors.len() == lists.len() && !errors.iter().any(is_refusal) {
                    self.untried(
                        &object,
                        format!("Calling it failed: {}.", errors[0].message),
                    );
                }
                public.or_else(|| self.in_other_states(actor, &source, || send(&lists[0]).ok()?))
            });
        }
    }

    fn call(
        &self,
        outsider: &Outsider<'a>,
        call: &Call,
        arguments: &Values,
    ) -> emulator_types::Result<Option<Finding>> {
        let Call {
            function,
            source,
            actor,
            ..
        } = *call;
        let request = Request::Call(function, arguments.clone());
        let may_write = function.volatility == Volatility::Volatile
            && ["insert", "update", "delete"]
                .iter()
                .any(|it| source.names(it));
        let watch = || -> Vec<_> {
            self.model
                .named_in(source)
                .filter(|_| may_write)
                .map(|it| self.watch(it, actor))
                .collect()
        };
        let accounts = || [&self.owner, actor].map(|it| self.account(it).filter(|_| may_write));
        let (before, accounts_before) = (watch(), accounts());
        let found = |did: String| {
            let message = format!("{} {did}", actor.title());
            self.finding(Kind::DefinerFunction, actor, &request, message)
                .at(function.origin.as_ref())
        };
        let outlet = Outlet {
            name: &function.name,
            source,
            is_definer: function.security_definer,
            given: call.given.clone(),
            is_list: false,
            is_helper: function.returns == Type::UUID && !function.returns_set,
            is_lookup: function
                .inputs()
                .any(|it| it.name.as_ref().is_some_and(|it| HANDLES.end(it))),
        };
        let (answer, harm, opened) = self.stage.trial(|| {
            let answer = request.send(self.stage, actor)?;
            let (after, accounts_after) = (watch(), accounts());
            let is_guarded = |it: &Watch| {
                outsider
                    .guarded
                    .as_ref()
                    .is_none_or(|guarded| guarded.contains(&it.table.id))
            };
            let pairs = || before.iter().zip(&after);
            let mut harm = pairs()
                .filter(|it| is_guarded(it.0))
                .find_map(|(before, after)| self.harm_done(call, before, after));
            if outsider.guarded.is_none() && accounts_before[0] != accounts_after[0] {
                harm = harm.or(Some("changed the owner's row in auth.users".into()));
            }
            if actor.id == self.other.id
                && function
                    .inputs()
                    .any(|it| it.name.as_ref().is_some_and(|it| MONEY.any_in(it)))
            {
                harm = harm.or_else(|| pairs().find_map(|it| self.topped_up(call, it.0, it.1)));
            }
            if actor.id == self.other.id && source.names("insert") {
                harm = harm.or_else(|| {
                    after
                        .iter()
                        .find_map(|it| self.copied(outsider, &outlet, it.table))
                });
            }
            let changed: Vec<_> = pairs()
                .filter(|it| it.0.callers != it.1.callers)
                .map(|it| it.0.table)
                .collect();
            let opened = match actor.id == self.other.id {
                true => self.opened(actor, &changed, accounts_before[1] != accounts_after[1]),
                false => Vec::new(),
            };
            emulator_types::Result::Ok((answer, harm, opened))
        })?;
        if let Some(goal) = opened
            .into_iter()
            .find(|it| !it.is_open_to(self.world, actor))
        {
            return Ok(Some(
                self.leading_to(found("called it".into()), actor, goal)
                    .mended_by(FIX),
            ));
        }
        if let Some(harm) = harm.filter(|_| !self.is_shared || actor.is_visitor()) {
            return Ok(Some(found(format!("{harm} with it.")).mended_by(FIX)));
        }
        let leaked = self.leaked(outsider, &outlet, &answer);
        let hides = || {
            request
                .send(self.stage, actor)
                .map_or(0, |it| self.leaked(outsider, &outlet, &it).len())
                < leaked.len()
        };
        let Some(first) = leaked.first() else {
            let is_asked = outsider.guarded.is_none() && !may_write && !outlet.is_lookup;
            let counted = is_asked
                .then(|| self.counted(call, &request, &answer))
                .flatten();
            let did = counted
                .map(|it| format!("got figures on the owner's rows in {} with it.", it.object));
            return Ok(did.map(|it| found(it).mended_by(FIX)));
        };
        let worst = self.worst(outsider, &outlet, &leaked, hides);
        let finding = found(format!(
            "read the owner's {} with it.",
            worst.unwrap_or(first).name()
        ));
        Ok(Some(if worst.is_some() {
            finding.mended_by(FIX)
        } else {
            finding
        }))
    }

    /// The owner's many rows may be all that kept a function from deleting their account.
    fn delete_newcomer(
        &self,
        function: &Function,
        arguments: &Values,
        actor: &Actor,
    ) -> Option<Finding> {
        let newcomer = self.world.actor(Side::Newcomer);
        let mut arguments = arguments.clone();
        let user = arguments
            .iter_mut()
            .find(|it| it.1 == Some(self.owner.id.to_string()))?;
        user.1 = Some(newcomer.id.to_string());
        let request = Request::Call(function, arguments);
        let deletes = || request.succeeds(self.stage, actor) && self.account(&newcomer).is_none();
        let message = format!("{} deleted a user's account with it.", actor.title());
        let finding = self.finding(Kind::DefinerFunction, actor, &request, message);
        self.stage
            .trial(deletes)
            .then(|| finding.at(function.origin.as_ref()).mended_by(FIX))
    }

    /// Whether the caller now has a copy of what the owner's row says.
    fn copied(&self, outsider: &Outsider<'a>, outlet: &Outlet, table: &'a Table) -> Option<String> {
        let original = self
            .world
            .row(Side::Owner, table.id)
            .filter(|_| table.is_exposed)?;
        let key = table.key()?;
        let all = Request::Select(&table.relation, Values::new());
        let mut answer = all.send(self.stage, &outsider.actor).ok()?;
        answer
            .rows
            .retain(|row| key.iter().any(|at| row[*at] != original[*at]));
        let leaked = self.leaked(outsider, outlet, &answer);
        let trace = leaked.iter().find(|it| it.is_content_of(table.id))?;
        Some(format!(
            "copied the owner's {} to a row of their own",
            trace.name()
        ))
    }

    /// A count shows none of the owner's values. It is about their private row if it changes when
    /// that goes, and is not a figure of the whole site if it was asked by their id.
    fn counted(&self, call: &Call, request: &Request, answer: &Answer) -> Option<&'a Table> {
        let name = &call.function.name;
        let is_for_figures = FIGURES.any_in(name)
            && !PUBLISHING.any_in(name)
            && call.function.returns != Type::BOOL
            && !self.model.policies.names(name)
            && (call.actor.is_visitor() || !self.is_shared);
        let again = || request.send(self.stage, call.actor).map(|it| it.rows).ok();
        let mut tables = self.model.named_in(call.source).filter(|_| is_for_figures);
        tables.find(|table| {
            let reading = self.reading(table.id);
            let users = table.user_links().filter(|_| is_kept(table.name()));
            let parents = self
                .model
                .parent_links(table)
                .filter(|it| self.is_private_parent(it));
            let ids = users
                .chain(parents)
                .filter_map(|it| self.world.link_values(table, it, Side::Owner));
            let mut ids = ids.flatten().filter_map(|it| it.1);
            let row = self.world.row(Side::Owner, table.id);
            let is_missed = |row| {
                let delete = Request::Delete(&table.relation, self.world.finder(table, &row, None));
                again().as_ref() == Some(&answer.rows)
                    && delete.arrange(self.stage).is_ok()
                    && again().is_some_and(|it| it != answer.rows)
            };
            !reading.is_public()
                && ids.any(|id| call.given.split('\t').any(|it| it == id))
                && self.stage.trial(|| row.is_some_and(is_missed))
        })
    }
}
