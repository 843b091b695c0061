//! Views and materialized views, which skip row security unless they are `security_invoker`.

use emulator_engine::catalog::{Privileges, Relation, RelationKind};

use super::Audit;
use super::attempts::is_refusal;
use super::leaks::{Outlet, Outsider};
use super::states::Now;
use crate::model::Source;
use crate::request::{Request, Values};
use crate::stage::Actor;
use crate::world::{MARK, Side};
use crate::{Action, Finding, Kind};

/// How many other states a view or function is tried in.
const MOST_STATES: usize = 12;

impl<'a> Audit<'a> {
    pub(super) fn try_views(&self, outsider: &Outsider<'a>) {
        let catalog = &self.stage.catalog;
        let role = self.stage.role_of(&outsider.actor);
        let is_exposed = |it: &Relation| self.stage.exposes(it.schema) && it.extension.is_none();
        for view in catalog
            .relations()
            .filter(|it| it.query.is_some() && is_exposed(it))
        {
            let source = self
                .model
                .library
                .source(&emulator_syntax::quote_identifier(&view.name));
            let object = format!("{}.{}", catalog.schema_name(view.schema), view.name);
            if source.definers.is_empty()
                || self.has_hole(&object, |it| it.action == Action::Select)
            {
                continue;
            }
            let outlet = Outlet {
                name: &view.name,
                source: &source,
                is_definer: !view.security_invoker(),
                given: String::new(),
                is_lookup: false,
                is_list: true,
                is_helper: false,
            };
            if catalog.has_any_column_privilege(role, view, Privileges::SELECT) {
                self.with_each_forgery(outsider, &source, |actor| {
                    let read = || self.read_view(outsider, actor, view, &outlet);
                    self.stage
                        .trial(read)
                        .or_else(|| self.in_other_states(actor, &source, read))
                });
            }
            if outlet.is_definer && view.kind == RelationKind::View {
                self.write_view(outsider, view);
            }
        }
    }

    fn read_view(
        &self,
        outsider: &Outsider<'a>,
        actor: &Actor,
        view: &Relation,
        outlet: &Outlet,
    ) -> Option<Finding> {
        let catalog = &self.stage.catalog;
        let request = Request::Select(view, Values::new());
        let is_stored = |it: &&std::sync::Arc<Relation>| {
            it.kind == RelationKind::MaterializedView && outlet.source.names(&it.name)
        };
        let read = || {
            for stored in catalog.relations().filter(is_stored) {
                let name = catalog.qualified(stored.schema, &stored.name);
                let refresh = format!("refresh materialized view {name}");
                self.stage.arrange(&refresh)?;
            }
            request.send(self.stage, actor)
        };
        let answer = read().inspect_err(|error| {
            if !is_refusal(error) {
                self.untried(
                    &request.object(catalog),
                    format!("Reading it failed: {}.", error.message),
                );
            }
        });
        let leaked = self.leaked(outsider, outlet, &answer.ok()?);
        let hides =
            || read().is_ok_and(|it| self.leaked(outsider, outlet, &it).len() < leaked.len());
        let first = leaked.first()?;
        let worst = self.worst(outsider, outlet, &leaked, hides);
        let name = catalog.qualified(view.schema, &view.name);
        let (kind, fix) = match view.kind {
            RelationKind::MaterializedView => (
                Kind::MaterializedView,
                format!("revoke all on {name} from anon, authenticated;"),
            ),
            _ if outlet.is_definer => (
                Kind::DefinerView,
                format!("alter view {name} set (security_invoker = true);"),
            ),
            _ => (
                Kind::DefinerView,
                "Make the views and functions that it reads run as their caller.".to_owned(),
            ),
        };
        let message = format!(
            "{} read the owner's {} through it.",
            actor.title(),
            worst.unwrap_or(first).name()
        );
        let finding = self
            .finding(kind, actor, &request, message)
            .at(view.origin.as_ref());
        Some(if worst.is_some() {
            finding.mended_by(fix)
        } else {
            finding
        })
    }

    /// A simple view takes updates and deletes, and passes them on with its owner's rights.
    fn write_view(&self, outsider: &Outsider<'a>, view: &Relation) -> Option<()> {
        let actor = &outsider.actor;
        let origins = self.stage.column_origins(view.query.as_ref()?);
        let table = origins
            .iter()
            .flatten()
            .find_map(|it| self.model.table(it.0))?;
        let row = self.world.row(Side::Owner, table.id)?;
        let shown = |column| {
            origins
                .iter()
                .position(|it| *it == Some((table.relation.oid, column)))
        };
        let through = |values: Values| {
            values
                .into_iter()
                .map(|(at, value)| Some((shown(at)?, value)))
                .collect::<Option<Values>>()
        };
        let marked: Vec<_> = table
            .plain_columns()
            .filter(|(at, it)| {
                crate::world::is_text(it.ty)
                    && row[*at].as_ref().is_some_and(|it| it.contains(MARK))
            })
            .filter_map(|it| Some((shown(it.0)?, it.0)))
            .collect();
        let by_mark = || {
            marked
                .first()
                .map(|(at, column)| vec![(*at, row[*column].clone())])
        };
        let finder = through(self.world.finder(table, &row, None)).or_else(by_mark)?;
        let edits = marked.iter().map(|it| {
            Request::Update(
                view,
                vec![(it.0, Some(self.world.new_text()))],
                finder.clone(),
            )
        });
        let is_closed = |action| {
            outsider
                .guarded
                .as_ref()
                .is_none_or(|it| it.contains(&table.id))
                && !(table.is_exposed && self.attempt(table, &row, actor, action).is_done())
        };
        let published = self.flips(
            [table].into_iter(),
            &self.model.library.source(view.query.as_ref()?.sql()),
        );
        for request in edits.take(2).chain([Request::Delete(view, finder.clone())]) {
            let changes = || {
                self.stage.trial(|| {
                    let before = self.world.reread(table, &row);
                    (request.succeeds(self.stage, actor)
                        && self.world.reread(table, &row) != before)
                        .then(|| self.stage.given())
                })
            };
            let given =
                changes().or_else(|| Some(self.gate(&published, Now::Hidden, |_| changes())?.1));
            if let Some(given) = given
                && is_closed(request.action())
                && (actor.is_visitor() || !self.is_shared)
            {
                let did = if request.action() == Action::Update {
                    "changed"
                } else {
                    "deleted"
                };
                let message = format!(
                    "{} {did} the owner's row in {} through it.",
                    actor.title(),
                    table.object
                );
                let name = self.stage.catalog.qualified(view.schema, &view.name);
                let fix =
                    format!("revoke insert, update, delete on {name} from anon, authenticated;");
                let mut finding = self.finding(Kind::DefinerView, actor, &request, message);
                finding.call.insert_str(0, &given);
                self.add_for(outsider, finding.at(view.origin.as_ref()).mended_by(fix));
            }
        }
        Some(())
    }

    /// Runs a probe in each state that the source may be looking for, as a view of overdue invoices is.
    pub(super) fn in_other_states(
        &self,
        actor: &Actor,
        source: &Source,
        probe: impl Fn() -> Option<Finding>,
    ) -> Option<Finding> {
        // What knows its caller may be meant to act for them in that state.
        if source.asks_who() && !actor.is_visitor() {
            return None;
        }
        let tables = self.model.named_in(source).filter(|it| it.is_owned);
        let mut flips = self.flips(tables, source);
        flips.truncate(MOST_STATES);
        let hole = self.gate(&flips, Now::Hidden, |gate| {
            (!gate.is_for_publishing())
                .then(&probe)?
                .filter(Finding::fails)
        });
        Some(hole?.1)
    }

    /// Runs a probe as the outsider, and then with each `user_metadata` that the source may trust.
    pub(super) fn with_each_forgery(
        &self,
        outsider: &Outsider<'a>,
        source: &Source,
        probe: impl Fn(&Actor) -> Option<Finding>,
    ) {
        let actor = &outsider.actor;
        let mut found = self.stage.trial(|| probe(actor));
        if actor.id == self.other.id && !found.as_ref().is_some_and(Finding::fails) {
            let forged = self.forgeries(source).into_iter().find_map(|data| {
                let found = self
                    .stage
                    .trial(|| probe(&self.world.with_user_metadata(actor, &data).ok()?));
                Some(self.after_forging(found.filter(Finding::fails)?, &data))
            });
            found = forged.or(found);
        }
        // What any user gets is public or a hole already, whatever the second factor guards.
        let is_for_all =
            || outsider.guarded.is_some() && self.stage.trial(|| probe(&self.other)).is_some();
        if let Some(finding) = found.filter(|_| !is_for_all()) {
            self.add_for(outsider, finding);
        }
    }

    pub(super) fn add_for(&self, outsider: &Outsider, finding: Finding) {
        match outsider.guarded {
            None => self.add(finding, None, None),
            Some(_)
                if finding.fails()
                    && !self.has_hole(&finding.object, |it| it.action == finding.action) =>
            {
                self.add(self.before_second_factor(finding), None, None);
            }
            Some(_) => {}
        }
    }
}
