//! The operators and functions of full-text search.

use std::sync::Arc;

use super::dictionary::{Dictionary, TOKEN_TYPES, Verdict};
use super::document::{Occurrence, TsVector, Weight, weight_letter, weight_of};
use super::headline::{Options, headline};
use super::language::Language;
use super::query::{Draft, Operator, TsQuery};
use super::query_text::{distance, unmarked, words};
use super::rank::rank;
use crate::memory;
use crate::registry::{Registry, rows};
use crate::{
    Array, Call, Error, JsonKind, Jsonb, Record, RecordShape, Result, Rows, ScalarFn, Type, Value,
    bail, error,
};

pub(crate) fn register(r: &mut Registry) {
    // Without a configuration these depend on a setting, so that no index may use them.
    macro_rules! with_language {
        ($name:literal $arguments:literal $returns:literal $body:expr) => {
            let body: ScalarFn = $body;
            r.scalar(
                concat!($name, "(regconfig, ", $arguments, ") -> ", $returns),
                body,
            );
            r.scalar(concat!($name, "(", $arguments, ") -> ", $returns), body)
                .stable();
        };
    }
    with_language!("to_tsvector" "text" "tsvector" |c, a| Ok(to_document(c, a)?.into()));
    with_language!("to_tsvector" "json" "tsvector" json_to_document);
    with_language!("to_tsvector" "jsonb" "tsvector" json_to_document);
    with_language!("json_to_tsvector" "json, jsonb" "tsvector" json_to_document);
    with_language!("jsonb_to_tsvector" "jsonb, jsonb" "tsvector" json_to_document);
    with_language!("to_tsquery" "text" "tsquery" |c, a| to_query(c, a, |text, language| TsQuery::with_operators(text, Some(language))));
    with_language!("plainto_tsquery" "text" "tsquery" |c, a| to_query(c, a, plain_query));
    with_language!("phraseto_tsquery" "text" "tsquery" |c, a| {
        to_query(c, a, |text, language| Ok(words(language, &unmarked(text), Operator::Follows(1))?.finish()))
    });
    with_language!("websearch_to_tsquery" "text" "tsquery" |c, a| to_query(c, a, TsQuery::from_search_box));
    with_language!("ts_headline" "text, tsquery" "text" excerpt);
    with_language!("ts_headline" "jsonb, tsquery" "jsonb" excerpt);
    with_language!("ts_headline" "json, tsquery" "json" excerpt);
    with_language!("ts_headline" "json, tsquery, text" "json" excerpt);
    with_language!("ts_headline" "jsonb, tsquery, text" "jsonb" excerpt);
    r.scalar("ts_lexize(regdictionary, text) -> text[]", |c, a| {
        let oid = a[0].int()? as u32;
        let dictionary = c
            .env
            .search_dictionary(oid)
            .unwrap_or_else(|| Dictionary::built_in(oid))?;
        Ok(match dictionary.lexize(a[1].text()?) {
            Verdict::Unknown => Value::Null,
            Verdict::Stop => Array::of(Type::TEXT, None::<String>).into(),
            Verdict::Lexeme(word) | Verdict::Filtered(word) => Array::of(Type::TEXT, [word]).into(),
        })
    });
    r.set("ts_token_type(oid) -> (tokid int4, alias text, description text); ts_token_type(text) -> (tokid int4, alias text, description text)", token_types);
    with_language!("ts_headline" "text, tsquery, text" "text" excerpt);
    r.scalar("get_current_ts_config() -> regconfig", |c, a| {
        Ok(Value::Reg(Type::REGCONFIG, Language::of(c.env, a)?.0.oid))
    })
    .stable();

    r.scalar("@@ @@@(tsvector, tsquery) -> bool", |_, a| {
        Ok(matches(a[0].tsvector()?, a[1].tsquery()?))
    });
    r.scalar("@@ @@@(tsquery, tsvector) -> bool", |_, a| {
        Ok(matches(a[1].tsvector()?, a[0].tsquery()?))
    });
    r.scalar("@@(text, tsquery) -> bool", |c, a| {
        Ok(matches(&to_document(c, a)?, a[1].tsquery()?))
    })
    .stable();
    r.scalar("@@(text, text) -> bool", |c, a| {
        Ok(matches(
            &to_document(c, a)?,
            to_query(c, &a[1..], plain_query)?.tsquery()?,
        ))
    })
    .stable();
    macro_rules! ranking {
        ($name:literal $method:ident) => {
            r.scalar(
                concat!(
                    $name,
                    "(tsvector, tsquery) -> float4;",
                    $name,
                    "(tsvector, tsquery, int4) -> float4;",
                    $name,
                    "(float4[], tsvector, tsquery) -> float4;",
                    $name,
                    "(float4[], tsvector, tsquery, int4) -> float4"
                ),
                |_, a| rank(a, |ranking| ranking.$method()),
            );
        };
    }
    ranking!("ts_rank" by_frequency);
    ranking!("ts_rank_cd" by_cover_density);
    register_document_edits(r);
    register_query_edits(r);
}

fn register_document_edits(r: &mut Registry) {
    r.scalar(
        "|| tsvector_concat(tsvector, tsvector) -> tsvector",
        |_, a| {
            let mut joined = a[0].tsvector()?.clone();
            let shift = joined.last_position();
            for (lexeme, occurrences) in &a[1].tsvector()?.lexemes {
                joined.add(
                    lexeme.clone(),
                    occurrences
                        .iter()
                        .map(|own| Occurrence::new(usize::from(own.position) + shift, own.weight)),
                );
            }
            Ok(joined.into())
        },
    );
    r.scalar(
        "setweight(tsvector, char) -> tsvector; setweight(tsvector, char, text[]) -> tsvector",
        |_, a| {
            let weight = weight(&a[1])?;
            edit(&a[0], |lexeme, occurrences| {
                let chosen = a.get(2).is_none_or(|list| lists(list, lexeme));
                occurrences
                    .iter_mut()
                    .filter(|_| chosen)
                    .for_each(|occurrence| occurrence.weight = weight);
                true
            })
        },
    );
    r.scalar("strip(tsvector) -> tsvector", |_, a| {
        edit(&a[0], |_, occurrences| {
            occurrences.clear();
            true
        })
    });
    r.scalar(
        "ts_delete(tsvector, text) -> tsvector; ts_delete(tsvector, text[]) -> tsvector",
        |_, a| edit(&a[0], |lexeme, _| !lists(&a[1], lexeme)),
    );
    r.scalar("ts_filter(tsvector, char[]) -> tsvector", |_, a| {
        let weights = a[1]
            .array()?
            .values
            .iter()
            .map(weight)
            .collect::<Result<Vec<_>>>()?;
        edit(&a[0], |_, occurrences| {
            occurrences.retain(|occurrence| weights.contains(&occurrence.weight));
            !occurrences.is_empty()
        })
    });
    r.scalar("length(tsvector) -> int4", |_, a| {
        Ok(a[0].tsvector()?.lexemes.len().into())
    });
    r.scalar("tsvector_to_array(tsvector) -> text[]", |_, a| {
        Ok(Array::of(Type::TEXT, a[0].tsvector()?.lexemes.keys()).into())
    });
    r.scalar("array_to_tsvector(text[]) -> tsvector", |_, a| {
        let mut document = TsVector::default();
        for lexeme in &a[0].array()?.values {
            memory::require(0)?;
            match lexeme.as_text() {
                None => bail!(NULL_VALUE_NOT_ALLOWED, "lexeme array may not contain nulls"),
                Some("") => bail!(
                    ZERO_LENGTH_CHARACTER_STRING,
                    "lexeme array may not contain empty strings"
                ),
                Some(lexeme) => document.add(lexeme.into(), []),
            }
        }
        Ok(document.into())
    });
    r.set(
        "unnest(tsvector) -> (lexeme text, positions int2[], weights text[])",
        unnest,
    );
}

fn register_query_edits(r: &mut Registry) {
    r.scalar("&& tsquery_and(tsquery, tsquery) -> tsquery", |_, a| {
        join(a, Operator::And)
    });
    r.scalar("|| tsquery_or(tsquery, tsquery) -> tsquery", |_, a| {
        join(a, Operator::Or)
    });
    r.scalar("<-> tsquery_phrase(tsquery, tsquery) -> tsquery", |_, a| {
        join(a, Operator::Follows(1))
    });
    r.scalar(
        "tsquery_phrase(tsquery, tsquery, int4) -> tsquery",
        |_, a| join(a, distance(a[2].as_int())?),
    );
    r.scalar("!! tsquery_not(tsquery) -> tsquery", |_, a| {
        Ok(draft(&a[0])?.negated()?.finish().into())
    });
    r.scalar("querytree(tsquery) -> text", |_, a| {
        let query = a[0].tsquery()?.0.as_ref();
        Ok(query
            .map_or(String::new(), |node| {
                node.required()
                    .map_or("T".into(), |node| TsQuery(Some(node)).to_string())
            })
            .into())
    });
    r.scalar("numnode(tsquery) -> int4", |_, a| {
        Ok(a[0]
            .tsquery()?
            .0
            .as_ref()
            .map_or(0, |node| node.size())
            .into())
    });
    r.scalar("@>(tsquery, tsquery) -> bool", |_, a| {
        has_lexemes(&a[0], &a[1])
    });
    r.scalar("<@(tsquery, tsquery) -> bool", |_, a| {
        has_lexemes(&a[1], &a[0])
    });
}

fn to_document(c: &Call, a: &[Value]) -> Result<TsVector> {
    let (language, a) = Language::of(c.env, a)?;
    let mut document = TsVector::default();
    document.add_text(language.lexemes(a[0].text()?), 1);
    Ok(document)
}

/// Indexes the strings of a document, or the kinds of item that a second argument lists.
fn json_to_document(c: &Call, a: &[Value]) -> Result<Value> {
    let (language, a) = Language::of(c.env, a)?;
    let flags = match a.get(1).map(Value::jsonb).transpose()? {
        None => vec![Some("string")],
        Some(Jsonb::Array(flags)) => flags.iter().map(Jsonb::as_str).collect(),
        Some(flag) => vec![flag.as_str()],
    };
    if !flags
        .iter()
        .all(|flag| matches!(flag, Some("string" | "numeric" | "boolean" | "key" | "all")))
    {
        let hint = r#"Possible values are: "string", "numeric", "boolean", "key", and "all"."#;
        return Err(error!(INVALID_PARAMETER_VALUE, "wrong flag in flag array").with_hint(hint));
    }
    let (mut document, mut next) = (TsVector::default(), 1);
    crate::json::visit_scalars(&a[0], &mut |kind, text| {
        let flag = kind.map_or("key", |kind| {
            if kind == JsonKind::Number {
                "numeric"
            } else {
                kind.name()
            }
        });
        if flags.contains(&Some(flag)) || flags.contains(&Some("all")) {
            let lexemes = language.lexemes(text);
            // A gap after each item keeps phrases from running across two.
            let taken = lexemes.len() + usize::from(lexemes.iter().any(Option::is_some));
            document.add_text(lexemes, next);
            next += taken;
        }
    })?;
    Ok(document.into())
}

fn to_query(c: &Call, a: &[Value], read: fn(&str, &Language) -> Result<TsQuery>) -> Result<Value> {
    let (language, a) = Language::of(c.env, a)?;
    Ok(read(a[0].text()?, &language)?.into())
}

fn plain_query(text: &str, language: &Language) -> Result<TsQuery> {
    Ok(words(language, &unmarked(text), Operator::And)?.finish())
}

fn excerpt(c: &Call, a: &[Value]) -> Result<Value> {
    let (language, a) = Language::of(c.env, a)?;
    let options = Options::parse(a.get(2).map_or(Ok(""), Value::text)?)?;
    let query = a[1].tsquery()?;
    let mark = |text: &str| headline(&language, text, query, &options);
    Ok(match &a[0] {
        Value::Jsonb(document) => map_strings(document, &mark).into(),
        Value::Json(_) => crate::json::rewrite(&a[0], false, &mark)?,
        text => mark(text.text()?).into(),
    })
}

fn map_strings(document: &Jsonb, change: &dyn Fn(&str) -> String) -> Jsonb {
    match document {
        _ if !memory::has_room(0) => Jsonb::Null,
        Jsonb::String(text) => Jsonb::String(change(text).into()),
        Jsonb::Array(items) => {
            Jsonb::Array(items.iter().map(|item| map_strings(item, change)).collect())
        }
        Jsonb::Object(members) => Jsonb::Object(
            members
                .iter()
                .map(|(key, value)| (key.clone(), map_strings(value, change)))
                .collect(),
        ),
        _ => document.clone(),
    }
}

fn matches(document: &TsVector, query: &TsQuery) -> Value {
    query
        .0
        .as_ref()
        .is_some_and(|node| document.satisfies(node))
        .into()
}

fn weight(letter: &Value) -> Result<Weight> {
    if letter.is_null() {
        bail!(NULL_VALUE_NOT_ALLOWED, "weight array may not contain nulls");
    }
    let letter = letter
        .as_text()
        .and_then(|text| text.chars().next())
        .unwrap_or('\0');
    weight_of(letter)
        .ok_or_else(|| Error::internal(format!("unrecognized weight: {}", u32::from(letter))))
}

/// Whether `list`, which is text or an array of it, has `lexeme`.
fn lists(list: &Value, lexeme: &str) -> bool {
    let items = list
        .as_array()
        .map_or(std::slice::from_ref(list), |array| &array.values);
    items.iter().any(|item| item.as_text() == Some(lexeme))
}

/// A copy of a document with each lexeme changed, and kept if `change` says so.
fn edit(
    document: &Value,
    mut change: impl FnMut(&str, &mut Vec<Occurrence>) -> bool,
) -> Result<Value> {
    let mut document = document.tsvector()?.clone();
    document
        .lexemes
        .retain(|lexeme, occurrences| change(lexeme, occurrences));
    Ok(document.into())
}

fn unnest(_: &Call, a: &[Value]) -> Result<Rows> {
    let names = ["lexeme", "positions", "weights"].map(String::from).into();
    let shape = Arc::new(RecordShape::new(
        Type::RECORD,
        names,
        vec![Type::TEXT, Type::INT2_ARRAY, Type::TEXT_ARRAY],
    ));
    Ok(rows(a[0].tsvector()?.lexemes.clone().into_iter().map(
        move |(lexeme, own)| {
            let placed = Some(own).filter(|own| !own.is_empty());
            let positions = placed
                .as_ref()
                .map(|own| Array::of(Type::INT2, own.iter().map(|own| i64::from(own.position))));
            let weights = placed.map(|own| {
                Array::of(
                    Type::TEXT,
                    own.iter().map(|own| weight_letter(own.weight).to_string()),
                )
            });
            Record::new(
                shape.clone(),
                vec![lexeme.into(), positions.into(), weights.into()],
            )
        },
    )))
}

fn draft(query: &Value) -> Result<Draft> {
    Ok(Draft::new(query.tsquery()?.0.clone()))
}

fn join(a: &[Value], operator: Operator) -> Result<Value> {
    Ok(draft(&a[0])?.join(operator, draft(&a[1])?)?.finish().into())
}

fn has_lexemes(whole: &Value, part: &Value) -> Result<Value> {
    let own: Vec<_> = whole
        .tsquery()?
        .0
        .iter()
        .flat_map(|node| node.terms())
        .collect();
    let mut wanted = part.tsquery()?.0.iter().flat_map(|node| node.terms());
    Ok(wanted
        .all(|wanted| own.iter().any(|own| own.lexeme == wanted.lexeme))
        .into())
}

/// Those of the one parser, which is given by its name or its identifier.
fn token_types(call: &Call, a: &[Value]) -> Result<Rows> {
    const PARSER: i64 = 3722;
    if a[0].as_int() != Some(PARSER)
        && !matches!(a[0].as_text(), Some("default" | "pg_catalog.default"))
    {
        let name = crate::print(&a[0], call.env);
        bail!(
            UNDEFINED_OBJECT,
            "text search parser \"{name}\" does not exist"
        );
    }
    let shape = call
        .shape
        .cloned()
        .ok_or_else(|| Error::internal("a set of rows has no shape"))?;
    Ok(crate::registry::rows((1..).zip(TOKEN_TYPES).map(
        move |(number, (name, description))| {
            Record::new(
                shape.clone(),
                vec![Value::Int(number), name.into(), description.into()],
            )
        },
    )))
}
