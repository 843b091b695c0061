//! Statements that a client sends again and again as text, which are parsed and planned only once.
//!
//! A text that comes a second time is kept. Where texts differ only in their values, as when a
//! driver writes those into the SQL, a *template* is made: the statement with parameters in their
//! place. A template only ever runs a plan that it has. All else goes by the client's own text, and
//! so do the errors of binding, with their positions.

use std::hash::BuildHasher;
use std::sync::Arc;

use emulator_syntax::ast::Literal;
use emulator_syntax::{Blank, Outline};
use emulator_types::{Category, Env, Result, Type, Value, parse};
use foldhash::{HashMap, HashSet};

use super::Session;
use super::setting_values::Values;
use super::statement::Need;
use crate::execute::Prepared;
use crate::outcome::Outcome;
use crate::plan::Parameters;

const LONGEST_TEXT: usize = 8 << 10;
/// Of texts, and of outlines. One more has the session start afresh.
const MOST_KEPT: usize = 200;
const TEMPLATES_PER_OUTLINE: usize = 4;

#[derive(Default)]
pub(super) struct Recurring {
    /// Those under which all of it was bound. A literal's meaning can depend on them.
    settings: Option<Arc<Values>>,
    /// The hashes of texts that have come once.
    seen: HashSet<u64>,
    texts: HashMap<Box<str>, Arc<Prepared>>,
    outlines: HashMap<String, Templates>,
}

#[derive(Default)]
struct Templates {
    newest_first: Vec<Arc<Template>>,
    /// How many statements have run by their own text since one ran by a template.
    misses: u32,
}

struct Template {
    statement: Prepared,
    /// For each literal of the outline.
    places: Vec<Place>,
    types: Vec<Type>,
}

enum Place {
    Blank(Blank),
    /// It must be written like this.
    Fixed(Box<str>),
}

/// The type that the binder gives a literal.
fn own_type(literal: &Literal) -> Type {
    match literal {
        Literal::Integer(value) if i32::try_from(*value).is_ok() => Type::INT4,
        Literal::Integer(_) => Type::INT8,
        Literal::Numeric(_) => Type::NUMERIC,
        _ => Type::UNKNOWN,
    }
}

impl Template {
    /// Its parameters for a text, if the text fits it and has no value that is refused.
    fn values(&self, outline: &Outline, env: &dyn Env) -> Option<Vec<Value>> {
        let places = self.places.iter().zip(&self.types).zip(outline.written());
        let values = places.map(|((place, ty), written)| match place {
            Place::Fixed(text) => (**text == *written).then_some(Value::Null),
            Place::Blank(blank) => match outline.literal(*blank) {
                Literal::String(text) | Literal::Numeric(text) => parse(&text, *ty, env).ok(),
                ref whole @ Literal::Integer(value) if own_type(whole) == *ty => Some(value.into()),
                _ => None,
            },
        });
        values.collect()
    }
}

impl Session {
    fn recurring(&mut self) -> &mut Recurring {
        let (current, kept) = (
            &self.settings.current,
            self.recurring.get_or_insert_default(),
        );
        let is_full = kept.texts.len().max(kept.outlines.len()) > MOST_KEPT;
        if is_full || !(kept.settings.as_ref()).is_some_and(|it| Arc::ptr_eq(it, current)) {
            **kept = Recurring {
                settings: Some(current.clone()),
                ..Default::default()
            };
        }
        kept
    }

    /// As [`Self::parse`], for a client's message. A text that recurs keeps its statement and plans.
    pub fn parse_message(&mut self, sql: &str) -> Result<Vec<Arc<Prepared>>> {
        if let Some(statement) = self.recurring().texts.get(sql) {
            return Ok(vec![statement.clone()]);
        }
        let statements = Vec::from_iter(self.parse(sql)?.into_iter().map(Arc::new));
        if let ([only], ..=LONGEST_TEXT) = (&statements[..], sql.len()) {
            let Recurring { seen, texts, .. } = self.recurring();
            if seen.len() > MOST_KEPT {
                seen.clear();
            }
            if !seen.insert(texts.hasher().hash_one(sql)) {
                texts.insert(sql.into(), only.clone());
            }
        }
        Ok(statements)
    }

    /// The outline of a message, if a template might serve it better than a kept text.
    pub fn outline_of<'a>(&mut self, sql: &'a str) -> Option<Outline<'a>> {
        let is_wanted = sql.len() <= LONGEST_TEXT && !self.recurring().texts.contains_key(sql);
        is_wanted.then(|| Outline::of(sql))?
    }

    /// Runs a message by a template, in a batch that it leaves open. `None` if none fits.
    pub fn run_template(&mut self, outline: &Outline) -> Result<Option<Outcome>> {
        let known = self.recurring().outlines.get(&outline.text);
        let templates = known.map_or_else(Vec::new, |it| it.newest_first.clone());
        for template in templates {
            self.begin_batch();
            let outcome = self.statement(Need::Snapshot, |session| {
                let Some(values) = template.values(outline, session) else {
                    return Ok(None);
                };
                let parameters = Parameters {
                    values: &values,
                    types: &template.types,
                    variables: None,
                };
                template.statement.execute_if_planned(session, parameters)
            })?;
            if outcome.is_some() {
                let known = self.recurring().outlines.get_mut(&outline.text);
                known.into_iter().for_each(|it| it.misses = 0);
                return Ok(outcome);
            }
        }
        Ok(None)
    }

    /// Takes note that a message has run by its own text, which is this one statement. Its
    /// transaction must still be open, so that planning a template waits for no lock.
    pub fn learn_template(&mut self, outline: &Outline, statement: &Prepared) {
        let outlines = &mut self.recurring().outlines;
        let known = outlines.entry(outline.text.clone()).or_default();
        known.misses = known.misses.saturating_add(1);
        // Ever more rarely, as there may be no template that helps.
        if known.misses < 2 || !known.misses.is_power_of_two() {
            return;
        }
        let made = self.guarded(|session| session.template(outline, statement));
        if let Ok(Some(template)) = made
            && let Some(known) = self.recurring().outlines.get_mut(&outline.text)
        {
            known.newest_first.truncate(TEMPLATES_PER_OUTLINE - 1);
            known.newest_first.insert(0, Arc::new(template));
        }
    }

    fn template(&mut self, outline: &Outline, statement: &Prepared) -> Result<Option<Template>> {
        let blanked = |allows: &dyn Fn(Blank) -> bool| {
            let mut statement = statement.statement().clone();
            let blanks = outline.blank_out(&mut statement, allows);
            (Prepared::new(statement), blanks)
        };
        let (trial, blanks) = blanked(&|_| true);
        let mut types = vec![Type::UNKNOWN; outline.written().count()];
        (blanks.iter()).for_each(|it| types[it.index] = own_type(&outline.literal(*it)));
        let declared = Parameters {
            types: &types,
            ..Default::default()
        };
        let inferred = trial.describe(self, declared)?.parameters;
        let types = Vec::from_iter(inferred.iter().map(|ty| self.catalog().base_of(*ty)));
        let (statement, blanks) = blanked(&|it| self.is_read_plainly(types[it.index]));
        if blanks.is_empty() {
            return Ok(None);
        }
        let mut places = Vec::from_iter(outline.written().map(|it| Place::Fixed(it.into())));
        (blanks.iter()).for_each(|it| places[it.index] = Place::Blank(*it));
        let template = Template {
            statement,
            places,
            types,
        };
        let Some(values) = template.values(outline, self) else {
            return Ok(None);
        };
        let parameters = Parameters {
            values: &values,
            types: &template.types,
            variables: None,
        };
        let program = template.statement.program(self, parameters)?;
        // By costs, the best plan for one value can be a very slow one for another.
        Ok((program.reusable && !program.is_costed).then_some(template))
    }

    /// Whether the binder reads a literal of the type from its text alone.
    fn is_read_plainly(&self, ty: Type) -> bool {
        use Category::{Boolean, DateTime, Numeric, String};
        let category = self.catalog().category_of(ty);
        (matches!(category, Boolean | DateTime | Numeric | String) && !ty.is_reg())
            || matches!(ty, Type::UUID | Type::JSON | Type::JSONB | Type::BYTEA)
    }
}
