//! What Postgres's background workers do: pg_cron's jobs and pg_net's requests. The `http`
//! extension's requests are sent from here too.
//!
//! Each sandbox has one task for each. They hold it weakly, so that it can still expire.

pub mod cron;
mod http;
mod net;

use std::sync::Arc;

use actix_web::rt;
use emulator_platform::Sandbox;
use emulator_platform::outbound::Outbound;
use tokio::sync::Notify;

use crate::gateway::Server;

/// Starts a sandbox's workers. They end when it closes.
pub fn start(server: &Server, sandbox: &Arc<Sandbox>) {
    let outbound = sandbox.outbound.get_or_init(|| Outbound {
        port: server.ports.api,
        configured_port: server.backend.project().config.api.port,
        sandbox: sandbox.id.clone(),
        traffic: sandbox.traffic.clone(),
    });
    http::connect(sandbox, outbound.clone());
    let jobs = cron::work(Arc::downgrade(sandbox), on_write(sandbox, "cron", "job"));
    let queued = on_write(sandbox, "net", "http_request_queue");
    let requests = net::work(Arc::downgrade(sandbox), outbound.clone(), queued);
    let closed = sandbox.closed();
    rt::spawn(async move {
        tokio::select! {
            () = closed => {}
            () = jobs => {}
            () = requests => {}
        }
    });
}

/// Is notified by each commit that writes a table.
fn on_write(sandbox: &Sandbox, schema: &'static str, table: &'static str) -> Arc<Notify> {
    let written = Arc::new(Notify::new());
    let notify = written.clone();
    sandbox.database.on_commit(move |commit| {
        let watched = commit.catalog.relation_named(schema, table);
        if watched.is_some_and(|watched| commit.tables.contains(&watched.oid)) {
            notify.notify_one();
        }
    });
    written
}
