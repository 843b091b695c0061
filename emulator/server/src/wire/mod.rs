//! The Postgres port, for `psql` and drivers.
//!
//! Each connection has a thread and a session. The database name picks the sandbox: `postgres` is
//! the main one, and any other is named by its id. A name can also be one that CREATE DATABASE made.
//! `pgwire` frames the messages.

mod binary;
mod binary_copy;
mod connection;
mod extended;
mod results;
mod socket;
mod startup;

use std::collections::HashMap;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use emulator_engine::{Backend as Process, Cluster};
use emulator_platform::{STACK_SIZE, Sandbox};
use emulator_types::error;
use futures_util::future::{Either, select};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, oneshot};

use crate::backend::Backend;
use connection::Connection;
use socket::Socket;

const MAX_CONNECTIONS: usize = 1000;

/// What the connections share.
struct Port {
    backend: Arc<Backend>,
    cluster: Arc<Cluster>,
    /// By process id and secret, as a cancel request names them.
    cancellers: Mutex<HashMap<(i32, i32), Arc<Process>>>,
}

/// Accepts connections for as long as the future is polled.
pub async fn serve(listener: TcpListener, backend: Arc<Backend>) {
    let listener = listener
        .set_nonblocking(true)
        .and_then(|()| tokio::net::TcpListener::from_std(listener));
    let listener = match listener {
        Ok(listener) => listener,
        Err(cause) => {
            return crate::terminal::warning(format!("Cannot serve the Postgres port: {cause}."));
        }
    };
    let port = Arc::new(Port {
        cluster: Arc::new(Cluster::new(backend.main.database.clone())),
        backend,
        cancellers: Mutex::default(),
    });
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    loop {
        let Ok(stream) = listener
            .accept()
            .await
            .and_then(|(stream, _)| stream.into_std().map(Arc::new))
        else {
            // Most likely the process is out of file descriptors, which passes.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let (port, place) = (port.clone(), places.clone().try_acquire_owned());
        tokio::spawn(async move {
            // A connection that breaks concerns only its client.
            let _ = match place {
                Ok(_held) => attend(stream, port).await,
                Err(_) => refuse(stream).await,
            };
        });
    }
}

/// Tells a client that there are too many.
async fn refuse(stream: Arc<TcpStream>) -> std::io::Result<()> {
    let error = error!(TOO_MANY_CONNECTIONS, "sorry, too many clients already");
    let _ = Socket::new(stream.clone())?.fatal::<()>(&error);
    // Closing with the client's greeting unread resets the connection, and Windows then drops the
    // error if the client has yet to read it.
    stream.shutdown(std::net::Shutdown::Write)?;
    tokio::time::sleep(Duration::from_secs(2)).await;
    Ok(())
}

/// Runs a connection on its own thread, and ends it if its sandbox closes.
async fn attend(stream: Arc<TcpStream>, port: Arc<Port>) -> std::io::Result<()> {
    let socket = Socket::new(stream.clone())?;
    let (tell_connected, connected) = oneshot::channel::<(Arc<Sandbox>, Arc<Process>)>();
    let (running, ended) = oneshot::channel::<()>();
    let thread = std::thread::Builder::new()
        .name("postgres".to_owned())
        .stack_size(STACK_SIZE);
    thread.spawn(move || {
        let _running = running;
        if let Ok(Some((mut connection, sandbox))) = Connection::accept(socket, &port) {
            let _ = tell_connected.send((sandbox, connection.session.backend().clone()));
            let _ = connection.run();
            port.cancellers.lock().remove(&connection.key);
        }
    })?;
    if let Ok((sandbox, process)) = connected.await
        && let Either::Left(_) = select(pin!(sandbox.closed()), ended).await
    {
        process.terminate();
    }
    stream.shutdown(Shutdown::Both)
}
