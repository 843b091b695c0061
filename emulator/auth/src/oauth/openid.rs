//! What the scopes let a client know of a user: the ID token, and `GET /oauth/userinfo`.

use serde_json::{Value as Json, json};

use super::{has_scope, without_empty};
use crate::caller::Caller;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Authorization, User};
use crate::reply::Reply;
use crate::request::Request;

/// In seconds, whatever `jwt_expiry` is.
const ID_TOKEN_LIFETIME: i64 = 3600;

pub(super) fn id_token(
    context: &Context,
    user: &User,
    authorization: &Authorization,
) -> Result<String> {
    let now = context.now();
    let allows = |scope| has_scope(&authorization.scope, scope);
    let mut claims = json!({
        "iss": context.issuer(),
        "sub": user.id,
        "aud": authorization.client_id,
        "exp": now.unix_seconds() + ID_TOKEN_LIFETIME,
        "iat": now.unix_seconds(),
        "nonce": authorization.nonce,
        "auth_time": user.last_sign_in_at.unwrap_or(now).unix_seconds(),
        "email": allows("email").then_some(&user.email),
        "email_verified": allows("email") && user.email_confirmed_at.is_some(),
        "phone_number": allows("phone").then_some(&user.phone),
        "phone_number_verified": allows("phone") && user.phone_confirmed_at.is_some(),
        "client_id": authorization.client_id,
    });
    if allows("profile") {
        add_profile(&mut claims, user);
    }
    Ok(context.keys.sign(&without_empty(claims))?)
}

/// A session of the project's own has no scopes, and so gets `sub` alone.
pub(crate) fn user_info(request: &Request) -> Result<Reply> {
    let Caller { user, session, .. } = request.read(|tx| Caller::load(tx, request))?;
    let allows = |scope| (session.as_ref()).is_some_and(|it| has_scope(&it.scopes, scope));
    let mut info = json!({
        "sub": user.id,
        "email": allows("email").then_some(&user.email),
        "email_verified": (allows("email") && user.email_confirmed_at.is_some()).then_some(true),
        "phone": allows("phone").then_some(&user.phone),
        "phone_verified": (allows("phone") && user.phone_confirmed_at.is_some()).then_some(true),
    });
    if allows("profile") {
        add_profile(&mut info, &user);
        info["user_metadata"] = json!(user.raw_user_meta_data);
    }
    Reply::json(&without_empty(info))
}

fn add_profile(claims: &mut Json, user: &User) {
    claims["name"] = json!(user.metadata_text(&["name"]).unwrap_or(&user.email));
    claims["picture"] = json!(user.metadata_text(&["picture", "avatar_url"]));
    claims["preferred_username"] = json!(user.metadata_text(&["preferred_username", "username"]));
    claims["updated_at"] = json!(user.updated_at.unix_seconds());
}
