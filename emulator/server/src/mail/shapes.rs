//! A mail in the forms that Mailpit gives it.

use emulator_platform::Delivered;
use emulator_platform::config::Inbucket;
use serde_json::{Value, json};

use crate::failure::shorten;

const SNIPPET_LENGTH: usize = 200;

/// A mail and its sender.
pub(super) struct Mail<'a> {
    delivered: &'a Delivered,
    sender: &'a Inbucket,
}

impl<'a> Mail<'a> {
    pub fn new(delivered: &'a Delivered, sender: &'a Inbucket) -> Self {
        Self { delivered, sender }
    }

    pub fn id(&self) -> &str {
        &self.delivered.id
    }

    pub fn text(&self) -> &str {
        &self.delivered.message.text
    }

    pub fn html(&self) -> &str {
        self.delivered.message.html.as_deref().unwrap_or_default()
    }

    /// An item of a list.
    pub fn summary(&self) -> Value {
        let snippet = self.text().split_whitespace().collect::<Vec<_>>().join(" ");
        self.with_envelope([
            ("Read", self.delivered.read.into()),
            ("Created", self.time()),
            ("Attachments", 0.into()),
            ("Snippet", shorten(&snippet, SNIPPET_LENGTH).into()),
        ])
    }

    /// The mail with its body.
    pub fn whole(&self) -> Value {
        self.with_envelope([
            ("ReturnPath", self.sender.admin_email.as_str().into()),
            ("Date", self.time()),
            ("Text", self.text().into()),
            ("HTML", self.html().into()),
            ("Inline", json!([])),
            ("Attachments", json!([])),
        ])
    }

    pub fn headers(&self) -> Value {
        self.header_lines()
            .into_iter()
            .map(|(name, value)| (name, json!([value])))
            .collect()
    }

    /// The mail as it would have been sent.
    pub fn raw(&self) -> String {
        let lines = self
            .header_lines()
            .map(|(name, value)| format!("{name}: {}\r\n", value.replace(['\r', '\n'], " ")));
        format!("{}\r\n{}", lines.concat(), self.html())
    }

    fn header_lines(&self) -> [(&'static str, String); 7] {
        [
            ("Message-Id", format!("<{}>", self.message_id())),
            (
                "Date",
                self.delivered
                    .sent_at()
                    .strftime("%a, %d %b %Y %H:%M:%S +0000")
                    .to_string(),
            ),
            (
                "From",
                format!(
                    "\"{}\" <{}>",
                    self.sender.sender_name, self.sender.admin_email
                ),
            ),
            ("To", self.delivered.message.to.clone()),
            ("Subject", self.subject().to_owned()),
            ("Mime-Version", "1.0".into()),
            ("Content-Type", "text/html; charset=UTF-8".into()),
        ]
    }

    fn with_envelope<const N: usize>(&self, fields: [(&str, Value); N]) -> Value {
        let mut shape = json!({
            "ID": self.id(),
            "MessageID": self.message_id(),
            "From": {"Name": self.sender.sender_name, "Address": self.sender.admin_email},
            "To": [{"Name": "", "Address": self.delivered.message.to}],
            "Cc": [],
            "Bcc": [],
            "ReplyTo": [],
            "Subject": self.subject(),
            "Tags": [],
            "Size": self.raw().len(),
        });
        for (name, value) in fields {
            shape[name] = value;
        }
        shape
    }

    fn subject(&self) -> &str {
        self.delivered
            .message
            .subject
            .as_deref()
            .unwrap_or_default()
    }

    fn message_id(&self) -> String {
        format!("{}@mailpit", self.id())
    }

    fn time(&self) -> Value {
        format!("{:.3}", self.delivered.sent_at()).into()
    }
}
