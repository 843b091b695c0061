//! `db lint` and `db advisors`.

use emulator_engine::Database;
use emulator_schema::advisors::{self, Category, Level};
use emulator_schema::lint::{self, Issue};
use serde_json::{Value, json};

use crate::cli::supabase::{Advisors, Lint};
use crate::commands::task::Report;
use crate::failure::Result;

pub fn lint(database: &Database, flags: &Lint) -> Result<Report> {
    let mut functions = lint::issues(database, &flags.schema)?;
    let reaches =
        |issue: &Issue, level: &str| level == "warning" || level == "error" && issue.is_error();
    functions.retain_mut(|(_, issues)| {
        issues.retain(|it| reaches(it, &flags.level));
        !issues.is_empty()
    });
    let fails = functions
        .iter()
        .flat_map(|it| &it.1)
        .any(|it| reaches(it, &flags.fail_on));
    let listed = functions.iter().map(|(name, issues)| {
        json!({"function": name, "issues": issues.iter().map(Issue::to_json).collect::<Value>()})
    });
    let mut report = listing(
        listed.collect(),
        "No schema errors found",
        fails,
        &flags.fail_on,
    );
    if flags.fail_on == "warning" {
        let gap = "Of plpgsql_check's warnings, the emulator gives only those of unused names and a missing RETURN.";
        report.remarks.push(format!("warning: {gap}"));
    }
    Ok(report)
}

pub fn advisors(database: &Database, flags: &Advisors) -> Result<Report> {
    let reaches = |level: Level, lowest: &str| match lowest {
        "info" => true,
        "warn" => level >= Level::Warn,
        "error" => level == Level::Error,
        _ => false,
    };
    let mut findings = advisors::findings(database)?;
    findings.retain(|finding| {
        let is_asked = match finding.rule.category {
            Category::Security => flags.kind != "performance",
            Category::Performance => flags.kind != "security",
        };
        is_asked && reaches(finding.rule.level, &flags.level)
    });
    let fails = findings
        .iter()
        .any(|it| reaches(it.rule.level, &flags.fail_on));
    let listed = findings.iter().map(|it| it.to_json());
    Ok(listing(
        listed.collect(),
        "No issues found",
        fails,
        &flags.fail_on,
    ))
}

fn listing(found: Vec<Value>, if_none: &str, fails: bool, fail_on: &str) -> Report {
    if found.is_empty() {
        return Report::remark(if_none.to_owned());
    }
    Report {
        error: fails.then(|| format!("fail-on is set to {fail_on}, non-zero exit")),
        ..Report::output(format!("{:#}\n", Value::from(found)))
    }
}
