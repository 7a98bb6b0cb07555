//! One side's keys, certificates and trusted roots.

use std::sync::Arc;

use rustls::SignatureScheme;
use rustls::client::ResolvesClientCert;
use rustls::crypto::ring::ALL_CIPHER_SUITES;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use webpki::{EndEntityCert, KeyUsage};

use crate::verifier::algorithms;
use crate::{Certificate, Failure, provider};

type Der = CertificateDer<'static>;

/// The IANA names of the suites, TLS 1.3's first.
pub fn cipher_names() -> Vec<String> {
    ALL_CIPHER_SUITES.iter().map(|suite| format!("{:?}", suite.suite()).replace("TLS13_", "TLS_")).collect()
}

/// The certificates that a side can present, of which it picks the first that the peer can check.
#[derive(Debug, Default)]
pub(crate) struct Identities(Vec<Arc<CertifiedKey>>);

impl Identities {
    fn choose(&self, schemes: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.0.iter().find(|identity| identity.key.choose_scheme(schemes).is_some()).cloned()
    }
}

impl ResolvesServerCert for Identities {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.choose(hello.signature_schemes())
    }
}

impl ResolvesClientCert for Identities {
    fn resolve(&self, _: &[&[u8]], schemes: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.choose(schemes)
    }

    fn has_certs(&self) -> bool {
        !self.0.is_empty()
    }
}

#[derive(Default)]
pub struct Context {
    pub(crate) identities: Arc<Identities>,
    roots: Vec<Der>,
}

fn certificates(pem: &[u8]) -> Vec<Der> {
    CertificateDer::pem_slice_iter(pem).flatten().collect()
}

fn pair(key: &[u8], chains: &[Vec<Der>]) -> Result<Option<Arc<CertifiedKey>>, Failure> {
    let unsupported = |why| Failure::new("ERR_OSSL_UNSUPPORTED", why);
    let der =
        PrivateKeyDer::from_pem_slice(key).map_err(|_| unsupported("the key is not an unencrypted key in PEM"))?;
    let key = provider().key_provider.load_private_key(der);
    let key = key.map_err(|_| unsupported("the key is not RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519"))?;
    let public = key.public_key();
    let fits = |chain: &&Vec<Der>| {
        Certificate::parse(&chain[0]).map(|leaf| leaf.public_key) == public.as_ref().map(|spki| spki.to_vec())
    };
    match chains.iter().find(fits) {
        Some(chain) => Ok(Some(Arc::new(CertifiedKey::new(chain.clone(), key.clone())))),
        None if chains.is_empty() => Ok(None),
        None => {
            Err(Failure::new("ERR_OSSL_X509_KEY_VALUES_MISMATCH", "x509 certificate routines::key values mismatch"))
        }
    }
}

impl Context {
    /// Every item is PEM. Each key is paired with the chain that starts with its certificate.
    pub fn new(keys: &[Vec<u8>], chains: &[Vec<u8>], roots: &[Vec<u8>]) -> Result<Context, Failure> {
        let roots: Vec<Der> = roots.iter().flat_map(|pem| certificates(pem)).collect();
        let chains: Vec<Vec<Der>> = chains.iter().map(|pem| certificates(pem)).collect();
        if chains.iter().any(Vec::is_empty) {
            return Err(Failure::new("ERR_OSSL_PEM_NO_START_LINE", "PEM routines::no start line"));
        }
        let identities = keys.iter().filter_map(|key| pair(key, &chains).transpose()).collect::<Result<_, _>>()?;
        Ok(Context { identities: Arc::new(Identities(identities)), roots })
    }

    pub fn own_certificate(&self) -> Option<Vec<u8>> {
        self.identities.0.first().map(|identity| identity.cert[0].to_vec())
    }

    /// Whether `chain` leads to one of this context's roots or of `more_roots`. Names are not checked.
    pub fn verify(&self, chain: &[Vec<u8>], more_roots: &[Vec<u8>], is_server: bool) -> Result<(), Failure> {
        let unknown_issuer = || Failure::new("UNABLE_TO_GET_ISSUER_CERT", "unable to get issuer certificate");
        let chain: Vec<CertificateDer> = chain.iter().map(|der| der.as_slice().into()).collect();
        let leaf = chain.first().and_then(|der| Certificate::parse(der)).ok_or_else(unknown_issuer)?;
        let now = UnixTime::now();
        if (now.as_secs() as i64) < leaf.not_before {
            return Err(Failure::new("CERT_NOT_YET_VALID", "certificate is not yet valid"));
        }
        if now.as_secs() as i64 > leaf.not_after {
            return Err(Failure::new("CERT_HAS_EXPIRED", "certificate has expired"));
        }
        let roots: Vec<CertificateDer> =
            self.roots.iter().cloned().chain(more_roots.iter().map(|der| der.as_slice().into())).collect();
        // webpki would refuse the usual self-signed certificate, which is marked as an authority.
        if leaf.is_self_issued && roots.contains(&chain[0]) {
            return Ok(());
        }
        let anchors: Vec<_> = roots.iter().filter_map(|root| webpki::anchor_from_trusted_cert(root).ok()).collect();
        let usage = if is_server { KeyUsage::server_auth() } else { KeyUsage::client_auth() };
        EndEntityCert::try_from(&chain[0])
            .and_then(|cert| {
                cert.verify_for_usage(algorithms().all, &anchors, &chain[1..], now, usage, None, None).map(drop)
            })
            .map_err(|error| explain(&error, &chain))
    }
}

fn explain(error: &webpki::Error, chain: &[CertificateDer<'_>]) -> Failure {
    use webpki::Error;
    let ends_in_root = chain.last().and_then(|der| Certificate::parse(der)).is_some_and(|last| last.is_self_issued);
    let (code, message) = match error {
        _ if ends_in_root && chain.len() == 1 => ("DEPTH_ZERO_SELF_SIGNED_CERT", "self-signed certificate"),
        Error::CertExpired { .. } => ("CERT_HAS_EXPIRED", "certificate has expired"),
        Error::RequiredEkuNotFoundContext(_) => ("INVALID_PURPOSE", "unsupported certificate purpose"),
        Error::InvalidSignatureForPublicKey => ("CERT_SIGNATURE_FAILURE", "certificate signature failure"),
        Error::UnknownIssuer if ends_in_root => {
            ("SELF_SIGNED_CERT_IN_CHAIN", "self-signed certificate in certificate chain")
        }
        Error::UnknownIssuer if chain.len() == 1 => {
            ("UNABLE_TO_VERIFY_LEAF_SIGNATURE", "unable to verify the first certificate")
        }
        Error::UnknownIssuer => ("UNABLE_TO_GET_ISSUER_CERT_LOCALLY", "unable to get local issuer certificate"),
        other => return Failure("CERT_REJECTED".into(), format!("certificate rejected: {other}")),
    };
    Failure::new(code, message)
}
