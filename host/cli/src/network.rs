//! The network options, and what the user is told about the network.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::net::SocketAddr;

use anyhow::Result;
use nodecell::{Builder, Event, Refusal, Sandbox};

use crate::failure::{say, with_hint};
use crate::options::Options;

/// `HOST_PORT:PORT`, or one number for both.
pub fn port_pair(text: &str) -> Result<(u16, u16), &'static str> {
    let (host_port, port) = text.split_once(':').unwrap_or((text, text));
    let pair = host_port.parse().ok().zip(port.parse().ok().filter(|&port| port != 0));
    pair.ok_or("expected two ports, as in `8080:3000`")
}

pub fn configure(builder: Builder, options: &Options) -> Builder {
    let builder = options.allow_net.iter().cloned().fold(builder, Builder::allow_net);
    if !options.no_publish && options.publish.is_empty() && io::stderr().is_terminal() {
        builder.publish_all()
    } else {
        builder
    }
}

pub fn publish(sandbox: &Sandbox, options: &Options) -> Result<()> {
    for &(host_port, port) in &options.publish {
        let hint = || format!("choose another, or any free one with `--publish 0:{port}`");
        let host = sandbox.publish(host_port, port).map_err(|error| with_hint(error, hint()))?;
        if host_port == 0 || io::stderr().is_terminal() {
            announce(port, host);
        }
    }
    Ok(())
}

fn announce(port: u16, host: SocketAddr) {
    // The guest may have the terminal in a mode where a newline does not return the cursor.
    let carriage_return = if io::stderr().is_terminal() { "\r" } else { "" };
    say(format_args!("port {port} is open at http://{host}{carriage_return}"));
}

#[derive(Default)]
pub struct Observer {
    own_ports: BTreeSet<u16>,
    /// A guest sees these as a plain ECONNREFUSED, so only nodecell can say what would help.
    refused_on_loopback: Option<u16>,
}

impl Observer {
    pub fn observe(&mut self, event: Event) {
        match event {
            Event::Listening(port) => _ = self.own_ports.insert(port),
            Event::Published { port, host } => announce(port, host),
            Event::Refused(Refusal::Address(to)) if to.ip().is_loopback() => self.refused_on_loopback = Some(to.port()),
            _ => {}
        }
    }

    /// Called if the command has failed.
    pub fn explain_failure(&self) {
        if let Some(port) = self.refused_on_loopback.filter(|port| !self.own_ports.contains(port)) {
            let message =
                format!("a connection to localhost:{port} was refused: the sandbox has a loopback of its own");
            say(with_hint(message, format_args!("to reach the host's, add `--allow-net localhost:{port}`")));
        }
    }
}
