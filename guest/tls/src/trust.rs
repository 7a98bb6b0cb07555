//! Whether a chain of certificates leads to a trusted root. Host names are the shim's to check.

use rustls_pki_types::{CertificateDer, SubjectPublicKeyInfoDer, UnixTime};
use webpki::{EndEntityCert, KeyUsage, RawPublicKeyEntity};
use x509_parser::prelude::{FromDer, GeneralName, ParsedExtension, X509Certificate, X509Version};

use crate::Failure;
use crate::verifier::algorithms;

/// Bounds the signatures that a peer can have checked.
const LONGEST_CHAIN: usize = 16;

type Cert<'a> = X509Certificate<'a>;

fn parse(der: &[u8]) -> Option<Cert<'_>> {
    Cert::from_der(der).ok().map(|(_, cert)| cert)
}

fn is_self_issued(cert: &Cert<'_>) -> bool {
    cert.subject().as_raw() == cert.issuer().as_raw()
}

fn is_signed_by(cert: &Cert<'_>, issuer: &Cert<'_>) -> bool {
    let key = SubjectPublicKeyInfoDer::from(issuer.public_key().raw);
    let Ok(key) = RawPublicKeyEntity::try_from(&key) else { return false };
    let oid = cert.signature_algorithm.algorithm.as_bytes();
    let (signed, signature): (&[u8], &[u8]) = (cert.tbs_certificate.as_ref(), &cert.signature_value.data);
    cert.issuer().as_raw() == issuer.subject().as_raw()
        && algorithms().all.iter().any(|algorithm| {
            // An identifier is a tag, a length, the OID and parameters.
            algorithm.signature_alg_id()[2..].starts_with(oid)
                && key.verify_signature(*algorithm, signed, signature).is_ok()
        })
}

/// The roots that `cert` names as its issuer. There are hundreds, so only those are parsed in full.
fn named_roots<'a>(cert: &Cert<'_>, roots: &'a [CertificateDer<'a>]) -> Vec<(&'a CertificateDer<'a>, Cert<'a>)> {
    let name = cert.issuer().as_raw();
    let is_named = |root: &&CertificateDer<'_>| {
        webpki::anchor_from_trusted_cert(root).is_ok_and(|anchor| name.ends_with(&anchor.subject))
    };
    roots.iter().filter(is_named).filter_map(|root| Some((root, parse(root)?))).collect()
}

/// The one of `roots` that signed the certificate `der`.
pub(crate) fn issuer_among(der: &[u8], roots: &[CertificateDer<'_>]) -> Option<Vec<u8>> {
    let cert = parse(der)?;
    named_roots(&cert, roots).into_iter().find(|(_, root)| is_signed_by(&cert, root)).map(|(der, _)| der.to_vec())
}

fn check_dates(cert: &Cert<'_>, now: UnixTime) -> Result<(), Failure> {
    let now = now.as_secs() as i64;
    if now < cert.validity().not_before.timestamp() {
        return Err(Failure::new("CERT_NOT_YET_VALID", "certificate is not yet valid"));
    }
    if now > cert.validity().not_after.timestamp() {
        return Err(Failure::new("CERT_HAS_EXPIRED", "certificate has expired"));
    }
    Ok(())
}

fn wrong_purpose() -> Failure {
    Failure::new("INVALID_PURPOSE", "unsupported certificate purpose")
}

fn bad_signature() -> Failure {
    Failure::new("CERT_SIGNATURE_FAILURE", "certificate signature failure")
}

fn rejected(why: impl std::fmt::Display) -> Failure {
    Failure("CERT_REJECTED".into(), format!("certificate rejected: {why}"))
}

fn check_authority(cert: &Cert<'_>, is_trusted: bool, now: UnixTime) -> Result<(), Failure> {
    // Version 1 has no flag to set, so only the program's own trust makes such a root an authority.
    let is_old_root = is_trusted && cert.version() == X509Version::V1 && is_self_issued(cert);
    let may_sign = cert.key_usage().is_ok_and(|usage| usage.is_none_or(|usage| usage.value.key_cert_sign()));
    if may_sign && (cert.is_ca() || is_old_root) { check_dates(cert, now) } else { Err(wrong_purpose()) }
}

/// What an authority's extensions forbid, with `below` others between it and a version 1 leaf.
fn check_limits(authority: &Cert<'_>, below: usize, is_server: bool) -> Result<(), Failure> {
    authority.extensions().iter().try_for_each(|extension| match extension.parsed_extension() {
        ParsedExtension::BasicConstraints(limits) => match limits.path_len_constraint {
            Some(most) if below > most as usize => {
                Err(Failure::new("PATH_LENGTH_EXCEEDED", "path length constraint exceeded"))
            }
            _ => Ok(()),
        },
        ParsedExtension::ExtendedKeyUsage(usage) => {
            let is_allowed = if is_server { usage.server_auth } else { usage.client_auth };
            if is_allowed { Ok(()) } else { Err(wrong_purpose()) }
        }
        ParsedExtension::KeyUsage(_) => Ok(()),
        ParsedExtension::NameConstraints(_) => Err(rejected("its authority has name constraints")),
        ParsedExtension::ParseError { .. } => Err(rejected("its authority has a malformed extension")),
        _ if extension.critical => Err(rejected("its authority has an unknown critical extension")),
        _ => Ok(()),
    })
}

fn unknown_issuer(chain: &[Cert<'_>]) -> Failure {
    match (chain.last().is_some_and(is_self_issued), chain.len()) {
        (true, 1) => Failure::new("DEPTH_ZERO_SELF_SIGNED_CERT", "self-signed certificate"),
        (true, _) => Failure::new("SELF_SIGNED_CERT_IN_CHAIN", "self-signed certificate in certificate chain"),
        (false, 1) => Failure::new("UNABLE_TO_VERIFY_LEAF_SIGNATURE", "unable to verify the first certificate"),
        (false, _) => Failure::new("UNABLE_TO_GET_ISSUER_CERT_LOCALLY", "unable to get local issuer certificate"),
    }
}

/// webpki takes no version 1 leaf, which `openssl x509 -req` made by default until OpenSSL 3.2.
fn verify_old_leaf(
    chain: &[Cert<'_>],
    roots: &[CertificateDer<'_>],
    is_server: bool,
    now: UnixTime,
) -> Result<(), Failure> {
    let mut cert = &chain[0];
    for below in 0..chain.len() {
        let check = |issuer: &Cert<'_>, is_trusted| {
            check_authority(issuer, is_trusted, now).and_then(|()| check_limits(issuer, below, is_server))
        };
        let named = named_roots(cert, roots);
        let verdicts = named.iter().filter(|(_, root)| is_signed_by(cert, root)).map(|(_, root)| check(root, true));
        if let Some(verdict) = verdicts.reduce(Result::or) {
            return verdict;
        }
        if is_self_issued(cert) {
            break;
        }
        match chain[1..].iter().find(|issuer| is_signed_by(cert, issuer)) {
            Some(issuer) => cert = check(issuer, false).map(|()| issuer)?,
            None if named.is_empty() => break,
            None => return Err(bad_signature()),
        }
    }
    Err(unknown_issuer(chain))
}

fn lists_hosts(leaf: &Cert<'_>) -> bool {
    let names = leaf.subject_alternative_name().ok().flatten();
    names.is_some_and(|names| names.value.general_names.iter().any(|name| matches!(name, GeneralName::DNSName(_))))
}

pub(crate) fn verify(sent: &[Vec<u8>], roots: &[CertificateDer<'_>], is_server: bool) -> Result<(), Failure> {
    if sent.len() > LONGEST_CHAIN {
        return Err(Failure::new("CERT_CHAIN_TOO_LONG", "certificate chain too long"));
    }
    let chain: Option<Vec<Cert<'_>>> = sent.iter().map(|der| parse(der)).collect();
    let chain = chain.ok_or_else(|| rejected("it is malformed"))?;
    let sent: Vec<CertificateDer<'_>> = sent.iter().map(|der| der.as_slice().into()).collect();
    let leaf =
        chain.first().ok_or_else(|| Failure::new("UNABLE_TO_GET_ISSUER_CERT", "unable to get issuer certificate"))?;
    let now = UnixTime::now();
    check_dates(leaf, now)?;
    // webpki would refuse the usual self-signed certificate, which is marked as an authority.
    if is_self_issued(leaf) && roots.iter().any(|root| root[..] == sent[0][..]) {
        return Ok(());
    }
    if leaf.version() == X509Version::V1 && leaf.extensions().is_empty() {
        return verify_old_leaf(&chain, roots, is_server, now);
    }

    // webpki takes any anchor for an authority that never expires.
    let mut named: Vec<_> = chain.iter().flat_map(|cert| named_roots(cert, roots)).collect();
    let mut unfit_root = None;
    named.retain(|(_, root)| check_authority(root, true, now).map_err(|why| unfit_root = Some(why)).is_ok());
    // The shim would match the common name, to which webpki applies no constraints.
    let constrains = |cert: &Cert<'_>| !matches!(cert.name_constraints(), Ok(None));
    if is_server && !lists_hosts(leaf) && chain.iter().chain(named.iter().map(|(_, root)| root)).any(constrains) {
        return Err(rejected("it lists no host, and its authority has name constraints"));
    }
    let anchors: Vec<_> = named.iter().filter_map(|(der, _)| webpki::anchor_from_trusted_cert(der).ok()).collect();
    let usage = if is_server { KeyUsage::server_auth() } else { KeyUsage::client_auth() };
    EndEntityCert::try_from(&sent[0])
        .and_then(|cert| {
            cert.verify_for_usage(algorithms().all, &anchors, &sent[1..], now, usage, None, None).map(drop)
        })
        .map_err(|error| match error {
            _ if chain.len() == 1 && is_self_issued(leaf) => unknown_issuer(&chain),
            _ if anchors.is_empty() || error == webpki::Error::UnknownIssuer => {
                unfit_root.unwrap_or_else(|| unknown_issuer(&chain))
            }
            webpki::Error::CertExpired { .. } => Failure::new("CERT_HAS_EXPIRED", "certificate has expired"),
            webpki::Error::RequiredEkuNotFoundContext(_) | webpki::Error::EndEntityUsedAsCa => wrong_purpose(),
            webpki::Error::InvalidSignatureForPublicKey => bad_signature(),
            other => rejected(other),
        })
}
