//! Auditing a sandbox as it is now.

use emulator_audit::Report;
use emulator_platform::{Call, blocking};
use serde::{Deserialize, Serialize};

use super::Result;
use super::sandboxes::{self, Address};
use crate::gateway::Server;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Options {
    /// Serves the audit's copy as a sandbox, in which its calls can be sent again.
    keep: bool,
}

#[derive(Serialize)]
pub(super) struct Audited {
    #[serde(flatten)]
    report: Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    sandbox: Option<Address>,
}

pub(super) async fn run(
    server: &Server,
    call: &Call,
    Options { keep }: Options,
) -> Result<Audited> {
    let call = call.clone();
    let audit = move || -> Result<_> {
        let (sandbox, config, keys) = (&call.sandbox, &call.config, &call.keys);
        if !keep {
            return Ok((crate::audit::run(sandbox, config, keys)?, None));
        }
        let (report, kept) = crate::audit::run_and_keep(sandbox, config, keys)?;
        Ok((report, Some(kept)))
    };
    let (report, kept) = blocking(audit).await?;
    let sandbox = kept.map(|it| sandboxes::start(server, &it, None));
    Ok(Audited {
        report,
        sandbox: sandbox.transpose()?,
    })
}
