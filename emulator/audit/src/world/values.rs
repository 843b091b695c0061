//! The values that a column or a parameter might take, the likeliest first.

use std::collections::HashSet;

use emulator_engine::catalog::Column;
use emulator_types::{Category, Type};
use uuid::Uuid;

use super::{World, pattern};
use crate::model::{Source, Table};
use crate::stage::Text;
use crate::words::{
    self, ADMIN_RANKS, CAPABILITIES, CIRCLES, COUNTERS, HIGH_RANKS, IN_FORCE, LOW_RANKS, MONEY,
    PUBLISHED, RANKS, UNPUBLISHED,
};

/// Begins every text that the audit makes up, so that it can be found again in any answer.
pub const MARK: &str = "sample";
/// Where the sums of money that it makes up lie.
pub const MARKED_SUMS: std::ops::Range<usize> = 70_001..100_000;

pub const PAST: &str = "2020-01-06 09:00:00";
pub const FUTURE: &str = "2099-01-05 17:00:00";

/// What an insert does with a column.
#[derive(Clone, PartialEq)]
pub enum Pick {
    Default,
    Value(Text),
}

/// The kind of row that is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// With something to recognise in every column, and hidden if it can be.
    Full,
    /// The same, and with the highest rank in a team.
    Leading,
    /// With only what is required.
    Bare,
}

pub fn is_text(ty: Type) -> bool {
    ty.info().is_some_and(|it| it.category == Category::String)
}

pub fn has_fractions(ty: Type) -> bool {
    [Type::NUMERIC, Type::FLOAT4, Type::FLOAT8].contains(&ty)
}

impl World<'_> {
    pub fn base_type(&self, ty: Type) -> Type {
        self.stage.catalog.base_type(ty, -1).0
    }

    /// A number that no other value has had.
    fn serial(&self) -> usize {
        self.serial.replace(self.serial.get() + 1)
    }

    pub fn new_uuid(&self) -> String {
        Uuid::new_v5(&Uuid::NAMESPACE_OID, &self.serial().to_le_bytes()).to_string()
    }

    pub fn new_text(&self) -> String {
        format!("{MARK}{}x", self.serial())
    }

    pub fn labels(&self, ty: Type) -> Vec<String> {
        let declared = self.stage.catalog.user_type(self.base_type(ty));
        let labels = declared.and_then(|it| it.labels()).unwrap_or_default();
        labels.iter().map(|it| it.label.clone()).collect()
    }

    /// The few values that a column is known to take: an enum's, or those that SQL compares it with.
    pub fn states(&self, table: &Table, column: &Column) -> Vec<String> {
        let ty = self.base_type(column.ty);
        if ty == Type::BOOL {
            return vec!["f".into(), "t".into()];
        }
        let mut states = self.labels(ty);
        if states.is_empty() && is_text(ty) {
            states = table.checks.literals_after(&column.name);
            if states.is_empty()
                && (self.model.is_trusted(table) || table.policies.names(&column.name))
            {
                states = self.model.policies.literals_after(&column.name);
            }
            // A number is more likely a length.
            states.retain(|it| {
                it.contains(char::is_alphabetic)
                    && it
                        .chars()
                        .all(|it| it.is_alphanumeric() || "_- :.".contains(it))
            });
        }
        states
    }

    /// What to try in a column that is no link. Each is valid for the column's type.
    pub fn picks(&self, table: &Table, column: &Column, style: Style) -> Vec<Pick> {
        let (name, ty) = (column.name.as_str(), self.base_type(column.ty));
        let has_default = column.default.is_some() || column.identity.is_some();
        let mut states = self.states(table, column);
        let is_asked = self.model.policies.names(name);
        let preferred = self.preferred_state(table, column, &states, style);
        let is_marked =
            is_text(ty) && states.is_empty() && !RANKS.any_in(name) && !name.ends_with("status")
                || (MONEY.any_in(name) || has_fractions(ty) && !is_asked) && !COUNTERS.any_in(name)
                || [Type::JSON, Type::JSONB].contains(&ty) && !is_asked;
        // To fill in `share_token` or `published_at` would be to publish the row.
        let may_publish = PUBLISHED.any_in(name) || is_asked && CAPABILITIES.any_in(name);
        let is_filled = match (has_default, column.not_null) {
            (false, true) => true,
            _ if style == Style::Bare || may_publish => false,
            (true, _) => is_marked && !CAPABILITIES.any_in(name),
            (false, false) => is_marked || ty == Type::DATE && !is_asked,
        };
        states.extend(self.examples(name, column.ty, &table.checks));
        let mut seen = HashSet::new();
        states.retain(|it| seen.insert(it.clone()));
        let values = preferred.iter().cloned().chain(states);
        let values = values.filter(|it| self.stage.is_valid(it, column.ty, column.typmod));
        let mut picks: Vec<_> = values.map(|it| Pick::Value(Some(it))).collect();
        if has_default || !column.not_null {
            let place = if is_filled || preferred.is_some() {
                picks.len().min(1)
            } else {
                0
            };
            picks.insert(place, Pick::Default);
        }
        if has_default && !column.not_null || picks.is_empty() {
            picks.push(Pick::Value(None));
        }
        picks
    }

    /// The state in which a row is its owner's alone, and a membership counts.
    fn preferred_state(
        &self,
        table: &Table,
        column: &Column,
        states: &[String],
        style: Style,
    ) -> Text {
        let name = column.name.as_str();
        let best = |words: words::Words| {
            let ranked = states.iter().filter_map(|it| Some((words.rank(it)?, it)));
            ranked.min().map(|it| it.1.clone())
        };
        let is_required = column.not_null && column.default.is_none();
        if style == Style::Bare && !is_required {
            return None;
        }
        let is_membership = self.model.is_trusted(table) && self.is_membership(table);
        if self.base_type(column.ty) == Type::BOOL {
            let leads = style == Style::Leading && HIGH_RANKS.end(name) && !name.contains("super");
            let is_on = UNPUBLISHED.any_in(name) || is_membership && (IN_FORCE.end(name) || leads);
            let is_off = PUBLISHED.any_in(name) || RANKS.any_in(name);
            return (is_on || is_off).then(|| if is_on { "t" } else { "f" }.into());
        }
        let demanded = || {
            let mut asked = self.model.policies.literals_after(name).into_iter();
            asked.find(|it| RANKS.any_in(name) && states.contains(it) && !LOW_RANKS.contain(it))
        };
        let leading = best(HIGH_RANKS)
            .or_else(demanded)
            .filter(|_| style == Style::Leading);
        let lowest = || {
            let is_high = |it: &&String| HIGH_RANKS.any_in(it) || ADMIN_RANKS.any_in(it);
            let is_free = is_text(column.ty) && !table.checks.names(name);
            let unknown = match is_free {
                true => Some("member".into()),
                false => states.iter().rfind(|it| !is_high(it)).cloned(),
            };
            let lowest = best(LOW_RANKS).or(unknown.filter(|_| is_required));
            lowest.filter(|_| RANKS.any_in(name))
        };
        let in_force = || best(IN_FORCE).filter(|_| is_membership);
        let private = || {
            let is_free =
                is_text(column.ty) && !table.checks.names(name) && column.default.is_some();
            let could_publish = states.iter().any(|it| PUBLISHED.contain(it));
            // A row that is for friends shows what making friends is worth.
            let circle = states
                .iter()
                .find(|it| could_publish && CIRCLES.contain(it) && !UNPUBLISHED.contain(it));
            circle.cloned().or(best(UNPUBLISHED)).or_else(|| {
                let other = states.iter().find(|it| !PUBLISHED.any_in(it)).cloned();
                other
                    .or(is_free.then(|| "private".into()))
                    .filter(|_| could_publish)
            })
        };
        leading.or_else(lowest).or_else(in_force).or_else(private)
    }

    /// Whether its rows tie a user to something else, by a key that holds both or by its name.
    pub fn is_membership(&self, table: &Table) -> bool {
        let has = |key: &[usize], is_user| {
            let mut links = key.iter().filter_map(|at| table.link_of(*at));
            links.any(|it| it.is_user == is_user)
        };
        let is_named_so = words::MEMBERSHIPS.end(table.name());
        table.user_links().next().is_some()
            && self.model.parent_links(table).next().is_some()
            && (is_named_so
                || table
                    .unique_keys()
                    .any(|key| has(&key, true) && has(&key, false)))
    }

    /// Values of a type that suit a name, and the constants of the checks on it.
    pub fn examples(&self, name: &str, ty: Type, checks: &Source) -> Vec<String> {
        let catalog = &self.stage.catalog;
        let mut checks = Some(checks)
            .filter(|it| it.names(name))
            .cloned()
            .unwrap_or_default();
        let domain = catalog.user_type(ty).and_then(|it| it.domain());
        let mut constants = checks.literals_after(name);
        for check in domain.iter().flat_map(|it| &it.checks) {
            let source = self.model.library.source(check.expression.sql());
            constants.extend(source.literals().map(str::to_owned));
            checks.add(&source);
        }
        let ty = self.base_type(ty);
        if let Some(element) = catalog.element_type(ty) {
            let elements = self.labels(element).into_iter().chain(constants);
            let elements = elements.chain(self.examples(name, element, &Source::default()));
            let quoted = elements
                .take(4)
                .map(|it| format!("{{{}}}", serde_json::Value::from(it)));
            return quoted.chain(["{}".into()]).collect();
        }
        let (text, serial) = (self.new_text(), self.serial());
        let list = |texts: &[&str]| texts.iter().map(|it| (*it).to_owned()).collect::<Vec<_>>();
        let category = ty.info().map(|it| it.category);
        let mut examples = match ty {
            Type::UUID => vec![self.new_uuid()],
            Type::JSON | Type::JSONB => list(&[
                &format!(r#"{{"note": "{text}"}}"#),
                "{}",
                "[]",
                &format!(r#"["{text}"]"#),
            ]),
            Type::TIME | Type::TIMETZ if is_end(name) => list(&["17:00", "09:00"]),
            Type::TIME | Type::TIMETZ => list(&["09:00", "17:00"]),
            _ if category == Some(Category::DateTime) => {
                let later = format!("{}-01-01", 2100 + serial % 800);
                let usual = if is_end(name) {
                    [FUTURE, PAST]
                } else {
                    [PAST, FUTURE]
                };
                list(&[usual[0], usual[1], "now", "2020-01-01", &later])
            }
            _ if category == Some(Category::Numeric) => {
                let sum = (MARKED_SUMS.start + serial % MARKED_SUMS.len()).to_string();
                // Two digits and two decimals fit most columns, and seldom come up by chance.
                let measure = format!(
                    "{}.{}{}",
                    11 + serial % 79,
                    serial / 79 % 10,
                    1 + serial / 790 % 9
                );
                let measure = if has_fractions(ty) { &measure } else { "1" };
                let first = if MONEY.any_in(name) { &sum } else { measure };
                list(&[
                    first,
                    measure,
                    "1",
                    "0",
                    "2",
                    "10",
                    "100",
                    "2024",
                    "0.5",
                    "-1",
                    &(1000 + serial).to_string(),
                ])
            }
            _ if is_text(ty) => texts(name, &text, serial, &constants, &checks),
            _ => list(&[
                "t",
                "1 day",
                "\\x00",
                "192.0.2.1",
                "[2020-01-06,2020-01-07)",
                "[1,2)",
                "(1,1)",
                "SRID=4326;POINT(1 1)",
                "08:00:2b:01:02:03",
                &text,
                "",
            ]),
        };
        examples.extend(constants);
        examples
    }
}

fn is_end(name: &str) -> bool {
    words::ENDS.any_in(name)
}

fn texts(
    name: &str,
    text: &str,
    serial: usize,
    constants: &[String],
    checks: &Source,
) -> Vec<String> {
    let has = |word: &str| name.to_lowercase().contains(word);
    let mut texts = vec![match () {
        () if has("email") => format!("{text}@example.com"),
        () if has("url") || has("website") => format!("https://example.com/{text}"),
        () => text.to_owned(),
    }];
    if checks.names(name) || checks.names("value") {
        // A pattern may be in a function that the check calls.
        let patterns = checks.literals().filter(|it| it.starts_with('^'));
        let patterns = constants.iter().map(String::as_str).chain(patterns);
        let patterns = patterns.filter(|it| it.contains(['^', '[', '\\', '%']));
        let example = |it: &str| pattern::example(&it.replace('%', text), serial);
        texts.extend(patterns.take(6).map(example));
        let lengths = constants.iter().filter_map(|it| it.parse::<usize>().ok());
        texts.extend(
            lengths
                .filter(|it| (12..=512).contains(it))
                .map(|it| format!("{text:a<it$}")),
        );
        texts.extend([
            text.to_uppercase(),
            format!("{text}@example.com"),
            format!("+1555{serial:07}"),
        ]);
    }
    let letters = |count| pattern::example(&format!("[A-Z]{{{count}}}"), serial);
    texts.extend([3, 2, 1].map(letters));
    texts
}
