//! The types under a connection's `aggregate`.

use std::sync::Arc;

use emulator_types::Type;

use super::Builder;
use crate::schema::reflect::Table;
use crate::schema::types::{Field, Kind, Source};

/// Each function, with the words that its type's name and the descriptions have for it.
const FUNCTIONS: [[&str; 5]; 4] = [
    ["sum", "Sum", "Sum", "Summation", "numeric"],
    ["avg", "Avg", "Average", "Average", "numeric"],
    ["min", "Min", "Minimum", "Minimum", "comparable"],
    ["max", "Max", "Maximum", "Maximum", "comparable"],
];

impl Builder<'_> {
    pub(super) fn aggregate_field(&mut self, table: &Arc<Table>) -> Field {
        let name = &table.type_name;
        let count = Field::new("count", self.fixed["Int"].required());
        let mut fields = vec![count.about("The number of records matching the query")];
        for [function, suffix, result, process, domain] in FUNCTIONS {
            let columns = table.columns.iter().filter_map(|column| {
                let ty = self.fixed[result_scalar(function, column.ty)?].nullable();
                let name = &column.field_name;
                let field = Field::new(name, ty).given_by(Source::Column(column.clone()));
                Some(field.about(format!("{result} of {name} across all matching records")))
            });
            let columns: Vec<_> = columns.collect();
            if columns.is_empty() {
                continue;
            }
            let id = self.declare(table, Kind::Object, &format!("{suffix}AggregateResult"));
            let about = format!(
                "Result of {} aggregation for `{name}`",
                process.to_lowercase()
            );
            (self.schema[id].fields, self.schema[id].description) = (columns, Some(about));
            let field = Field::new(function, id.nullable());
            fields.push(field.about(format!("{process} aggregates for {domain} fields")));
        }
        let id = self.declare(table, Kind::Object, "Aggregate");
        self.schema[id].fields = fields;
        self.schema[id].description = Some(format!("Aggregate results for `{name}`"));
        Field::new("aggregate", id.nullable()).about(format!(
            "Aggregate functions calculated on the collection of `{name}`"
        ))
    }
}

/// The scalar that a function gives for a column, if it takes the column.
fn result_scalar(function: &str, ty: Type) -> Option<&'static str> {
    use Type as T;
    Some(match (function, ty) {
        ("sum", T::INT2 | T::INT4 | T::INT8) => "BigInt",
        ("avg", T::INT2 | T::INT4 | T::INT8) | ("sum" | "avg", T::MONEY) => "BigFloat",
        (_, T::FLOAT4 | T::FLOAT8 | T::NUMERIC) => "BigFloat",
        ("sum" | "avg", _) => return None,
        (_, T::INT2 | T::INT4) => "Int",
        (_, T::INT8) => "BigInt",
        (_, T::MONEY) => "Opaque",
        (_, T::TEXT | T::VARCHAR | T::BPCHAR | T::CHAR | T::NAME | T::CITEXT) => "String",
        (_, T::BOOL) => "Boolean",
        (_, T::DATE) => "Date",
        (_, T::TIME | T::TIMETZ) => "Time",
        (_, T::TIMESTAMP | T::TIMESTAMPTZ) => "Datetime",
        _ => return None,
    })
}
