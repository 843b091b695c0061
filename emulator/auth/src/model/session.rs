//! `auth.sessions`, with each session's refresh tokens and the methods that authenticated it.

use serde_json::Value as Json;
use uuid::Uuid;

use super::{OptionalText, Time, User, audit};
use crate::context::{Context, Transaction};
use crate::error::Result;
use crate::random;

labels! {
    /// How a user proved who they are: an entry of the `amr` claim.
    enum Method {
        Password = "password",
        Otp = "otp",
        Anonymous = "anonymous",
        OAuth = "oauth",
        Sso = "sso/saml",
        Totp = "totp",
        MfaPhone = "mfa/phone",
        MfaWebAuthn = "mfa/webauthn",
        MfaRecoveryCode = "mfa/recovery_code",
        Passkey = "passkey",
        Web3 = "web3",
        AuthorizationCode = "oauth_provider/authorization_code",
        Recovery = "recovery",
        Invite = "invite",
        MagicLink = "magiclink",
        EmailSignup = "email/signup",
        EmailChange = "email_change",
        TokenRefresh = "token_refresh",
    }
}

record! {
    #[derive(Clone, Debug)]
    struct Session in "auth.sessions" {
        id: Uuid,
        user_id: Uuid,
        created_at: Time,
        updated_at: Time,
        factor_id: Option<Uuid>,
        aal: OptionalText,
        not_after: Option<Time>,
        refreshed_at: Option<Time>,
        oauth_client_id: Option<Uuid>,
        scopes: OptionalText,
    }
}

/// The OAuth client that a session is for, and what the user let it have.
#[derive(Clone, Copy)]
pub(crate) struct Delegation<'a> {
    pub client_id: Uuid,
    pub scopes: &'a str,
}

impl Session {
    pub(crate) fn by_id(tx: &mut Transaction, id: Uuid) -> Result<Option<Session>> {
        tx.hold("id = $1", &[id.into()])
    }

    pub(crate) fn start(
        tx: &mut Transaction,
        user_id: Uuid,
        delegation: Option<Delegation>,
    ) -> Result<Session> {
        let (oauth_client_id, scopes) = delegation.map(|it| (it.client_id, it.scopes)).unzip();
        let (id, now) = (Uuid::new_v4(), tx.now());
        let client = &tx.context.client;
        tx.execute(
            "insert into auth.sessions
               (id, user_id, created_at, updated_at, aal, user_agent, ip, oauth_client_id, scopes)
             values ($1, $2, $3, $3, 'aal1', $4, $5, $6, $7)",
            &[
                id.into(),
                user_id.into(),
                now.into(),
                client.user_agent.as_ref().into(),
                (&client.address).into(),
                oauth_client_id.into(),
                scopes.into(),
            ],
        )?;
        Ok(Session {
            id,
            user_id,
            created_at: now,
            updated_at: now,
            factor_id: None,
            aal: "aal1".into(),
            not_after: None,
            refreshed_at: None,
            oauth_client_id,
            scopes: scopes.unwrap_or_default().into(),
        })
    }

    pub(crate) fn is_aal2(&self) -> bool {
        &*self.aal == "aal2"
    }

    /// Whether it is past its own end, or the project's `timebox`.
    pub(crate) fn has_ended(&self, context: &Context) -> bool {
        let timebox = context.settings().sessions.timebox;
        let ends = [self.not_after, timebox.map(|limit| self.created_at + limit)];
        ends.into_iter().flatten().any(|end| context.now() > end)
    }

    pub(crate) fn record_refresh(&self, tx: &mut Transaction) -> Result<()> {
        let client = &tx.context.client;
        tx.execute(
            "update auth.sessions set refreshed_at = $2, updated_at = $2, user_agent = $3, ip = $4
             where id = $1",
            &[
                self.id.into(),
                tx.now().into(),
                client.user_agent.as_ref().into(),
                (&client.address).into(),
            ],
        )
    }

    /// Ends the user's sessions, all but `keep`. Their refresh tokens go with them.
    pub(crate) fn end_all(tx: &mut Transaction, user_id: Uuid, keep: Option<Uuid>) -> Result<()> {
        tx.delete::<Session>(
            "user_id = $1 and id <> $2",
            &[user_id.into(), keep.unwrap_or_default().into()],
        )
    }

    pub(crate) fn add_method(&self, tx: &mut Transaction, method: Method) -> Result<()> {
        tx.execute(
            "insert into auth.mfa_amr_claims
               (id, session_id, created_at, updated_at, authentication_method)
             values ($1, $2, $3, $3, $4)
             on conflict (session_id, authentication_method) do update set updated_at = $3",
            &[
                Uuid::new_v4().into(),
                self.id.into(),
                tx.now().into(),
                method.label().into(),
            ],
        )
    }

    /// Each method's label and when it was last used, newest first.
    pub(crate) fn methods(&self, tx: &mut Transaction) -> Result<Vec<(String, Time)>> {
        let sql = "select authentication_method, updated_at from auth.mfa_amr_claims
                   where session_id = $1 order by updated_at desc";
        let rows = tx.query(sql, &[self.id.into()])?.rows;
        rows.iter()
            .map(|row| Ok((row[0].text()?.to_owned(), Time(row[1].timestamp()?))))
            .collect()
    }
}

record! {
    #[derive(Debug)]
    struct RefreshToken in "auth.refresh_tokens" {
        id: i64,
        token: String,
        user_id: String,
        parent: OptionalText,
        session_id: Option<Uuid>,
        revoked: bool,
        updated_at: Time,
    }
}

impl RefreshToken {
    pub(crate) const LENGTH: usize = 12;

    /// Stores a new token for the session, and gives its text.
    pub(crate) fn issue(
        tx: &mut Transaction,
        user: &mut User,
        session_id: Uuid,
        parent: Option<&str>,
    ) -> Result<String> {
        let token = random::text(random::BASE32_LOWER, Self::LENGTH);
        tx.execute(
            "insert into auth.refresh_tokens
               (instance_id, token, user_id, parent, session_id, revoked, created_at, updated_at)
             values ($1, $2, $3, $4, $5, false, $6, $6)",
            &[
                Uuid::nil().into(),
                (&token).into(),
                user.id.to_string().into(),
                parent.into(),
                session_id.into(),
                tx.now().into(),
            ],
        )?;
        update!(tx, user { last_sign_in_at })?;
        Ok(token)
    }

    /// The session's newest token that has not been used.
    pub(crate) fn live(tx: &mut Transaction, session_id: Uuid) -> Result<Option<RefreshToken>> {
        tx.find(
            "session_id = $1 and revoked = false order by id desc limit 1",
            &[session_id.into()],
        )
    }

    /// Revokes this token and issues its child.
    pub(crate) fn rotate(
        &mut self,
        tx: &mut Transaction,
        user: &mut User,
        session_id: Uuid,
    ) -> Result<String> {
        audit::record(tx, user, audit::Action::TokenRevoked, Json::Null)?;
        update!(tx, self { revoked: true })?;
        Self::issue(tx, user, session_id, Some(&self.token))
    }

    pub(crate) fn revoke_all(tx: &mut Transaction, session_id: Uuid) -> Result<()> {
        tx.execute(
            "update auth.refresh_tokens set revoked = true, updated_at = $2
             where session_id = $1 and revoked = false",
            &[session_id.into(), tx.now().into()],
        )
    }
}
