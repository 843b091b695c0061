//! The one HTTP client. It takes a port and no host, so it can reach only this machine.

use std::error::Error;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use actix_codec::Framed;
use actix_http::body::BodySize;
use actix_http::error::PayloadError;
use actix_http::h1::{ClientCodec, Message, MessageType};
use actix_http::{ConnectionType, RequestHeadType};
use actix_web::dev::{RequestHead, ResponseHead};
use bytes::Bytes;
use futures_util::{SinkExt, Stream, StreamExt, future};
use tokio::net::TcpStream;

/// The error of a port that takes no connection.
#[derive(Debug)]
pub struct NotListening;

impl std::fmt::Display for NotListening {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Couldn't connect to server")
    }
}

impl Error for NotListening {}

/// Sends a request on a connection of its own. Gives the answer's head, and its body if it has one.
pub async fn send(
    port: u16,
    mut head: RequestHead,
    body: Bytes,
) -> Result<
    (
        ResponseHead,
        Option<impl Stream<Item = Result<Bytes, PayloadError>> + Unpin>,
    ),
    Box<dyn Error>,
> {
    // A server that listens on `localhost` may have taken only the second.
    let addresses: [SocketAddr; 2] = [
        (Ipv4Addr::LOCALHOST, port).into(),
        (Ipv6Addr::LOCALHOST, port).into(),
    ];
    let stream = (TcpStream::connect(&addresses[..]).await).map_err(|_| NotListening)?;
    stream.set_nodelay(true)?;
    let mut connection = Framed::new(stream, ClientCodec::default());
    head.set_connection_type(ConnectionType::Close);
    let size = BodySize::Sized(body.len() as u64);
    connection
        .send(Message::Item((RequestHeadType::Owned(head), size)))
        .await?;
    if !body.is_empty() {
        // A server may answer without reading the body.
        let _ = connection
            .send(Message::<(RequestHeadType, BodySize)>::Chunk(Some(body)))
            .await;
    }
    let answer = connection
        .next()
        .await
        .ok_or("Server returned nothing (no headers, no data)")??;
    let has_body = connection.codec_ref().message_type() != MessageType::None;
    let chunks = connection
        .into_map_codec(ClientCodec::into_payload_codec)
        .scan((), |(), chunk| future::ready(chunk.transpose()));
    Ok((answer, has_body.then_some(chunks)))
}
