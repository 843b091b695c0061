//! The actions of `ALTER TABLE`.

use crate::ast::{
    ColumnChange, ObjectKind, ReplicaIdentity, TableAction, TriggerSelection, Tuning,
};
use crate::error::Result;
use crate::parser::Parser;

impl Parser<'_> {
    pub(super) fn table_action(&mut self, kind: ObjectKind) -> Result<TableAction> {
        if let Some(action) = self.choice(&[
            ("enable row level security", TableAction::RowSecurity(true)),
            (
                "disable row level security",
                TableAction::RowSecurity(false),
            ),
            (
                "force row level security",
                TableAction::ForceRowSecurity(true),
            ),
            (
                "no force row level security",
                TableAction::ForceRowSecurity(false),
            ),
            ("set logged", TableAction::SetLogged(true)),
            ("set unlogged", TableAction::SetLogged(false)),
            ("set without cluster", TableAction::Cluster(None)),
            ("set without oids", TableAction::Physical),
        ]) {
            return Ok(action);
        }
        if self.eat("add") {
            self.add_action()
        } else if self.eat("drop constraint") {
            Ok(TableAction::DropConstraint {
                if_exists: self.eat("if exists"),
                name: self.name()?,
                cascade: self.cascade(),
            })
        } else if self.eat_any(&["drop column", "drop"]) {
            self.drop_column()
        } else if self.eat("alter constraint") {
            let (name, attributes) = (self.name()?, self.constraint_attributes()?);
            Ok(TableAction::AlterConstraint {
                name,
                deferrable: attributes.deferrable,
                initially_deferred: attributes.initially_deferred,
            })
        } else if self.eat_any(&["alter column", "alter"]) {
            // An index's expression has only a number, and only statistics to change.
            if kind == ObjectKind::Index
                && let Ok(number) = self.unsigned()
            {
                self.expect("set statistics")?;
                return Ok(TableAction::TuneKey(number, self.statistics_target()?));
            }
            Ok(TableAction::AlterColumn {
                name: self.name()?,
                change: self.column_change()?,
            })
        } else if self.eat("validate constraint") {
            self.name().map(TableAction::ValidateConstraint)
        } else if self.at_any(&["enable", "disable"]) {
            self.firing_action()
        } else if self.eat("replica identity") {
            self.replica_identity().map(TableAction::ReplicaIdentity)
        } else if self.eat("owner to") {
            self.role().map(TableAction::Owner)
        } else if self.at_any(&["attach", "detach"]) {
            self.partition_action(kind)
        } else {
            self.storage_action()
        }
    }

    fn add_action(&mut self) -> Result<TableAction> {
        if self.at_table_constraint() {
            return self.table_constraint().map(TableAction::AddConstraint);
        }
        self.eat("column");
        Ok(TableAction::AddColumn {
            if_not_exists: self.if_not_exists()?,
            column: self.column_def()?,
        })
    }

    pub(super) fn drop_column(&mut self) -> Result<TableAction> {
        Ok(TableAction::DropColumn {
            if_exists: self.eat("if exists"),
            name: self.name()?,
            cascade: self.cascade(),
        })
    }

    fn firing_action(&mut self) -> Result<TableAction> {
        let mode = self.firing_mode()?;
        if self.eat("rule") {
            return Ok(TableAction::SetRule {
                name: self.name()?,
                mode,
            });
        }
        self.expect("trigger")?;
        let which = match self.choice(&[
            ("all", TriggerSelection::All),
            ("user", TriggerSelection::User),
        ]) {
            Some(group) => group,
            None => TriggerSelection::Named(self.name()?),
        };
        Ok(TableAction::SetTriggers { which, mode })
    }

    fn replica_identity(&mut self) -> Result<ReplicaIdentity> {
        if self.eat("using index") {
            return self.name().map(ReplicaIdentity::Index);
        }
        self.expect_choice(&[
            ("default", ReplicaIdentity::Default),
            ("full", ReplicaIdentity::Full),
            ("nothing", ReplicaIdentity::Nothing),
        ])
    }

    fn partition_action(&mut self, kind: ObjectKind) -> Result<TableAction> {
        let attach =
            self.expect_choice(&[("attach partition", true), ("detach partition", false)])?;
        let table = self.qualified_name()?;
        if !attach {
            let concurrently = self.choice(&[("concurrently", true), ("finalize", false)]);
            Ok(TableAction::DetachPartition(
                table,
                concurrently == Some(true),
            ))
        } else if kind == ObjectKind::Index {
            Ok(TableAction::AttachIndex(table))
        } else {
            Ok(TableAction::AttachPartition {
                table,
                bound: self.partition_bound()?,
            })
        }
    }

    fn storage_action(&mut self) -> Result<TableAction> {
        if self.eat("cluster on") {
            Ok(TableAction::Cluster(Some(self.name()?)))
        } else if self.after("set tablespace", Self::tablespace)?.is_some()
            || self
                .after("set access method", Self::table_method)?
                .is_some()
        {
            Ok(TableAction::Physical)
        } else if self.eat("not of") {
            Ok(TableAction::Unsupported("ALTER TABLE OF type".into()))
        } else if self.eat("set") {
            self.options().map(TableAction::SetOptions)
        } else if self.eat("reset") {
            Ok(TableAction::ResetOptions(
                self.options()?
                    .into_iter()
                    .map(|option| option.name)
                    .collect(),
            ))
        } else if self.eat("inherit") {
            Ok(TableAction::Inherit(self.qualified_name()?))
        } else if self.eat("no inherit") {
            Ok(TableAction::NoInherit(self.qualified_name()?))
        } else {
            let feature = self.expect_choice(&[("of", "ALTER TABLE OF type")])?;
            self.qualified_name()?;
            Ok(TableAction::Unsupported(feature.into()))
        }
    }

    fn column_change(&mut self) -> Result<ColumnChange> {
        Ok(if self.eat_any(&["type", "set data type"]) {
            ColumnChange::SetType {
                ty: self.type_name()?,
                collation: self.collation()?,
                using: self.after("using", |p| p.sourced(Self::expr))?,
            }
        } else if self.eat("set default") {
            ColumnChange::SetDefault(Some(self.sourced(Self::expr)?))
        } else if self.eat("drop default") {
            ColumnChange::SetDefault(None)
        } else if let Some(required) =
            self.choice(&[("set not null", true), ("drop not null", false)])
        {
            ColumnChange::SetNotNull(required)
        } else if self.eat("set expression as") {
            ColumnChange::SetExpression(self.condition()?)
        } else if self.eat("drop expression") {
            ColumnChange::DropExpression {
                if_exists: self.eat("if exists"),
            }
        } else if self.eat("drop identity") {
            ColumnChange::DropIdentity {
                if_exists: self.eat("if exists"),
            }
        } else if self.eat("add") {
            ColumnChange::AddIdentity(self.identity()?)
        } else if self.eat("set statistics") {
            ColumnChange::Tune(self.statistics_target()?)
        } else if self.eat("set storage") {
            ColumnChange::Tune(Tuning::Storage(self.label()?))
        } else if self.eat("set compression") {
            ColumnChange::Tune(Tuning::Compression(self.label()?))
        } else if self.at("set (") {
            self.skip(1);
            ColumnChange::Tune(Tuning::SetOptions(self.options()?))
        } else if self.eat("reset") {
            ColumnChange::Tune(Tuning::ResetOptions(self.options()?))
        } else {
            self.identity_change()?
        })
    }

    fn statistics_target(&mut self) -> Result<Tuning> {
        match self.eat("default") {
            true => Ok(Tuning::Statistics(-1)),
            false => self.integer().map(Tuning::Statistics),
        }
    }

    fn identity_change(&mut self) -> Result<ColumnChange> {
        let (mut always, mut options) = (None, Vec::new());
        loop {
            if !self.at("restart") {
                self.expect("set")?;
            }
            match self.sequence_option()? {
                Some(option) => options.push(option),
                None => always = Some(self.generated_always()?),
            }
            if !self.at_any(&["set", "restart"]) {
                return Ok(ColumnChange::AlterIdentity { always, options });
            }
        }
    }
}
