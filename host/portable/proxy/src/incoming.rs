//! A request from the host, as a connection to the app's server.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use httparse::Status;
use nodecell_kernel::Handle;
use nodecell_services::process;
use wasip2::http::types::{ErrorCode, IncomingRequest, Method, OutgoingResponse, ResponseOutparam};

use crate::message::{self, Framing, MOST_HEADERS, Receiver};
use crate::streams::{BodyReader, BodyWriter, Broken};
use crate::tasks;

static IS_ANSWERED: AtomicBool = AtomicBool::new(true);

pub fn is_answered() -> bool {
    IS_ANSWERED.load(Relaxed)
}

pub fn start(port: u16, request: IncomingRequest, response: ResponseOutparam) {
    IS_ANSWERED.store(false, Relaxed);
    tasks::spawn(async move {
        let mut unanswered = Some(response);
        if let Ok(socket) = process().kernel().connect_port(port) {
            let is_head = matches!(request.method(), Method::Head);
            let upload = async {
                // The server would otherwise wait for the rest of a body that was cut short.
                _ = send(&socket, &request).await.inspect_err(|_| _ = socket.shutdown());
            };
            _ = tasks::alongside(receive(socket.clone(), is_head, &mut unanswered), upload).await;
        }
        if let Some(response) = unanswered {
            ResponseOutparam::set(response, Err(ErrorCode::HttpResponseIncomplete));
        }
        IS_ANSWERED.store(true, Relaxed);
    });
}

async fn send(socket: &Handle, request: &IncomingRequest) -> Result<(), Broken> {
    let method = match request.method() {
        Method::Other(name) => name,
        // The cases are the methods' names.
        known => format!("{known:?}").trim_start_matches("Method::").to_ascii_uppercase(),
    };
    let path = request.path_with_query().unwrap_or_else(|| "/".into());
    let host = request.authority().unwrap_or_else(|| "localhost".into());
    let start = format!("{method} {path} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n");
    let body = BodyReader::new(request.consume())?;
    // Hosts do not pass on whether a request has a body of unknown length, so look.
    let first = body.read().await?;
    message::send(socket, &start, request.headers(), first, body).await
}

async fn receive(socket: Handle, is_head: bool, unanswered: &mut Option<ResponseOutparam>) -> Result<(), Broken> {
    let parse = |bytes: &[u8]| {
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut head = httparse::Response::new(&mut headers);
        let Status::Complete(length) = head.parse(bytes).map_err(|_| Broken)? else { return Ok(Status::Partial) };
        let status = head.code.ok_or(Broken)?;
        Ok(Status::Complete((length, (status, message::to_fields(head.headers), message::framing(head.headers)))))
    };
    let mut receiver = Receiver::new(socket);
    let (status, fields, framing) = loop {
        if let head @ (200.., ..) = receiver.parse(parse).await? {
            break head;
        }
    };
    let response = OutgoingResponse::new(fields);
    response.set_status_code(status).map_err(|()| Broken)?;
    let body = BodyWriter::new(response.body())?;
    ResponseOutparam::set(unanswered.take().ok_or(Broken)?, Ok(response));
    let has_body = !is_head && !matches!(status, 204 | 304);
    receiver.pass_body(if has_body { framing.unwrap_or(Framing::Close) } else { Framing::Length(0) }, body).await
}
