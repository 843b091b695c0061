//! What a flow knows of its surroundings, and the transaction that it works in.

use std::net::IpAddr;
use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};

use emulator_engine::{Access, Identity, Outcome, Session};
use emulator_platform::config::Auth;
use emulator_platform::outbound::Outbound;
use emulator_platform::{Call, Clock, Config, Keys, Message};
use emulator_types::Value;

use crate::error::{Error, Result};
use crate::model::Time;

/// How long upstream lets a request take. Here it bounds each wait for a lock.
const LONGEST_REQUEST: Duration = Duration::from_secs(10);

/// The settings, the clock, and who is asking.
pub(crate) struct Context {
    pub config: Arc<Config>,
    pub keys: Arc<Keys>,
    pub clock: Clock,
    /// The public URL of `/auth/v1`.
    pub base_url: String,
    /// The `aud` of the users that this request can see.
    pub audience: String,
    /// Where links lead once they have been followed. It has passed the allow list.
    pub redirect_to: String,
    pub client: Client,
    /// The way to HTTP hooks.
    pub outbound: Option<Outbound>,
}

/// The other end of the connection.
pub(crate) struct Client {
    pub address: String,
    pub user_agent: Option<String>,
}

impl Client {
    /// Whether it has this address. Loopback addresses count as one, since `localhost` may be
    /// either of two, which Supabase's container sees as the same.
    pub(crate) fn is_at(&self, address: IpAddr) -> bool {
        self.address.parse().is_ok_and(|own: IpAddr| {
            own == address
                || [own, address]
                    .iter()
                    .all(|it| it.to_canonical().is_loopback())
        })
    }
}

impl Context {
    /// The context of work that no client asked for.
    pub(crate) fn new(config: &Arc<Config>, keys: &Arc<Keys>, clock: Clock, api_url: &str) -> Self {
        Self {
            config: config.clone(),
            keys: keys.clone(),
            clock,
            base_url: format!("{api_url}/auth/v1"),
            audience: "authenticated".to_owned(),
            redirect_to: config.auth.site_url.clone(),
            client: Client {
                address: "127.0.0.1".to_owned(),
                user_agent: None,
            },
            outbound: None,
        }
    }

    pub(crate) fn of(call: &Call) -> Self {
        let clock = call.sandbox.clock.clone();
        Self {
            outbound: call.sandbox.outbound.get().cloned(),
            ..Self::new(&call.config, &call.keys, clock, &call.api_url)
        }
    }

    pub(crate) fn settings(&self) -> &Auth {
        &self.config.auth
    }

    pub(crate) fn now(&self) -> Time {
        Time(self.clock.unix_micros())
    }

    /// The `iss` claim.
    pub(crate) fn issuer(&self) -> &str {
        self.settings()
            .jwt_issuer
            .as_deref()
            .unwrap_or(&self.base_url)
    }

    pub(crate) fn allows_redirect(&self, target: &str) -> bool {
        let settings = self.settings();
        crate::redirect::is_allowed(
            target,
            &settings.site_url,
            &settings.additional_redirect_urls,
        )
    }

    /// Runs `work` in one transaction, then delivers its mail if the transaction committed.
    pub(crate) fn transaction<T>(
        &self,
        call: &Call,
        access: Access,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        let identity = Identity::new("supabase_auth_admin")
            .with("lock_timeout", LONGEST_REQUEST.as_millis().to_string());
        let started = Instant::now();
        let (result, messages) =
            call.sandbox
                .database
                .transaction(access, &identity, |session| {
                    let mut tx = Transaction::new(session, self);
                    tx.takes_locks = matches!(access, Access::Write);
                    let result = work(&mut tx);
                    tx.session.notes.drain(..).for_each(|note| call.note(note));
                    match result {
                        Err(error)
                            if error.is_lock_refusal() && started.elapsed() >= LONGEST_REQUEST =>
                        {
                            let message =
                                "Processing this request timed out, please retry after a moment.";
                            Err(Error::request_timeout(message).with(error.detail))
                        }
                        Err(error) if !error.keeps_changes => Err(error),
                        result => Ok((result, tx.messages)),
                    }
                })?;
        for message in messages {
            call.sandbox.outbox.send(message);
        }
        result
    }
}

/// An open transaction. It dereferences to its [`Context`].
pub(crate) struct Transaction<'a> {
    pub session: &'a mut Session,
    pub context: &'a Context,
    /// Mail and SMS to deliver on commit.
    pub messages: Vec<Message>,
    /// Whether loading a user, a session or a flow also locks it.
    pub takes_locks: bool,
}

impl<'a> Transaction<'a> {
    pub(crate) fn new(session: &'a mut Session, context: &'a Context) -> Self {
        Self {
            session,
            context,
            messages: Vec::new(),
            takes_locks: false,
        }
    }

    pub(crate) fn query(&mut self, sql: &str, values: &[Value]) -> Result<Outcome> {
        Ok(self.session.query(sql, values)?)
    }

    pub(crate) fn execute(&mut self, sql: &str, values: &[Value]) -> Result<()> {
        self.query(sql, values).map(drop)
    }
}

impl Deref for Transaction<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.context
    }
}
