//! Taking the three ports.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};

use emulator_platform::Config;

use crate::cli::Listen;
use crate::failure::{Failure, Result};
use crate::status::Ports;

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

/// Sockets that are listening. Clients that connect early wait until the server is ready.
pub(super) struct Listeners {
    /// Those of the API and of the mail port.
    pub http: Vec<TcpListener>,
    pub db: TcpListener,
    pub ports: Ports,
}

impl Listeners {
    pub fn bind(host: Option<IpAddr>, flags: &Listen, config: &Config) -> Result<Self> {
        let configured = Ports::configured(config);
        let unless_free = |port| if flags.port == Some(0) { 0 } else { port };
        let host = host.unwrap_or(LOOPBACK);
        let (api, api_port) = bind(host, flags.port.unwrap_or(configured.api), "--port")?;
        let (db, db_port) = bind(
            LOOPBACK,
            flags.db_port.unwrap_or(unless_free(configured.db)),
            "--db-port",
        )?;
        let mut ports = Ports {
            api: api_port,
            db: db_port,
            mail: configured.mail,
        };
        let mut http = vec![api];
        if config.inbucket.enabled || flags.mail_port.is_some() {
            let (mail, port) = bind(
                LOOPBACK,
                flags.mail_port.unwrap_or(unless_free(configured.mail)),
                "--mail-port",
            )?;
            http.push(mail);
            ports.mail = port;
        }
        // The printed URLs say 127.0.0.1, and `localhost` may mean ::1. Either is already covered
        // where binding it fails, or is absent from this machine.
        for loopback in [LOOPBACK, Ipv6Addr::LOCALHOST.into()] {
            http.extend(TcpListener::bind((loopback, api_port)));
        }
        Ok(Self { http, db, ports })
    }
}

fn bind(host: IpAddr, port: u16, flag: &str) -> Result<(TcpListener, u16)> {
    let bound = TcpListener::bind((host, port))
        .and_then(|listener| Ok((listener.local_addr()?.port(), listener)));
    bound.map(|(port, listener)| (listener, port)).map_err(|error| {
        Failure::new(match error.kind() {
            io::ErrorKind::AddrInUse => format!("Port {port} is already in use{}: stop what is listening on it, or choose another with {flag}.", holder(port)),
            io::ErrorKind::AddrNotAvailable => format!("{host} is not an address of this machine: give --host one that is, or 0.0.0.0."),
            _ => format!("Cannot listen on {} ({error}): choose another port with {flag}.", SocketAddr::new(host, port)),
        })
    })
}

/// Who listens on a port, if the system will tell.
fn holder(port: u16) -> String {
    let process = listeners::get_process_by_port(port, listeners::Protocol::TCP);
    process.map_or(String::new(), |it| {
        format!(" by {} (process {})", it.name, it.pid)
    })
}
