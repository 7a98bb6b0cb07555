//! TLS sessions over bytes, on rustls. The shims carry the bytes.
//!
//! As in Node, a handshake proves that the peer holds its certificate's key and no more. Whether
//! that certificate is trusted is [`Context::verify`]'s answer, which the shim acts on before it lets
//! any data pass.

mod certificate;
mod context;
mod session;
mod trust;
mod verifier;

pub use certificate::Certificate;
pub use context::{Context, cipher_names};
pub use session::{Agreement, Session, Settings};

#[allow(deprecated, reason = "it has no post-quantum key exchange, but aws-lc does not build for this target")]
fn provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// Node's `code` and message.
#[derive(Debug)]
pub struct Failure(pub String, pub String);

impl Failure {
    fn new(code: &str, message: &str) -> Failure {
        Failure(code.to_owned(), message.to_owned())
    }
}

/// Names the commonest faults as OpenSSL does, since programs test for those codes.
impl From<rustls::Error> for Failure {
    fn from(error: rustls::Error) -> Failure {
        use rustls::{AlertDescription as Alert, Error, InvalidMessage, PeerIncompatible};
        let reason = match &error {
            Error::InvalidMessage(InvalidMessage::InvalidContentType | InvalidMessage::UnknownProtocolVersion) => {
                "WRONG_VERSION_NUMBER"
            }
            Error::AlertReceived(Alert::HandshakeFailure) => "SSL/TLS_ALERT_HANDSHAKE_FAILURE",
            Error::AlertReceived(Alert::ProtocolVersion) => "TLSV1_ALERT_PROTOCOL_VERSION",
            Error::AlertReceived(Alert::NoApplicationProtocol) => "TLSV1_ALERT_NO_APPLICATION_PROTOCOL",
            Error::AlertReceived(Alert::CertificateRequired) => "TLSV13_ALERT_CERTIFICATE_REQUIRED",
            Error::NoCertificatesPresented => "PEER_DID_NOT_RETURN_A_CERTIFICATE",
            Error::NoApplicationProtocol => "NO_APPLICATION_PROTOCOL",
            Error::DecryptError => "DECRYPTION_FAILED_OR_BAD_RECORD_MAC",
            Error::PeerIncompatible(PeerIncompatible::NoCipherSuitesInCommon) => "NO_SHARED_CIPHER",
            Error::PeerIncompatible(_) => "UNSUPPORTED_PROTOCOL",
            _ => "PROTOCOL_ERROR",
        };
        Failure(
            format!("ERR_SSL_{reason}"),
            format!("SSL routines::{}: {error}", reason.to_lowercase().replace('_', " ")),
        )
    }
}
