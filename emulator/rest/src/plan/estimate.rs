//! What Postgres's planner guesses of a table that it has no statistics for. A test that trusted
//! `count=planned` on a few rows would fail on Supabase, so it must fail here too.

use emulator_engine::catalog::{Column, RelationKind};
use emulator_types::Type;

use crate::query::resource::Node;

const PAGES: u64 = 10;
const PAGE_BYTES: u64 = 8192 - 24;
const ROW_OVERHEAD: u64 = 24 + 4;
const UNKNOWN_WIDTH: u64 = 32;

/// The number of rows that fill ten pages, which is Postgres's guess. `None` where the guess would
/// depend on filters, joins or policies.
pub fn unanalyzed_rows(root: &Node) -> Option<u64> {
    let table = root
        .relation
        .filter(|table| table.kind == RelationKind::Table)?;
    let narrowed =
        !root.conditions.is_empty() || root.children.iter().any(|child| child.embed.inner);
    if narrowed || table.row_security || table.partition_key.is_some() {
        return None;
    }
    let row: u64 = table
        .live_columns()
        .map(|(_, column)| width(root, column))
        .sum();
    Some(PAGE_BYTES / (row + ROW_OVERHEAD) * PAGES)
}

fn width(root: &Node, column: &Column) -> u64 {
    let catalog = &root.cache.catalog;
    let ty = catalog.base_type(column.ty, -1).0;
    if catalog
        .user_type(ty)
        .is_some_and(|user| user.labels().is_some())
    {
        return 4;
    }
    if let Some(fixed) = ty.info().and_then(|info| u64::try_from(info.length).ok()) {
        return fixed;
    }
    // A value with a limit is taken to fill half of what lies beyond 32 bytes.
    let partly_full =
        |most: u64| most.min(UNKNOWN_WIDTH) + most.min(1000).saturating_sub(UNKNOWN_WIDTH) / 2;
    match (column.ty, u64::try_from(column.typmod - 4)) {
        (Type::BPCHAR, Ok(characters)) => characters * 4 + 4,
        (Type::VARCHAR, Ok(characters)) => partly_full(characters * 4 + 4),
        (Type::NUMERIC, Ok(modifier)) => partly_full(8 + ((modifier >> 16) + 6) / 4 * 2),
        _ => UNKNOWN_WIDTH,
    }
}
