//! The text and JSON forms of a plan, laid out as Postgres lays them out.

use std::time::Duration;

use serde_json::{Map, Value as Json, json};

use super::nodes::Node;
use crate::execute::Work;

/// The times that follow the plan, by name.
type Times<'a> = &'a [(&'static str, Duration)];

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

/// The time to the first row, the whole time and the rows, each for one loop.
fn averages(work: Work) -> (f64, f64, u64) {
    let loops = work.loops.max(1);
    let each = |time: Duration| milliseconds(time.div_f64(loops as f64));
    let rows = (work.rows + loops / 2) / loops;
    (each(work.until_first_row), each(work.in_all), rows)
}

pub(super) fn text(root: &Node, times: Times, timing: bool) -> Vec<String> {
    let mut lines = Vec::new();
    write_node(root, None, timing, &mut lines);
    let summary = |(name, time): &(_, _)| format!("{name}: {:.3} ms", milliseconds(*time));
    lines.extend(times.iter().map(summary));
    lines
}

/// `indent` is where the arrow stands. The root has none.
fn write_node(node: &Node, indent: Option<usize>, timing: bool, lines: &mut Vec<String>) {
    let mut indent = indent;
    if let (Some(label), Some(at)) = (&node.label, &mut indent) {
        lines.push(format!("{}{label}", " ".repeat(*at)));
        *at += 2;
    }
    let arrow = indent.map_or(String::new(), |at| " ".repeat(at) + "->  ");
    let actual = node.work.map_or(String::new(), |work| {
        let ((first, all, rows), loops) = (averages(work), work.loops);
        match loops {
            0 => " (never executed)".into(),
            _ if timing => format!(" (actual time={first:.3}..{all:.3} rows={rows} loops={loops})"),
            _ => format!(" (actual rows={rows} loops={loops})"),
        }
    });
    lines.push(format!("{arrow}{}{actual}", node.title));
    let inner = arrow.len() + 2;
    for (name, value) in &node.details {
        let value = match value {
            Json::Number(count) if count.as_u64() == Some(0) => continue,
            Json::String(text) => text.clone(),
            Json::Array(keys) => {
                (keys.iter().filter_map(Json::as_str).collect::<Vec<_>>()).join(", ")
            }
            other => other.to_string(),
        };
        lines.push(format!("{}{name}: {value}", " ".repeat(inner)));
    }
    for child in &node.children {
        write_node(child, Some(inner), timing, lines);
    }
}

pub(super) fn json(root: &Node, times: Times, timing: bool) -> String {
    let mut whole = Map::from_iter([("Plan".to_owned(), json_node(root, timing))]);
    whole.extend((times.iter()).map(|(name, time)| ((*name).into(), milliseconds(*time).into())));
    format!("{:#}", json!([whole]))
}

fn json_node(node: &Node, timing: bool) -> Json {
    let mut members = node.identity.clone();
    members.extend((node.label.iter()).map(|label| ("Subplan Name", json!(label))));
    if let Some(work) = node.work {
        let (first, all, rows) = averages(work);
        if timing {
            members.extend([
                ("Actual Startup Time", first.into()),
                ("Actual Total Time", all.into()),
            ]);
        }
        members.extend([
            ("Actual Rows", rows.into()),
            ("Actual Loops", work.loops.into()),
        ]);
    }
    members.extend(node.details.iter().cloned());
    if !node.children.is_empty() {
        let children = node.children.iter().map(|child| json_node(child, timing));
        members.push(("Plans", children.collect()));
    }
    members.into_iter().collect()
}
