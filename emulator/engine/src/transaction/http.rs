//! Waiting for an HTTP response. The engine has no network: the server lends it a client.

use std::sync::{Arc, OnceLock};

use emulator_types::{Error, Result};

use super::Transaction;

/// Takes the response, on any thread.
pub type HttpReply = Box<dyn FnOnce(String) + Send>;

/// Starts a request. The extension's script says what the two texts hold.
pub(crate) type HttpClient = Box<dyn Fn(String, HttpReply) -> std::io::Result<()> + Send + Sync>;

impl Transaction {
    /// The response, or `None` if the database has no client. The statement's limits apply.
    pub fn exchange_http(&self, request: &str) -> Result<Option<String>> {
        let Some(client) = self.shared.http_client.get() else {
            return Ok(None);
        };
        let response = Arc::new(OnceLock::new());
        let (slot, backend) = (response.clone(), self.backend().clone());
        let reply = move |text| {
            slot.get_or_init(|| text);
            backend.wake();
        };
        client(request.to_owned(), Box::new(reply)).map_err(Error::internal)?;
        self.budget().wait(None, || response.get().is_some())?;
        Ok(response.get().cloned())
    }
}
