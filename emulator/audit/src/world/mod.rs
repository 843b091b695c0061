//! The people of an audit, and the rows and files that each has.
//!
//! The owner and the other user have a row each in every table, and share none that belongs to
//! anyone. So whatever the other user reaches of the owner's, a stranger reaches.

mod files;
mod goals;
mod pattern;
mod rows;
mod solver;
mod values;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;

use emulator_syntax::quote_literal;
use emulator_types::{Result, Type};
use serde_json::{Map, Value as Json, json};

pub use files::File;
pub use goals::Goal;
pub use values::{FUTURE, MARK, MARKED_SUMS, PAST, Style, has_fractions, is_text};

use crate::Action;
use crate::model::{Model, Table, TableId};
use crate::request::{Request, Values};
use crate::stage::{Actor, Stage, Text};
use crate::words::{self, CAPABILITIES, FACES, TENANTS};

/// Values by column position.
pub type Row = Vec<Text>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// Signs up first, since some projects make their first user an admin.
    Founder,
    Owner,
    Other,
    /// Has only what signing up gives.
    Newcomer,
}

pub struct World<'a> {
    pub stage: &'a Stage<'a>,
    pub model: &'a Model,
    /// Parents come before their children.
    pub order: Vec<&'a Table>,
    /// The `user_metadata` that the project's triggers want at sign-up.
    wanted_keys: Vec<String>,
    /// For each table, whether it had rows before the audit.
    was_seeded: Vec<bool>,
    actors: RefCell<[Actor; 4]>,
    rows: RefCell<BTreeMap<(Side, TableId), Row>>,
    /// Why the owner has no row of their own in a table.
    pub failures: RefCell<BTreeMap<TableId, String>>,
    files: OnceCell<Vec<File>>,
    goals: OnceCell<Vec<Goal<'a>>>,
    serial: Cell<usize>,
}

impl<'a> World<'a> {
    pub fn build(stage: &'a Stage<'a>, model: &'a Model) -> Result<Self> {
        let keys = model
            .sign_up
            .metadata_keys("user")
            .into_iter()
            .map(|it| it.0);
        let has_rows = |table: &Table| {
            let all = Request::Select(&table.relation, Vec::new());
            all.arrange(stage).is_ok_and(|it| it.count > 0)
        };
        let mut world = Self {
            stage,
            model,
            order: rows::parents_first(model),
            wanted_keys: keys.filter(|it| FACES.end(it)).collect(),
            was_seeded: model.tables.iter().map(has_rows).collect(),
            actors: RefCell::new(["founder", "owner", "other", "newcomer"].map(Actor::user)),
            rows: RefCell::default(),
            failures: RefCell::default(),
            files: OnceCell::new(),
            goals: OnceCell::new(),
            serial: Cell::new(100),
        };
        for side in [Side::Founder, Side::Owner, Side::Other, Side::Newcomer] {
            world.admit(side)?;
        }
        world.furnish(Side::Founder)?;
        world.furnish(Side::Owner)?;
        world.files.get_or_init(|| world.place_files());
        world.goals.get_or_init(|| world.list_goals());
        world.furnish(Side::Other)?;
        world.furnish(Side::Newcomer)?;
        Ok(world)
    }

    /// Signs a user up and in. Where policies ask for a second factor, each has one and passes it.
    fn admit(&mut self, side: Side) -> Result<()> {
        let mut actor = self.actor(side);
        if self
            .stage
            .sign_up(&actor, &self.sign_up_data(), true)
            .is_err()
        {
            // A trigger turns strangers away, or wants what only the app knows.
            self.stage.sign_up(&actor, &json!({}), false)?;
        }
        if self.model.policies.asks_for_second_factor() {
            actor.aal = "aal2";
            self.stage.arrange(&format!(
                "insert into auth.mfa_factors 
                   (id, user_id, friendly_name, secret, factor_type, status, created_at, updated_at)
                 values ('{}', '{}', '', '', 'totp', 'verified', now(), now())",
                self.new_uuid(),
                actor.id
            ))?;
        }
        self.actors.get_mut()[side as usize] = self.stage.sign_in(&actor)?;
        Ok(())
    }

    pub fn sign_up_data(&self) -> Json {
        let keys = self.wanted_keys.iter();
        keys.map(|key| (key.clone(), self.new_text())).collect()
    }

    /// Gives a side its rows, and the claims that lead to them.
    fn furnish(&self, side: Side) -> Result<()> {
        self.fill_tables(side);
        let actor = self.actor(side);
        for whose in ["app", "user"] {
            let keys = self.model.policies.metadata_keys(whose).into_iter();
            let claim = |(key, _): (String, _)| Some((key.clone(), self.claim_for(&key, side)?));
            let claims: Map<_, _> = keys.filter_map(claim).collect();
            self.stage
                .arrange(&merge_metadata(&actor, whose, &claims.into()))?;
        }
        self.renew_token(side)
    }

    fn renew_token(&self, side: Side) -> Result<()> {
        let actor = self.stage.sign_in(&self.actor(side))?;
        self.actors.borrow_mut()[side as usize] = actor;
        Ok(())
    }

    /// The actor after `auth.updateUser({data})`.
    pub fn with_user_metadata(&self, actor: &Actor, data: &Json) -> Result<Actor> {
        self.stage
            .on_behalf(actor, &merge_metadata(actor, "user", data))?;
        self.stage.sign_in(actor)
    }

    /// The id that a side has for a claim or header of this name, such as `active_org`.
    pub fn value_for(&self, name: &str, side: Side) -> Text {
        let stem = |name: &str| {
            let mut words = words::split(&name.replace("organization", "org"));
            words.retain(|it| it != "id" && it != "ids");
            words
        };
        let wanted = stem(name);
        let find = |is_wanted: &dyn Fn(&[String]) -> bool| {
            self.model.tables.iter().find_map(|table| {
                let mut links = self.model.parent_links(table);
                let link = links.find(|it| {
                    let stem = stem(&table.column(it.columns[0]).name);
                    it.columns.len() == 1 && !stem.is_empty() && is_wanted(&stem)
                })?;
                self.link_values(table, link, side)?.pop()?.1
            })
        };
        let is_tenant = |stem: &[String]| stem.last().is_some_and(|it| TENANTS.contain(it));
        find(&|it| wanted.ends_with(it)).or_else(|| is_tenant(&wanted).then(|| find(&is_tenant))?)
    }

    /// The same as JSON, in an array where the name is a plural.
    pub fn claim_for(&self, name: &str, side: Side) -> Option<Json> {
        let value = self.value_for(name, side)?;
        let is_plural = name.ends_with('s') && !name.ends_with("ss");
        Some(if is_plural {
            json!([value])
        } else {
            value.into()
        })
    }

    fn tenant_id(&self, name: &str, ty: Type, side: Side) -> String {
        match ty {
            Type::INT2 | Type::INT4 | Type::INT8 => (30_000 + side as usize).to_string(),
            _ => uuid::Uuid::new_v5(&self.actor(side).id, name.as_bytes()).to_string(),
        }
    }

    pub fn actor(&self, side: Side) -> Actor {
        self.actors.borrow()[side as usize].clone()
    }

    pub fn row(&self, side: Side, table: TableId) -> Option<Row> {
        self.rows.borrow().get(&(side, table)).cloned()
    }

    pub fn files(&self) -> &[File] {
        self.files.get().map_or(&[], |it| it)
    }

    /// The values by which a request finds a row: its key, if the actor may read that.
    pub fn finder(&self, table: &Table, row: &Row, actor: Option<&Actor>) -> Values {
        let may_read = |at: &usize| self.stage.may(actor, &table.relation, *at, Action::Select);
        let is_usable = |key: &Vec<usize>| key.iter().all(|at| may_read(at) && row[*at].is_some());
        let is_telling = |at: &usize| {
            let (column, cell) = (table.column(*at), row[*at].as_deref());
            is_text(column.ty)
                && cell.is_some_and(|it| it.contains(MARK))
                && !CAPABILITIES.any_in(&column.name)
                || table.link_of(*at).is_some() && cell.is_some()
        };
        let has_equality = |at: &usize| table.column(*at).ty.has_equality();
        let readable = || (0..row.len()).filter(may_read);
        let key = table.key().filter(is_usable).unwrap_or_else(|| {
            let telling: Vec<_> = readable().filter(is_telling).take(3).collect();
            match telling.is_empty() {
                true => readable().filter(has_equality).take(3).collect(),
                false => telling,
            }
        });
        key.into_iter().map(|at| (at, row[at].clone())).collect()
    }

    /// The rows that have these values, whoever may see them.
    pub fn find(&self, table: &Table, values: &Values) -> Vec<Row> {
        let found = Request::Select(&table.relation, values.clone()).arrange(self.stage);
        found.unwrap_or_default().rows
    }

    /// The row as it is now, if it is still there.
    pub fn reread(&self, table: &Table, row: &Row) -> Option<Row> {
        self.find(table, &self.finder(table, row, None)).pop()
    }

    /// Changes a row with no rule or trigger in the way, and gives it as it then is.
    pub fn alter(&self, table: &Table, row: &Row, values: &Values) -> Option<Row> {
        let update = Request::Update(
            &table.relation,
            values.clone(),
            self.finder(table, row, None),
        );
        update.arrange(self.stage).ok()?.rows.pop()
    }
}

fn merge_metadata(actor: &Actor, whose: &str, data: &Json) -> String {
    let (column, data) = (
        format!("raw_{whose}_meta_data"),
        quote_literal(&data.to_string()),
    );
    let id = actor.id;
    format!(
        "update auth.users set {column} = coalesce({column}, '{{}}') || {data}::jsonb where id = '{id}'"
    )
}
