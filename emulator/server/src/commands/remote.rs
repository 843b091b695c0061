//! Sending a task to the server that has the data open.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpStream};

use super::task::{Report, Task};
use crate::backend::Announcement;
use crate::control::COMMAND_TOKEN;
use crate::failure::{Failure, Result};

/// Has a server run a task. Gives none if it is not listening.
pub(super) fn send(server: &Announcement, task: &Task) -> Result<Option<Report>> {
    let Ok(connection) = TcpStream::connect((Ipv4Addr::LOCALHOST, server.port)) else {
        return Ok(None);
    };
    let lost = |cause: &dyn std::fmt::Display| {
        Failure::new(format!(
            "The server on port {} did not answer: {cause}.",
            server.port
        ))
    };
    let body = serde_json::to_string(task)
        .map_err(|error| Failure::new(format!("Cannot send the command: {error}.")))?;
    let response = post(connection, &server.token, &body).map_err(|error| lost(&error))?;
    let (head, body) = response.split_once("\r\n\r\n").unwrap_or((&response, ""));
    if head.split(' ').nth(1) != Some("200") {
        return Err(lost(&body));
    }
    let outcome: std::result::Result<Report, String> =
        serde_json::from_str(body).map_err(|error| lost(&error))?;
    outcome.map(Some).map_err(Failure::new)
}

/// HTTP/1.0, whose answer is never chunked and ends with the connection.
fn post(mut connection: TcpStream, token: &str, body: &str) -> io::Result<String> {
    let head = format!(
        "POST /_emulator/v1/tasks HTTP/1.0\r\nHost: 127.0.0.1\r\n{COMMAND_TOKEN}: {token}\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    connection.write_all((head + body).as_bytes())?;
    let mut response = String::new();
    connection.read_to_string(&mut response)?;
    Ok(response)
}
