//! The `Row`, `Insert`, `Update` and `Relationships` of a table or view.

use emulator_engine::catalog::{Column, Relation, TriggerEvent};
use emulator_types::Value;

use super::layout::{Member, Ts};
use super::{Generator, sorted};
use crate::schema::{Cardinality, Link};

impl Generator<'_> {
    pub(super) fn table(&self, table: &Relation) -> Ts {
        let mut row = self.row(table);
        row.extend(self.computed_fields(table));
        let mut members = vec![Member::new("Row", Ts::Block(row))];
        if self.cache.accepts(table, TriggerEvent::Update) {
            members.push(Member::new("Insert", self.written(table, true)));
            members.push(Member::new("Update", self.written(table, false)));
        }
        members.push(Member::new("Relationships", self.relationships(table)));
        Ts::Block(members)
    }

    pub(super) fn row(&self, table: &Relation) -> Vec<Member> {
        let columns = sorted(table.live_columns(), |(_, column)| &column.name);
        columns
            .iter()
            .map(|(_, column)| Member::new(&column.name, self.column(column)))
            .collect()
    }

    pub fn is_nullable(&self, column: &Column) -> bool {
        let domain = self
            .cache
            .catalog
            .user_type(column.ty)
            .and_then(|ty| ty.domain());
        !column.not_null && !domain.is_some_and(|domain| domain.not_null)
    }

    fn column(&self, column: &Column) -> Ts {
        let ty = self.ts(self.cache.catalog.base_type(column.ty, -1).0);
        if self.is_nullable(column) {
            ty.or_null()
        } else {
            ty
        }
    }

    fn written(&self, table: &Relation, inserting: bool) -> Ts {
        let member = |(position, column): (usize, &Column)| {
            if column
                .identity
                .as_ref()
                .is_some_and(|identity| identity.always)
                || !self.cache.is_stored(table, position)
            {
                return Member::new(&column.name, "never").optional(true);
            }
            let fills_itself =
                column.default.is_some() || column.generated.is_some() || column.identity.is_some();
            Member::new(&column.name, self.column(column))
                .optional(!inserting || fills_itself || self.is_nullable(column))
        };
        Ts::Block(
            sorted(table.live_columns(), |(_, column)| &column.name)
                .into_iter()
                .map(member)
                .collect(),
        )
    }

    pub fn relationships(&self, table: &Relation) -> Ts {
        let related = self
            .cache
            .relationships(table)
            .iter()
            .filter(|key| key.target.schema == table.schema);
        let mut keys: Vec<_> = related
            .filter_map(|key| Some((key, key.held_key()?)))
            .collect();
        keys.sort_by_cached_key(|(key, join)| {
            let far = join.columns.iter().map(|(_, far)| far);
            [&join.constraint, &key.target.name]
                .into_iter()
                .chain(far)
                .map(Value::from)
                .collect::<Vec<_>>()
        });
        let entries = keys.into_iter().map(|(key, join)| {
            let (near, far) = join
                .columns
                .iter()
                .map(|(near, far)| (Ts::string(near), Ts::string(far)))
                .unzip();
            Ts::Block(vec![
                Member::new("foreignKeyName", Ts::string(&join.constraint)),
                Member::new("columns", Ts::Tuple(near)),
                Member::new(
                    "isOneToOne",
                    matches!(key.link, Link::Key(Cardinality::OneToOne, _)),
                ),
                Member::new("referencedRelation", Ts::string(&key.target.name)),
                Member::new("referencedColumns", Ts::Tuple(far)),
            ])
        });
        Ts::Tuple(entries.collect())
    }
}
