//! `emulator serve`.

use std::io;
use std::net::TcpListener;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use actix_web::{App, HttpServer, rt, web};
use emulator_platform::Folder;
use serde::Deserialize;

use super::listen::Listeners;
use super::signals::Signals;
use crate::backend::fixture::Fixture;
use crate::backend::{Announcement, Backend, DataFolder, Options};
use crate::cli::Serve;
use crate::commands::{Location, coverage};
use crate::failure::{Failure, Result};
use crate::gateway::{self, Server};
use crate::project::Project;
use crate::status::Status;
use crate::terminal::{self, Style};
use crate::{built_in, wire};

/// Threads that speak HTTP. The engine has its own.
const MOST_HTTP_THREADS: usize = 4;
/// Longer than clients keep an idle connection, so that none is closed as they reuse it.
const KEEP_ALIVE: Duration = Duration::from_secs(600);

/// A server that is ready.
pub(super) struct Running {
    pub server: web::Data<Server>,
    pub announcement: Announcement,
    data: Option<DataFolder>,
}

/// Loads the project and serves it until Ctrl-C, SIGTERM or `stop`, or if asked until standard
/// input closes.
pub fn run(location: Location, flags: Serve) -> Result<ExitCode> {
    during(location, &flags, async |running, signals| {
        let (input_open, input_closed) = tokio::sync::oneshot::channel::<()>();
        if flags.exit_with_stdin {
            let reader = crate::small_thread("stdin").spawn(move || {
                let _ = io::copy(&mut io::stdin(), &mut io::sink());
                drop(input_open);
            });
            reader.map_err(cannot_serve)?;
        }
        announce(&running.server, running.data.as_ref(), &flags)?;
        if flags.open {
            open_browser(&running.server.status());
        }
        tokio::select! {
            _ = signals.next() => {}
            _ = running.server.backend.stop_requested.notified() => {}
            _ = input_closed, if flags.exit_with_stdin => {}
        }
        Ok(ExitCode::SUCCESS)
    })
}

/// Loads the project and serves it for as long as `work` takes.
pub(super) fn during(
    location: Location,
    flags: &Serve,
    work: impl AsyncFnOnce(&Running, &mut Signals) -> Result<ExitCode>,
) -> Result<ExitCode> {
    // The first query needs the table of built-ins, so another core makes it while the data opens.
    let _ = crate::small_thread("built-ins").spawn(emulator_types::all);
    let fixture = match &flags.fixture {
        Some(file) => Some(Fixture::read(file)?),
        None => location.bundled_state()?,
    };
    let mut project = Project::read(location.folder)?;
    if project.is_demo()
        && fixture
            .as_ref()
            .is_some_and(|fixture| !fixture.is_of(&project))
    {
        project = Project::read(Folder::Embedded(&[]))?;
    }
    let bundled_site = location.bundle.and_then(|it| it.site());
    let site = match flags.site.as_ref().or(bundled_site.as_ref()) {
        Some(directory) => Some(site_folder(directory)?),
        None => project.config.emulator.demo_app.then(built_in::app),
    };
    let in_memory = flags.memory || flags.fixture.is_some() && !location.is_data_given;
    let data = (!in_memory).then_some(DataFolder(location.data));
    let stored = data
        .as_ref()
        .map(|data| data.open()?.ok_or_else(|| data.in_use()))
        .transpose()?;
    let Listeners { http, db, ports } =
        Listeners::bind(flags.host, &flags.listen, &project.config)?;

    let site_url = site.as_ref().map(|_| ports.api_url());
    let options = Options {
        keep_going: flags.listen.keep_going,
        strict: flags.listen.strict,
        waits_for_up: flags.as_supabase,
        print_requests: !flags.quiet,
        fixture,
        site_url,
    };
    let backend = Arc::new(Backend::new(project, stored, options)?);
    backend.set_function_flags(flags.functions.clone());
    backend.start()?;
    backend.watch()?;
    if flags.coverage.is_some() {
        backend.coverage.start();
    }

    let is_open = flags.host.is_some_and(|host| !host.is_loopback());
    let announcement = Announcement {
        pid: std::process::id(),
        port: ports.api,
        token: uuid::Uuid::new_v4().to_string(),
    };
    if let Some(data) = &data {
        data.announce(&announcement)?;
    }
    let server = web::Data::new(Server {
        backend: backend.clone(),
        ports,
        api_url: ports.api_url(),
        site,
        is_open,
        command_token: announcement.token.clone(),
    });
    let running = Running {
        server,
        announcement,
        data,
    };
    let served = rt::System::new().block_on(async {
        let mut signals = Signals::listen().map_err(cannot_serve)?;
        let http = start_http(running.server.clone(), http).map_err(cannot_serve)?;
        crate::background::start(&running.server, &backend.main);
        rt::spawn(wire::serve(db, backend.clone()));
        let handle = http.handle();
        let worked = async {
            let outcome = work(&running, &mut signals).await;
            backend.close();
            handle.stop(false).await;
            outcome
        };
        let listened = async { http.await.map_err(cannot_serve) };
        tokio::try_join!(listened, worked).map(|((), code)| code)
    });
    running.data.iter().for_each(DataFolder::withdraw);
    if let Some(file) = &flags.coverage {
        let (folder, database) = (backend.project().shown_folder(), &backend.main.database);
        terminal::info(coverage::write(file, &folder, database, &backend.coverage)?);
    }
    served
}

/// Opens the app if the server serves one, else the console.
pub(super) fn open_browser(status: &Status) {
    let url = match status.site_url == status.api_url {
        true => &status.site_url,
        false => &status.console_url,
    };
    if open::that_detached(url).is_err() {
        terminal::info(format!("Open {url} in a browser."));
    }
}

pub(super) fn cannot_serve(error: io::Error) -> Failure {
    Failure::new(format!("Cannot serve: {error}."))
}

pub fn site_folder(directory: &Path) -> Result<Folder> {
    if !directory.join("index.html").is_file() {
        let directory = directory.display();
        return Err(Failure::new(format!(
            "{directory} has no index.html. Build the app, and give --site the folder that it writes."
        )));
    }
    Ok(Folder::Disk(directory.to_owned()))
}

fn start_http(
    server: web::Data<Server>,
    listeners: Vec<TcpListener>,
) -> io::Result<actix_web::dev::Server> {
    let threads = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MOST_HTTP_THREADS);
    let mut http = HttpServer::new(move || {
        App::new()
            .app_data(server.clone())
            .default_service(web::to(gateway::handle))
    })
    .workers(threads)
    .keep_alive(KEEP_ALIVE)
    // Browsers open connections well before they use them.
    .client_request_timeout(KEEP_ALIVE)
    .tcp_nodelay(true)
    .disable_signals();
    for listener in listeners {
        http = http.listen(listener)?;
    }
    Ok(http.run())
}

/// Says that the server is ready, to a program or to a person.
fn announce(server: &Server, data: Option<&DataFolder>, flags: &Serve) -> Result<()> {
    let project = server.backend.project();
    if server.is_open && project.keys.are_public() {
        terminal::warning(
            "The API is open to the network with Supabase's public default keys, so anyone who can reach it can read \
             and change all data. Set auth.jwt_secret, auth.secret_key and auth.signing_keys_path in config.toml.",
        );
    }
    terminal::flush();
    if flags.json {
        return terminal::print(&format!("{}\n", serde_json::json!(server.status())));
    }
    let mut rows = server.status().rows();
    if let Some(host) = flags.host.filter(|_| server.is_open) {
        rows.push((
            "Network",
            format!(
                "http://{}",
                std::net::SocketAddr::new(host, server.ports.api)
            ),
        ));
    }
    rows.push((
        "Data",
        data.map_or("in memory only".to_owned(), |data| {
            data.0.display().to_string()
        }),
    ));
    let logins = logins(&project.config.folder);
    rows.extend(
        logins
            .into_iter()
            .enumerate()
            .map(|(index, login)| (if index == 0 { "Sign in as" } else { "" }, login)),
    );
    let heading = terminal::paint(Style::Bold, format!("Serving {}", project.name()));
    terminal::print(&format!("{heading}\n\n{}\n", terminal::columns(&rows)))
}

/// The first few users of `users.toml`, each with their password.
fn logins(folder: &Folder) -> Vec<String> {
    #[derive(Deserialize)]
    struct Users {
        user: Vec<Login>,
    }
    #[derive(Deserialize)]
    struct Login {
        email: Option<String>,
        phone: Option<String>,
        password: Option<String>,
    }
    let users = folder
        .read_toml::<Users>("users.toml")
        .ok()
        .flatten()
        .map_or_else(Vec::new, |users| users.user);
    let show = |login: Login| {
        Some(format!(
            "{:<24} {}",
            login.email.or(login.phone)?,
            login.password?
        ))
    };
    users.into_iter().filter_map(show).take(10).collect()
}
