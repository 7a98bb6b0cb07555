//! One side's keys, certificates and trusted roots.

use std::sync::Arc;

use rustls::SignatureScheme;
use rustls::client::ResolvesClientCert;
use rustls::crypto::ring::ALL_CIPHER_SUITES;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{CertificateDer, PrivateKeyDer};

use crate::{Certificate, Failure, provider, trust};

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

/// Programs often give their intermediates as `ca`, from which OpenSSL completes a lone certificate.
fn with_issuers(mut chain: Vec<Der>, roots: &[Der]) -> Vec<Der> {
    if chain.len() == 1 {
        while let Some(issuer) = trust::issuer_among(&chain[chain.len() - 1], roots).map(Der::from)
            && !chain.contains(&issuer)
        {
            chain.push(issuer);
        }
    }
    chain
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
        let chains: Vec<Vec<Der>> = chains.iter().map(|pem| with_issuers(certificates(pem), &roots)).collect();
        if chains.iter().any(Vec::is_empty) {
            return Err(Failure::new("ERR_OSSL_PEM_NO_START_LINE", "PEM routines::no start line"));
        }
        let identities = keys.iter().filter_map(|key| pair(key, &chains).transpose()).collect::<Result<_, _>>()?;
        Ok(Context { identities: Arc::new(Identities(identities)), roots })
    }

    pub fn own_certificate(&self) -> Option<Vec<u8>> {
        self.identities.0.first().map(|identity| identity.cert[0].to_vec())
    }

    fn roots_with<'a>(&'a self, more: &'a [Vec<u8>]) -> Vec<CertificateDer<'a>> {
        self.roots.iter().map(|root| &root[..]).chain(more.iter().map(Vec::as_slice)).map(Into::into).collect()
    }

    /// Whether `chain` leads to one of this context's roots or of `more_roots`. Names are not checked.
    pub fn verify(&self, chain: &[Vec<u8>], more_roots: &[Vec<u8>], is_server: bool) -> Result<(), Failure> {
        trust::verify(chain, &self.roots_with(more_roots), is_server)
    }

    /// The one of this context's roots or of `more_roots` that signed `cert`.
    pub fn trusted_issuer(&self, cert: &[u8], more_roots: &[Vec<u8>]) -> Option<Vec<u8>> {
        trust::issuer_among(cert, &self.roots_with(more_roots))
    }
}
