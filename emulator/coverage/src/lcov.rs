//! A report in LCOV's format. A policy is a line with two branches for each command: allowed, and
//! refused.

use std::collections::BTreeMap;
use std::path::Path;

use emulator_engine::catalog::Origin;

use crate::Report;

/// What is known of one file.
#[derive(Default)]
struct Record {
    /// By name, the line and the calls.
    functions: BTreeMap<String, (u32, u64)>,
    /// By line, how often each branch was taken.
    branches: BTreeMap<u32, Vec<u64>>,
    lines: BTreeMap<u32, u64>,
}

#[derive(Default)]
struct Records<'a>(BTreeMap<&'a str, Record>);

impl<'a> Records<'a> {
    /// The record of an object's file, with its line counted.
    fn at(&mut self, origin: &'a Option<Origin>, times: u64) -> Option<(&mut Record, u32)> {
        let Origin { file, line } = origin.as_ref()?;
        let record = self.0.entry(file).or_default();
        *record.lines.entry(*line).or_default() += times;
        Some((record, *line))
    }
}

impl Record {
    fn add_function(&mut self, name: &str, line: u32, calls: u64) {
        let mut name = name.replace(|it: char| it == ',' || it.is_control(), "_");
        if self.functions.contains_key(&name) {
            name = format!("{name}:{line}");
        }
        self.functions.insert(name, (line, calls));
    }

    fn write(&self, path: &Path) -> String {
        let mut out = vec![format!("TN:\nSF:{}", path.display())];
        let mut totals = Vec::new();
        let mut total = |kind: &str, counts: Vec<u64>| {
            let hit = counts.iter().filter(|it| **it > 0).count();
            totals.push(format!("{kind}F:{}\n{kind}H:{hit}", counts.len()));
        };
        total("FN", self.functions.values().map(|it| it.1).collect());
        total("BR", self.branches.values().flatten().copied().collect());
        total("L", self.lines.values().copied().collect());

        let functions = || self.functions.iter();
        out.extend(functions().map(|(name, (line, _))| format!("FN:{line},{name}")));
        out.extend(functions().map(|(name, (_, calls))| format!("FNDA:{calls},{name}")));
        out.push(totals.remove(0));
        for (line, branches) in &self.branches {
            let numbered = branches.iter().enumerate();
            out.extend(numbered.map(|(at, taken)| format!("BRDA:{line},0,{at},{taken}")));
        }
        out.push(totals.remove(0));
        out.extend((self.lines.iter()).map(|(line, runs)| format!("DA:{line},{runs}")));
        out.push(totals.remove(0));
        out.join("\n") + "\nend_of_record\n"
    }
}

impl Report {
    /// As LCOV, for a project whose files are in `folder`.
    pub fn lcov(&self, folder: &Path) -> String {
        let mut records = Records::default();
        for policy in &self.policies {
            let times = policy.allowed + policy.refused;
            if let Some((record, line)) = records.at(&policy.origin, times) {
                let ways = [("allowed", policy.allowed), ("refused", policy.refused)];
                let possible = ways
                    .iter()
                    .filter(|it| it.1 > 0 || policy.never.contains(&it.0));
                (record.branches.entry(line).or_default()).extend(possible.map(|it| it.1));
            }
        }
        for trigger in &self.triggers {
            if let Some((record, line)) = records.at(&trigger.origin, trigger.calls) {
                let name = format!("{} on {}", trigger.name, trigger.table);
                record.add_function(&name, line, trigger.calls);
            }
        }
        for function in &self.functions {
            if let Some((record, line)) = records.at(&function.origin, function.calls) {
                record.add_function(&function.name, line, function.calls);
                (record.lines).extend(function.lines.iter().map(|it| (it.line, it.runs)));
            }
        }
        let files = records.0.iter();
        files
            .map(|(file, it)| it.write(&folder.join(file)))
            .collect()
    }
}
