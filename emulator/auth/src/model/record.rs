//! Structs that mirror a table's row, and the statements that load and store them.

use emulator_types::Value;

use super::field::Field;
use crate::context::Transaction;
use crate::error::{Error, Result};

/// A struct declared with [`record!`].
pub(crate) trait Record: Sized {
    const TABLE: &str;
    /// The columns that an insert sets.
    const STORED: &[&str];
    /// The select list that [`Record::read`] expects.
    const SELECTED: &str;

    fn read(row: &[Value]) -> Result<Self>;
    fn write(&self) -> Vec<Value>;

    fn table(&self) -> &'static str {
        Self::TABLE
    }
}

/// Declares a struct with a field for each column. `computed` columns are read and never written;
/// `related` fields are not columns, and start empty.
macro_rules! record {
    (
        $(#[$attribute:meta])*
        struct $name:ident in $table:literal {
            $(#[$id_attribute:meta])* id: $id_type:ty,
            $($(#[$stored_attribute:meta])* $stored:ident: $stored_type:ty,)*
        }
        $(computed { $($(#[$computed_attribute:meta])* $computed:ident: $computed_type:ty,)* })?
        $(related { $($(#[$related_attribute:meta])* $related:ident: $related_type:ty,)* })?
    ) => {
        $(#[$attribute])*
        pub(crate) struct $name {
            $(#[$id_attribute])* pub id: $id_type,
            $($(#[$stored_attribute])* pub $stored: $stored_type,)*
            $($($(#[$computed_attribute])* pub $computed: $computed_type,)*)?
            $($($(#[$related_attribute])* pub $related: $related_type,)*)?
        }

        impl $crate::model::Record for $name {
            const TABLE: &str = $table;
            const STORED: &[&str] = &["id", $(stringify!($stored)),*];
            const SELECTED: &str = concat!(
                "id" $(, ", ", stringify!($stored))* $($(, ", ", stringify!($computed))*)?
            );

            fn read(row: &[emulator_types::Value]) -> $crate::error::Result<Self> {
                use $crate::model::record::read_column;
                let mut row = row.iter();
                Ok(Self {
                    id: read_column(row.next(), $table, "id")?,
                    $($stored: read_column(row.next(), $table, stringify!($stored))?,)*
                    $($($computed: read_column(row.next(), $table, stringify!($computed))?,)*)?
                    $($($related: Default::default(),)*)?
                })
            }

            fn write(&self) -> Vec<emulator_types::Value> {
                use $crate::model::field::Field;
                vec![self.id.write(), $(self.$stored.write()),*]
            }
        }
    };
}

/// Declares an enum whose variants are stored and sent as the given labels.
macro_rules! labels {
    ($(#[$attribute:meta])* enum $name:ident { $($variant:ident = $label:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        pub(crate) enum $name {
            $(#[serde(rename = $label)] $variant,)*
        }

        impl $name {
            pub(crate) fn label(self) -> &'static str {
                match self {
                    $(Self::$variant => $label,)*
                }
            }

            pub(crate) fn from_label(label: &str) -> Option<Self> {
                match label {
                    $($label => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl $crate::model::field::Field for $name {
            fn read(value: &emulator_types::Value) -> Option<Self> {
                Self::from_label(value.as_text()?)
            }

            fn write(&self) -> emulator_types::Value {
                self.label().into()
            }
        }
    };
}

/// Assigns to a record's fields, and updates those columns and `updated_at` in its row.
macro_rules! update {
    ($tx:expr, $record:ident { $($column:ident $(: $value:expr)?),* $(,)? }) => {{
        use $crate::model::{Field, Record};
        $($($record.$column = $value;)?)*
        $record.updated_at = $tx.now();
        $tx.update_row(
            $record.table(),
            &[$(stringify!($column),)* "updated_at"],
            &[$record.id.write(), $($record.$column.write(),)* $record.updated_at.write()],
        )
    }};
}

/// Reads one column. The note names it, because hand-written seeds often leave one NULL.
pub(super) fn read_column<T: Field>(value: Option<&Value>, table: &str, column: &str) -> Result<T> {
    value.and_then(T::read).ok_or_else(|| {
        let fault = match value {
            Some(Value::Null) => {
                "is NULL, which Supabase Auth cannot read; give it a value ('' for text)"
            }
            _ => "holds a value that Supabase Auth cannot read",
        };
        Error::unexpected(format!("{table}.{column} {fault}"))
    })
}

impl Transaction<'_> {
    /// The records that `condition` selects. It is the fixed SQL that follows `where`.
    pub(crate) fn all<R: Record>(&mut self, condition: &str, values: &[Value]) -> Result<Vec<R>> {
        let sql = format!("select {} from {} where {condition}", R::SELECTED, R::TABLE);
        let outcome = self.query(&sql, values)?;
        outcome.rows.iter().map(|row| R::read(row)).collect()
    }

    /// The first record that `condition` selects.
    pub(crate) fn find<R: Record>(
        &mut self,
        condition: &str,
        values: &[Value],
    ) -> Result<Option<R>> {
        Ok(self.all(condition, values)?.into_iter().next())
    }

    pub(crate) fn insert<R: Record>(&mut self, record: &R) -> Result<()> {
        let placeholders: Vec<_> = (1..=R::STORED.len()).map(|n| format!("${n}")).collect();
        let (columns, values) = (R::STORED.join(", "), placeholders.join(", "));
        let sql = format!("insert into {} ({columns}) values ({values})", R::TABLE);
        self.execute(&sql, &record.write())
    }

    /// Deletes the rows that `condition` selects.
    pub(crate) fn delete<R: Record>(&mut self, condition: &str, values: &[Value]) -> Result<()> {
        self.execute(
            &format!("delete from {} where {condition}", R::TABLE),
            values,
        )
    }

    /// The statement behind [`update!`]. The first value is the row's id.
    pub(crate) fn update_row(
        &mut self,
        table: &str,
        columns: &[&str],
        values: &[Value],
    ) -> Result<()> {
        let assignments: Vec<_> = (columns.iter().zip(2..))
            .map(|(column, n)| format!("{column} = ${n}"))
            .collect();
        let sql = format!(
            "update {table} set {} where id = $1",
            assignments.join(", ")
        );
        self.execute(&sql, values)
    }
}
