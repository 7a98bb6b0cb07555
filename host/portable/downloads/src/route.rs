//! Where a request goes.

use deno_npmrc::NPM_DEFAULT_REGISTRY;
use url::Url;

use crate::{Failure, Wanted};

pub struct Route {
    pub url: Url,
    pub accept: &'static str,
}

pub fn of(wanted: &Wanted) -> Result<Route, Failure> {
    let base = |registry: &Option<String>| {
        registry.as_deref().unwrap_or(NPM_DEFAULT_REGISTRY).trim_end_matches('/').to_owned()
    };
    let (address, accept) = match wanted {
        Wanted::Metadata(metadata) => (
            format!("{}/{}", base(&metadata.registry), metadata.name.replace('/', "%2f")),
            if metadata.full {
                "application/json"
            } else {
                "application/vnd.npm.install-v1+json, application/json; q=0.8"
            },
        ),
        Wanted::Archive(archive) => {
            let (name, version, registry) = (&archive.name, &archive.version, base(&archive.registry));
            let address = match &archive.address {
                None => format!("{registry}/{name}/-/{}-{version}.tgz", name.rsplit('/').next().unwrap_or(name)),
                Some(address) => match address.strip_prefix(NPM_DEFAULT_REGISTRY) {
                    Some(path) if path.starts_with('/') => registry + path,
                    _ => address.clone(),
                },
            };
            (address, "*/*")
        }
        Wanted::Page(address) => (address.clone(), "*/*"),
    };
    let url = Url::parse(&address)
        .map_err(|error| Failure::new("ERR_INVALID_URL", format!("an address is not valid: {error}")))?;
    Ok(Route { url, accept })
}
