//! Adding a fault to a sandbox.

use emulator_platform::{Fault, Sandbox};

use super::{Refusal, Result};

const MOST_FAULTS: usize = 1000;
const LONGEST_DELAY_MS: u64 = 600_000;

pub(super) fn add(sandbox: &Sandbox, fault: Fault) -> Result<()> {
    let has_effect = fault.status.is_some()
        || fault.body.is_some()
        || fault.delay_ms.is_some()
        || fault.drop
        || fault.join.is_some();
    let complaints = [
        (
            !fault.path.starts_with('/'),
            "A fault's path starts with a slash, as in /rest/v1/notes.",
        ),
        (
            !has_effect,
            "A fault needs a status, body, delay_ms, drop or join.",
        ),
        (
            fault
                .status
                .is_some_and(|status| !(200..600).contains(&status)),
            "A fault's status is from 200 to 599.",
        ),
        (
            fault.delay_ms > Some(LONGEST_DELAY_MS),
            "A fault's delay is at most ten minutes.",
        ),
        (
            sandbox.faults.list().len() >= MOST_FAULTS,
            "This sandbox has too many faults. Clear them first.",
        ),
    ];
    if let Some((_, complaint)) = complaints.into_iter().find(|(applies, _)| *applies) {
        return Err(Refusal::bad_request(complaint));
    }
    sandbox.faults.add(fault);
    Ok(())
}
