//! Making sure that one of the Supabase CLI's commands means the local database.

use super::server::status;
use crate::cli::supabase::Target;
use crate::cli::{Place, hosted, needs_real_cli};
use crate::commands::Location;
use crate::failure::Result;
use crate::project::Project;

/// Where such a command works.
pub fn local(place: &Place, target: &Target) -> Result<Location> {
    require_local(place, target)?;
    Location::find_as_supabase(place)
}

/// Fails for a hosted project, and for any URL but that of the project's own database.
pub fn require_local(place: &Place, target: &Target) -> Result<()> {
    let url = target.db_url.as_ref().or(target.remote.as_ref());
    if target.linked || target.project_ref.is_some() || url.is_some_and(|url| !url.contains("://"))
    {
        return Err(hosted("A command for a linked project"));
    }
    let Some(url) = url else {
        return Ok(());
    };
    let location = Location::find_as_supabase(place)?;
    let project = Project::read(location.folder.clone())?;
    let running = status::of_running(&location)?;
    let own = running
        .unwrap_or_else(|| status::configured(&project))
        .db_url;
    match address(url) == address(&own) {
        true => Ok(()),
        false => Err(needs_real_cli(
            "That URL",
            "is not the emulator's database, and it reaches no other",
        )),
    }
}

/// The host, port and database of a URL.
fn address(url: &str) -> String {
    let url = url.split('?').next().unwrap_or(url);
    url.rsplit('@')
        .next()
        .unwrap_or(url)
        .replace("localhost:", "127.0.0.1:")
}
