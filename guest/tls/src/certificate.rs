//! The fields of an X.509 certificate that `getPeerCertificate` shows.

use std::net::IpAddr;

use x509_parser::objects::{oid_registry, oid2abbrev};
use x509_parser::prelude::{FromDer, GeneralName, X509Certificate, X509Name};

pub struct Certificate {
    /// Attributes such as `CN` and their values, in order.
    pub subject: Vec<(String, String)>,
    pub issuer: Vec<(String, String)>,
    /// Kinds as OpenSSL names them (`DNS`, `IP Address`), and their values.
    pub alternative_names: Vec<(&'static str, String)>,
    pub is_authority: bool,
    pub is_self_issued: bool,
    /// Seconds since the Unix epoch.
    pub not_before: i64,
    pub not_after: i64,
    pub serial: String,
    /// The SubjectPublicKeyInfo, in DER.
    pub public_key: Vec<u8>,
}

fn attributes(name: &X509Name<'_>) -> Vec<(String, String)> {
    let label = |oid| match oid2abbrev(oid, oid_registry()) {
        Ok("Email") => "emailAddress".to_owned(),
        Ok(short) => short.to_owned(),
        Err(_) => oid.to_string(),
    };
    name.iter_attributes().filter_map(|item| Some((label(item.attr_type()), item.as_str().ok()?.to_owned()))).collect()
}

fn alternative_name(name: &GeneralName<'_>) -> Option<(&'static str, String)> {
    Some(match *name {
        GeneralName::DNSName(host) => ("DNS", host.to_owned()),
        GeneralName::URI(uri) => ("URI", uri.to_owned()),
        GeneralName::RFC822Name(address) => ("email", address.to_owned()),
        GeneralName::IPAddress(bytes) => {
            let ip =
                <[u8; 4]>::try_from(bytes).map(IpAddr::from).or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from));
            ("IP Address", ip.ok()?.to_string())
        }
        _ => return None,
    })
}

impl Certificate {
    pub fn parse(der: &[u8]) -> Option<Certificate> {
        let (_, cert) = X509Certificate::from_der(der).ok()?;
        let names = cert.subject_alternative_name().ok()?.map(|extension| &extension.value.general_names);
        Some(Certificate {
            subject: attributes(cert.subject()),
            issuer: attributes(cert.issuer()),
            alternative_names: names.into_iter().flatten().filter_map(alternative_name).collect(),
            is_authority: cert.is_ca(),
            is_self_issued: cert.subject().as_raw() == cert.issuer().as_raw(),
            not_before: cert.validity().not_before.timestamp(),
            not_after: cert.validity().not_after.timestamp(),
            serial: cert.serial.to_bytes_be().iter().map(|byte| format!("{byte:02X}")).collect(),
            public_key: cert.public_key().raw.to_vec(),
        })
    }
}
