//! One connection, from the first byte of its handshake.

use std::io::{Read, Write};
use std::net::Ipv4Addr;
use std::sync::Arc;

use rustls::client::Resumption;
use rustls::crypto::{CryptoProvider, ring};
use rustls::server::{Accepted, Acceptor, NoServerSessionStorage};
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, ClientConnection, Connection, ProtocolVersion, ServerConfig, SupportedProtocolVersion};
use rustls_pki_types::ServerName;

use crate::verifier::PossessionOnly;
use crate::{Context, Failure, cipher_names};

pub struct Settings {
    /// For a client: the name to ask for.
    pub server_name: Option<String>,
    /// For ALPN, most wanted first.
    pub protocols: Vec<Vec<u8>>,
    /// The IANA names of the suites to use, which also decide the versions.
    pub ciphers: Vec<String>,
    /// For a server: `Some` asks for a client's certificate, and says whether one must come.
    pub client_certificate: Option<bool>,
}

impl Settings {
    fn provider(&self) -> Arc<CryptoProvider> {
        let named = || cipher_names().into_iter().zip(ring::ALL_CIPHER_SUITES);
        let suite = |wanted: &String| named().find(|(name, _)| name == wanted).map(|(_, suite)| *suite);
        Arc::new(CryptoProvider { cipher_suites: self.ciphers.iter().filter_map(suite).collect(), ..crate::provider() })
    }

    fn versions(&self) -> Vec<&'static SupportedProtocolVersion> {
        let suites = &self.provider().cipher_suites;
        [&TLS13, &TLS12].into_iter().filter(|version| suites.iter().any(|suite| suite.version() == *version)).collect()
    }
}

/// What a finished handshake settled on.
pub struct Agreement {
    pub is_tls13: bool,
    pub cipher: String,
    pub protocol: Option<Vec<u8>>,
    pub peer_chain: Vec<Vec<u8>>,
}

enum State {
    AwaitingHello(Box<Acceptor>),
    /// The server is choosing its certificate.
    Greeted(Box<Accepted>),
    Running(Box<Connection>),
    Failed,
}

pub struct Session {
    state: State,
    /// Bytes that came while the server was choosing.
    early_input: Vec<u8>,
    output: Vec<u8>,
    peer_has_closed: bool,
}

fn running(mut connection: Connection) -> State {
    // The stream above applies the back-pressure.
    connection.set_buffer_limit(None);
    State::Running(Box::new(connection))
}

fn broken_framing(error: std::io::Error) -> Failure {
    Failure("ERR_SSL_PROTOCOL_ERROR".into(), error.to_string())
}

impl Session {
    fn new(state: State) -> Session {
        Session { state, early_input: Vec::new(), output: Vec::new(), peer_has_closed: false }
    }

    pub fn client(context: &Context, settings: Settings) -> Result<Session, Failure> {
        let mut config = ClientConfig::builder_with_provider(settings.provider())
            .with_protocol_versions(&settings.versions())?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(PossessionOnly { is_mandatory: true }))
            .with_client_cert_resolver(context.identities.clone());
        config.alpn_protocols = settings.protocols;
        config.resumption = Resumption::disabled();
        // rustls sends no name for an address.
        let name = settings.server_name.and_then(|name| ServerName::try_from(name).ok());
        let connection = ClientConnection::new(Arc::new(config), name.unwrap_or(Ipv4Addr::UNSPECIFIED.into()))?;
        Ok(Session::new(running(connection.into())))
    }

    pub fn server() -> Session {
        Session::new(State::AwaitingHello(Box::default()))
    }

    /// The name and protocols that the client asked for, while the server has not answered.
    pub fn hello(&self) -> Option<(Option<String>, Vec<Vec<u8>>)> {
        let State::Greeted(accepted) = &self.state else { return None };
        let hello = accepted.client_hello();
        Some((hello.server_name().map(str::to_owned), hello.alpn().into_iter().flatten().map(<[u8]>::to_vec).collect()))
    }

    pub fn answer(&mut self, context: &Context, settings: Settings) -> Result<(), Failure> {
        let State::Greeted(accepted) = std::mem::replace(&mut self.state, State::Failed) else { return Ok(()) };
        let builder =
            ServerConfig::builder_with_provider(settings.provider()).with_protocol_versions(&settings.versions())?;
        let builder = match settings.client_certificate {
            Some(is_mandatory) => builder.with_client_cert_verifier(Arc::new(PossessionOnly { is_mandatory })),
            None => builder.with_no_client_auth(),
        };
        let mut config = builder.with_cert_resolver(context.identities.clone());
        config.alpn_protocols = settings.protocols;
        config.ignore_client_order = true;
        config.session_storage = Arc::new(NoServerSessionStorage {});
        config.send_tls13_tickets = 0;
        let connection = accepted.into_connection(Arc::new(config)).map_err(|(error, mut alert)| {
            let _ = alert.write_all(&mut self.output);
            error
        })?;
        self.state = running(connection.into());
        Ok(())
    }

    /// Takes the peer's bytes, and returns the data that they held.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<Vec<u8>, Failure> {
        let mut joined = std::mem::take(&mut self.early_input);
        joined.extend_from_slice(bytes);
        let mut input = joined.as_slice();
        let mut data = Vec::new();
        while !input.is_empty() && !self.peer_has_closed {
            match &mut self.state {
                State::AwaitingHello(acceptor) => {
                    acceptor.read_tls(&mut input).map_err(broken_framing)?;
                    let accepted = acceptor.accept().map_err(|(error, mut alert)| {
                        let _ = alert.write_all(&mut self.output);
                        error
                    })?;
                    if let Some(accepted) = accepted {
                        self.state = State::Greeted(Box::new(accepted));
                    }
                }
                State::Running(connection) => {
                    connection.read_tls(&mut input).map_err(broken_framing)?;
                    self.peer_has_closed = connection.process_new_packets()?.peer_has_closed();
                    // This ends with `WouldBlock`, having read all that there is.
                    let _ = connection.reader().read_to_end(&mut data);
                }
                State::Greeted(_) | State::Failed => self.early_input = std::mem::take(&mut input).to_vec(),
            }
        }
        Ok(data)
    }

    pub fn send(&mut self, data: &[u8]) {
        if let State::Running(connection) = &mut self.state {
            connection.writer().write_all(data).expect("the buffer has no limit");
        }
    }

    pub fn send_close(&mut self) {
        if let State::Running(connection) = &mut self.state {
            connection.send_close_notify();
        }
    }

    /// The bytes to send to the peer, an alert after a failure included.
    pub fn take_output(&mut self) -> Vec<u8> {
        if let State::Running(connection) = &mut self.state {
            while connection.wants_write() && connection.write_tls(&mut self.output).is_ok() {}
        }
        std::mem::take(&mut self.output)
    }

    pub fn peer_has_closed(&self) -> bool {
        self.peer_has_closed
    }

    fn established(&self) -> Option<&Connection> {
        let State::Running(connection) = &self.state else { return None };
        (!connection.is_handshaking()).then_some(connection)
    }

    pub fn agreement(&self) -> Option<Agreement> {
        let connection = self.established()?;
        Some(Agreement {
            is_tls13: connection.protocol_version() == Some(ProtocolVersion::TLSv1_3),
            cipher: format!("{:?}", connection.negotiated_cipher_suite()?.suite()).replace("TLS13_", "TLS_"),
            protocol: connection.alpn_protocol().map(<[u8]>::to_vec),
            peer_chain: connection.peer_certificates().into_iter().flatten().map(|der| der.to_vec()).collect(),
        })
    }

    pub fn export_keying_material(&self, length: usize, label: &[u8], context: Option<&[u8]>) -> Option<Vec<u8>> {
        self.established()?.export_keying_material(vec![0; length], label, context).ok()
    }
}
