//! HTTP clients with the user's proxy and certificates.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::{env, fs};

use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, ClientBuilder, NoProxy, Proxy, redirect};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore, crypto};
use url::Url;

use super::Failure;
use super::config::Config;
use crate::net::{self, Policy};

const MOST_CLIENTS: usize = 64;

#[derive(Default)]
pub(super) struct Clients {
    tls: OnceLock<Result<ClientConfig, Failure>>,
    /// By origin, and whether the network policy applies.
    built: Mutex<HashMap<(url::Origin, bool), Client>>,
}

impl Clients {
    /// A client for the origin of `url`. With `egress`, it connects only where that allows.
    pub fn get(&self, config: &Config, url: &Url, egress: Option<&Arc<Policy>>) -> Result<Client, Failure> {
        let key = (url.origin(), egress.is_some());
        let mut built = self.built.lock();
        if let Some(client) = built.get(&key) {
            return Ok(client.clone());
        }
        let mut builder = Client::builder()
            .user_agent(concat!("npm/11 nodecell/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .http2_initial_stream_window_size(4 << 20)
            .http2_initial_connection_window_size(32 << 20);
        builder = self.with_tls(with_proxy(builder, config, url)?, config)?;
        if let Some(egress) = egress {
            builder = builder.dns_resolver(Guard { egress: egress.clone(), url: url.clone() });
        }
        let client =
            builder.build().map_err(|cause| Failure::new("ECONFIG", format!("cannot set up HTTP: {cause}")))?;
        if built.len() >= MOST_CLIENTS {
            built.clear();
        }
        built.insert(key, client.clone());
        Ok(client)
    }

    fn with_tls(&self, builder: ClientBuilder, config: &Config) -> Result<ClientBuilder, Failure> {
        if config.get("strict-ssl") == Some("false") {
            // reqwest takes the process's default provider here. An embedder's choice stands.
            let _ = provider().install_default();
            return Ok(builder.tls_danger_accept_invalid_certs(true));
        }
        Ok(builder.tls_backend_preconfigured(self.tls.get_or_init(|| tls(config)).clone()?))
    }
}

#[expect(deprecated, reason = "it lacks post-quantum key exchange, but the other provider needs a long C build")]
fn provider() -> crypto::CryptoProvider {
    crypto::ring::default_provider()
}

/// `cafile` or `ca` replace the system's roots, and `NODE_EXTRA_CA_CERTS` adds to them.
fn tls(config: &Config) -> Result<ClientConfig, Failure> {
    let failure = |message: String| Failure::new("ECONFIG", message);
    let parse = |pem: &[u8]| CertificateDer::pem_slice_iter(pem).flatten().collect::<Vec<_>>();
    let certificates = match (config.get("cafile"), config.get("ca")) {
        (Some(file), _) => {
            parse(&fs::read(file).map_err(|cause| failure(format!("cannot read npm's `cafile`: {cause}")))?)
        }
        (None, Some(pem)) => parse(pem.as_bytes()),
        (None, None) => {
            let extra = env::var_os("NODE_EXTRA_CA_CERTS").and_then(|file| fs::read(file).ok());
            net::trusted_roots().iter().map(|root| root[..].into()).chain(parse(&extra.unwrap_or_default())).collect()
        }
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    let versions = ClientConfig::builder_with_provider(provider().into()).with_safe_default_protocol_versions();
    let mut tls =
        versions.map_err(|cause| failure(cause.to_string()))?.with_root_certificates(roots).with_no_client_auth();
    tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(tls)
}

fn with_proxy(builder: ClientBuilder, config: &Config, url: &Url) -> Result<ClientBuilder, Failure> {
    let variable =
        |name: &str| env::var(name).or_else(|_| env::var(name.to_uppercase())).ok().filter(|value| !value.is_empty());
    let set = ["https-proxy", "proxy"].into_iter().find_map(|key| config.get(key).filter(|value| *value != "false"));
    let plain = || variable("http_proxy").filter(|_| url.scheme() == "http");
    let Some(address) = set.map(Into::into).or_else(plain).or_else(|| variable("https_proxy")) else {
        return Ok(builder.no_proxy());
    };
    let exceptions = config.get("noproxy").map(|list| list.replace('\n', ",")).or_else(|| variable("no_proxy"));
    let proxy = Proxy::all(address).map_err(|_| Failure::new("EINVALIDPROXY", "the proxy's address is not valid"))?;
    Ok(builder.proxy(proxy.no_proxy(exceptions.and_then(|list| NoProxy::from_string(&list)))))
}

/// Resolves the name of `url` to those of its addresses that the sandbox may reach.
struct Guard {
    egress: Arc<Policy>,
    url: Url,
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let (egress, port) = (self.egress.clone(), self.url.port_or_known_default().unwrap_or(0));
        // The only other name that this client looks up is the user's proxy.
        let is_proxy = self.url.host_str() != Some(name.as_str());
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let (allowed, refused): (Vec<SocketAddr>, _) = found.partition(|found| {
                is_proxy || egress.allows_resolved(name.as_str().trim_end_matches('.'), found.ip(), Some(port))
            });
            match refused.first().filter(|_| allowed.is_empty()) {
                Some(refused) => {
                    let refused = SocketAddr::new(refused.ip(), port);
                    let message =
                        format!("{} is at a private address. To reach it, add `--allow-net {refused}`.", name.as_str());
                    Err(Failure::new("EACCES", message).into())
                }
                None => Ok(Box::new(allowed.into_iter()) as Addrs),
            }
        })
    }
}
