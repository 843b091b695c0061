//! `/provider/authorize`: the page on which a person picks or types an account, or refuses.

use serde_json::json;

use super::provider::Account;
use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::message::template::{Output, render};
use crate::model::{FlowState, Identity};
use crate::redirect;
use crate::reply::Reply;
use crate::request::Request;

pub(crate) fn show(request: &Request) -> Result<Reply> {
    request.read(|tx| {
        let flow = super::open_flow(tx, request)?;
        page(tx, &flow, request.parameter("login_hint"), "")
    })
}

pub(crate) fn choose(request: &Request) -> Result<Reply> {
    request.read(|tx| {
        let flow = super::open_flow(tx, request)?;
        let state = flow.id.to_string();
        let callback = format!("{}/callback?state={state}", tx.base_url);
        if !request.parameter("cancel").is_empty() {
            let refusal = [
                ("error", "access_denied"),
                ("error_description", "The user denied the request"),
            ];
            return Ok(Reply::see_other(redirect::with_query(&callback, &refusal)));
        }
        let (email, name) = (request.parameter("email"), request.parameter("name"));
        match Account::of(tx, &flow.provider_type, email, name, &state) {
            Ok(account) => Ok(Reply::see_other(redirect::with_query(
                &callback,
                &[("code", &account.sign(tx)?)],
            ))),
            Err(error) if error.status == 400 => {
                page(tx, &flow, email, "Enter a valid email address.")
            }
            Err(error) => Err(error),
        }
    })
}

fn page(tx: &mut Transaction, flow: &FlowState, email: &str, problem: &str) -> Result<Reply> {
    let condition = "provider = $1 and email is not null order by last_sign_in_at desc limit 20";
    let known: Vec<Identity> = tx.all(condition, &[(&flow.provider_type).into()])?;
    let data = json!({
        "Provider": display_name(&flow.provider_type),
        "Accounts": known,
        "Email": email,
        "Problem": problem,
    });
    let page =
        render(include_str!("chooser.html"), &data, Output::Html).map_err(Error::unexpected)?;
    Ok(Reply::html(page)
        .with_header("cache-control", "no-store")
        .with_header(
            "content-security-policy",
            "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
        ))
}

fn display_name(provider: &str) -> String {
    match provider.trim_end_matches("_oidc") {
        "github" => "GitHub".into(),
        "gitlab" => "GitLab".into(),
        "linkedin" => "LinkedIn".into(),
        "workos" => "WorkOS".into(),
        name if name.starts_with("sso:") => "single sign-on".into(),
        name => name
            .chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(name.chars().skip(1))
            .collect(),
    }
}
