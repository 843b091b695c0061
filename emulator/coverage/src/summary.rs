//! A report for a person to read.

use std::path::Path;

use emulator_engine::catalog::Origin;

use crate::Report;

/// How many gaps of each kind are named.
const MOST_NAMED: usize = 20;

impl Report {
    /// What was missed, and then the totals, for a project whose files are in `folder`.
    pub fn summary(&self, folder: &Path) -> String {
        let at = |origin: &Option<Origin>, what: String| match origin {
            Some(it) => format!(
                "  {}:{}  {what}\n",
                folder.join(&it.file).display(),
                it.line
            ),
            None => format!("  {what}\n"),
        };
        let policies = self.policies.iter().filter(|it| !it.never.is_empty());
        let policies = policies.map(|it| {
            let (command, never) = (it.command, it.never.join(" or "));
            let what = format!(
                "{command} on {}: \"{}\" never {never} a row",
                it.table, it.name
            );
            at(&it.origin, what)
        });
        let triggers = self.triggers.iter().filter(|it| it.calls == 0);
        let triggers = triggers.map(|it| {
            at(
                &it.origin,
                format!("{} on {} never fired", it.name, it.table),
            )
        });
        let functions = self.functions.iter().filter(|it| it.calls == 0);
        let functions = functions.map(|it| at(&it.origin, format!("{}() never ran", it.name)));
        let kinds: [(_, _, Vec<String>); 3] = [
            (
                "Policies, both ways",
                self.policies.len(),
                policies.collect(),
            ),
            ("Triggers", self.triggers.len(), triggers.collect()),
            ("Functions", self.functions.len(), functions.collect()),
        ];

        let (mut gaps, mut totals) = (String::new(), String::new());
        let mut total = |label: &str, all: usize, missed: usize| {
            if all > 0 {
                let hit = all - missed;
                totals += &format!("  {label:<21}{hit} of {all} ({}%)\n", hit * 100 / all);
            }
        };
        for (label, all, missed) in kinds {
            total(label, all, missed.len());
            gaps.extend(missed.iter().take(MOST_NAMED).cloned());
            if let Some(more @ 1..) = missed.len().checked_sub(MOST_NAMED) {
                gaps += &format!("  and {more} more\n");
            }
        }
        let lines = || self.functions.iter().flat_map(|it| &it.lines);
        let unrun = lines().filter(|it| it.runs == 0);
        total("PL/pgSQL lines", lines().count(), unrun.count());
        match (gaps.is_empty(), totals.is_empty()) {
            (_, true) => "The project has no policies, triggers or functions to cover.\n".into(),
            (true, _) => format!("Coverage of the backend\n{totals}"),
            _ => format!("Not covered\n{gaps}\nCoverage of the backend\n{totals}"),
        }
    }
}
