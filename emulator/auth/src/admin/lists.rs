//! `GET /admin/users` and `GET /admin/audit`, a page at a time.

use emulator_types::Value;
use serde_json::{Value as Json, json};
use uuid::Uuid;

use crate::error::{During, Error, Result};
use crate::model::{Record, User, audit};
use crate::redirect;
use crate::reply::Reply;
use crate::request::Request;

pub(crate) fn users(request: &Request) -> Result<Reply> {
    let order = match request.parameter("sort").to_lowercase().as_str() {
        "" | "created_at" | "created_at desc" => "created_at desc",
        "created_at asc" => "created_at",
        sort => {
            return Err(Error::invalid(format!(
                "Bad Sort Parameters: cannot sort by '{sort}'"
            )));
        }
    };
    let condition = "instance_id = $1 and aud = $2
        and ($3 = '%%' or email like $3 or raw_user_meta_data ->> 'full_name' ilike $3)";
    let values = [
        Uuid::nil().into(),
        (&request.audience).into(),
        containing(request.parameter("filter")),
    ];
    let page = Page::<User>::read(request, condition, order, &values)
        .during("Database error finding users")?;
    // Upstream loads neither identities nor factors for a list.
    let without_identities = |user: &User| {
        let mut user = json!(user);
        user["identities"] = Json::Null;
        user
    };
    let users: Vec<_> = page.items.iter().map(without_identities).collect();
    page.reply(request, &json!({ "users": users, "aud": request.audience }))
}

pub(crate) fn audit_log(request: &Request) -> Result<Reply> {
    let query = request.parameter("query");
    let (fields, text) = match query.split_once(':') {
        None if query.is_empty() => (["action"; 2], ""),
        Some(("author", text)) => (["actor_username", "actor_name"], text),
        Some(("action", text)) => (["action"; 2], text),
        Some(("type", text)) => (["log_type"; 2], text),
        _ => return Err(Error::invalid(format!("Invalid query scope: {query}"))),
    };
    let condition = "payload ->> $1::text ilike $3 or payload ->> $2::text ilike $3";
    let values = [fields[0].into(), fields[1].into(), containing(text)];
    let page = Page::<audit::Entry>::read(request, condition, "created_at desc", &values)?;
    page.reply(request, &json!(page.items))
}

fn containing(text: &str) -> Value {
    format!("%{text}%").into()
}

struct Page<R> {
    items: Vec<R>,
    number: i64,
    size: i64,
    total: i64,
}

impl<R: Record> Page<R> {
    /// The page that the request asks for, of the rows that `condition` selects.
    fn read(request: &Request, condition: &str, order: &str, values: &[Value; 3]) -> Result<Self> {
        let number_in = |name, default| match request.parameter(name) {
            "" | "0" => Ok(default),
            text => text
                .parse::<u32>()
                .map(|number| i64::from(number.max(1)))
                .map_err(|_| {
                    Error::invalid(format!(
                        "Bad Pagination Parameters: {name} must be a whole number"
                    ))
                }),
        };
        let (number, size) = (number_in("page", 1)?, number_in("per_page", 50)?);
        request.read(|tx| {
            let count = tx.query(
                &format!("select count(*) from {} where {condition}", R::TABLE),
                values,
            )?;
            let total = count.value().and_then(Value::as_int).unwrap_or_default();
            let window = [size.into(), (number - 1).saturating_mul(size).into()];
            let condition = format!("({condition}) order by {order} limit $4 offset $5");
            let items = tx.all(&condition, &[&values[..], &window].concat())?;
            Ok(Page {
                items,
                number,
                size,
                total,
            })
        })
    }

    fn reply(&self, request: &Request, body: &Json) -> Result<Reply> {
        let link = |page: i64, relation: &str| {
            let page = page.to_string();
            let others = request.parameters.iter().filter(|(name, _)| name != "page");
            let mut pairs: Vec<_> = others
                .map(|(name, value)| (name.as_str(), value.as_str()))
                .collect();
            pairs.push(("page", &page));
            format!(
                "<{}?{}>; rel=\"{relation}\"",
                request.call.path,
                redirect::encode(&pairs)
            )
        };
        let last = (self.total + self.size - 1) / self.size;
        let mut links = link(last, "last");
        if self.number < last {
            links = format!("{}, {links}", link(self.number + 1, "next"));
        }
        Ok(Reply::json(body)?
            .with_header("link", links)
            .with_header("x-total-count", self.total.to_string()))
    }
}
