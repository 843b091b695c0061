//! Where each keyword may also serve as a name, as `pg_get_keywords()` lists it.

use std::sync::LazyLock;

use foldhash::HashMap;

/// The class of a word. Unreserved keywords act as any other identifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordClass {
    Unreserved,
    /// May name a column or table, but not a function or type.
    ColumnName,
    /// May name a function or type, but not a column or table.
    FunctionName,
    Reserved,
}

const RESERVED: &str = "
    all analyse analyze and any array as asc asymmetric both case cast check collate column
    constraint create current_catalog current_date current_role current_time current_timestamp
    current_user default deferrable desc distinct do else end except false fetch for foreign
    from grant group having in initially intersect into lateral leading limit localtime
    localtimestamp not null offset on only or order placing primary references returning select
    session_user some symmetric system_user table then to trailing true union unique user using
    variadic when where window with";
const FUNCTION_NAMES: &str = "
    authorization binary collation concurrently cross current_schema freeze full ilike inner is
    isnull join left like natural notnull outer overlaps right similar tablesample verbose";
const COLUMN_NAMES: &str = "
    between bigint bit boolean char character coalesce dec decimal exists extract float greatest
    grouping inout int integer interval json json_array json_arrayagg json_exists json_object
    json_objectagg json_query json_scalar json_serialize json_table json_value least
    merge_action national nchar none normalize nullif numeric out overlay position precision
    real row setof smallint substring time timestamp treat trim values varchar xmlattributes
    xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize
    xmltable";

/// The class of a lower-case word.
pub fn classify(word: &str) -> WordClass {
    static CLASSES: LazyLock<HashMap<&str, WordClass>> = LazyLock::new(|| {
        let of = |words: &'static str, class| words.split_whitespace().map(move |it| (it, class));
        of(RESERVED, WordClass::Reserved)
            .chain(of(FUNCTION_NAMES, WordClass::FunctionName))
            .chain(of(COLUMN_NAMES, WordClass::ColumnName))
            .collect()
    });
    CLASSES.get(word).copied().unwrap_or(WordClass::Unreserved)
}

/// Whether the word can name a result column only after `AS`.
#[rustfmt::skip]
pub fn label_needs_as(word: &str) -> bool {
    matches!(
        word,
        "array" | "as" | "char" | "character" | "create" | "day" | "except"
        | "fetch" | "filter" | "for" | "from" | "grant" | "group" | "having"
        | "hour" | "intersect" | "into" | "isnull" | "limit" | "minute"
        | "month" | "notnull" | "offset" | "on" | "order" | "over" | "overlaps"
        | "precision" | "returning" | "second" | "to" | "union" | "varying"
        | "where" | "window" | "with" | "within" | "without" | "year"
    )
}
