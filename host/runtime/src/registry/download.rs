//! One GET: its redirects, its retries and its limits.

use std::error::Error;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use http::header::{self, HeaderMap, HeaderValue};
use nodecell_kernel::budget::Charge;
use reqwest::{Response, StatusCode};
use tokio::time::{sleep, timeout};
use url::{Host, Url};

use super::route::{self, Route};
use super::{Failure, Patience, Registry};

const MOST_REDIRECTS: usize = 10;
const MOST_RETRIES: u32 = 10;
const SHORTEST_DELAY: Duration = Duration::from_millis(10);
const LARGEST_BODY: usize = 512 << 20;

/// All that one sandbox may download, which bounds what it can add to the host's cache.
const MOST_PER_SANDBOX: u64 = 16 << 30;

pub(super) struct Download {
    pub is_unchanged: bool,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// Pays for `body` out of the sandbox's memory.
    pub charge: Charge,
}

enum Setback {
    Final(Failure),
    /// Worth another try, after the time that the server asked for, if any.
    Passing(Failure, Option<Duration>),
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::Final(failure)
    }
}

impl Registry {
    /// Fails unless the sandbox may reach `url`, which is where `route` starts or has been sent on to.
    pub(super) fn check_permission(&self, route: &Route, url: &Url) -> Result<(), Failure> {
        let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(0));
        let is_allowed = match url.host() {
            Some(Host::Ipv4(address)) => self.egress.allows_address(address.into(), Some(port)),
            Some(Host::Ipv6(address)) => self.egress.allows_address(address.into(), Some(port)),
            _ => self.egress.allows_name(host.trim_end_matches('.'), Some(port)),
        };
        let message = match route.is_configured {
            _ if self.is_trusted(route) || is_allowed => return Ok(()),
            true => "this sandbox may not use the registry: it runs with `--no-registry`, or without `allow_registry`"
                .into(),
            false => format!(
                "{} is outside the sandbox. To reach it, add `--allow-net {host}:{port}` before `npm`.",
                route::public(url)
            ),
        };
        Err(Failure::new("EACCES", message))
    }

    /// The user's own registry is also followed to wherever it keeps its files.
    fn is_trusted(&self, route: &Route) -> bool {
        route.is_configured && self.grant.is_open
    }

    pub(super) async fn download(
        &self,
        route: &Route,
        headers: HeaderMap,
        patience: Patience,
    ) -> Result<Download, Failure> {
        let milliseconds = |count: u32| Duration::from_millis(count.into());
        let silence = if patience.timeout == 0 { Duration::MAX } else { milliseconds(patience.timeout) };
        let (mut delay, mut retries) = (milliseconds(patience.first_delay), patience.retries.min(MOST_RETRIES));
        loop {
            match self.attempt(route, &headers, silence).await {
                Ok(download) => return Ok(download),
                Err(Setback::Passing(_, asked)) if retries > 0 => {
                    sleep(asked.unwrap_or(delay).min(milliseconds(patience.longest_delay)).max(SHORTEST_DELAY)).await;
                    (delay, retries) = (delay.saturating_mul(patience.factor), retries - 1);
                }
                Err(Setback::Passing(failure, _) | Setback::Final(failure)) => return Err(failure),
            }
        }
    }

    async fn attempt(&self, route: &Route, headers: &HeaderMap, silence: Duration) -> Result<Download, Setback> {
        let mut url = route.url.clone();
        for _ in 0..=MOST_REDIRECTS {
            self.check_permission(route, &url)?;
            let egress = (!self.is_trusted(route)).then_some(&self.egress);
            let mut request = self.clients.get(self.config(), &url, egress)?.get(url.clone()).headers(headers.clone());
            if let Some(credential) = route.credential.as_ref().filter(|_| url.origin() == route.url.origin()) {
                let unfit = |_| Failure::new("ECONFIG", "the registry's credential in .npmrc is not valid in a header");
                let mut value = HeaderValue::from_str(credential).map_err(unfit)?;
                value.set_sensitive(true);
                request = request.header(header::AUTHORIZATION, value);
            }
            let response = patiently(route, silence, request.send()).await?;
            let status = response.status();
            match response.headers().get(header::LOCATION).and_then(|next| url.join(next.to_str().ok()?).ok()) {
                Some(next) if status.is_redirection() => url = route::parse(next.as_str())?,
                _ if matches!(status, StatusCode::OK | StatusCode::NOT_MODIFIED) => {
                    return self.receive(route, response, silence).await;
                }
                _ => return Err(refusal(route, &response)),
            }
        }
        Err(Failure::new("EMAXREDIRECT", format!("{} redirects without end", route::public(&route.url))).into())
    }

    async fn receive(&self, route: &Route, mut response: Response, silence: Duration) -> Result<Download, Setback> {
        let too_large =
            |what: &str, limit: &str| Failure::new("EFBIG", format!("{what} larger than the limit of {limit}"));
        let announced = response.content_length().unwrap_or(0);
        let (mut body, mut charge) = (Vec::new(), self.reserve(0)?);
        while let Some(chunk) = patiently(route, silence, response.chunk()).await? {
            let length = announced.max((body.len() + chunk.len()) as u64);
            if length > LARGEST_BODY as u64 {
                return Err(too_large(&format!("{} is", route::public(&route.url)), "512 MiB").into());
            }
            if self.downloaded.fetch_add(chunk.len() as u64, Relaxed) > MOST_PER_SANDBOX {
                return Err(too_large("this sandbox's downloads are", "16 GiB").into());
            }
            charge.resize(length).map_err(|_| Failure::out_of_memory())?;
            body.reserve(length as usize - body.len());
            body.extend_from_slice(&chunk);
        }
        let is_unchanged = response.status() == StatusCode::NOT_MODIFIED;
        Ok(Download { is_unchanged, headers: std::mem::take(response.headers_mut()), body, charge })
    }
}

/// The body is not shown: a server may repeat a credential in it.
fn refusal(route: &Route, response: &Response) -> Setback {
    let status = response.status().as_u16();
    let hint = match status {
        401 | 403 | 404 if route.is_credential_withheld => {
            "\nYour credentials were not sent, because a script started this npm. `--npm-auth` allows that."
        }
        401 | 403 if route.credential.is_some() => "\nThe registry refused the credentials in the host's .npmrc.",
        401 => "\nLog in with `npm login` on the host. Credentials in a project's .npmrc are not used.",
        _ => "",
    };
    let failure =
        Failure::new(&format!("E{status}"), format!("{} - GET {}{hint}", response.status(), route::public(&route.url)));
    let asked = response.headers().get(header::RETRY_AFTER).and_then(|seconds| seconds.to_str().ok()?.parse().ok());
    match status {
        408 | 420 | 429 | 500.. => Setback::Passing(failure, asked.map(Duration::from_secs)),
        _ => Setback::Final(failure),
    }
}

async fn patiently<T>(
    route: &Route,
    silence: Duration,
    step: impl Future<Output = reqwest::Result<T>>,
) -> Result<T, Setback> {
    let failure = |code, reason: &str| {
        Failure::new(code, format!("request to {} failed, reason: {reason}", route::public(&route.url)))
    };
    let error = match timeout(silence, step).await {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.without_url(),
        Err(_) => return Err(Setback::Passing(failure("ETIMEDOUT", "the server did not answer in time"), None)),
    };
    let causes: Vec<&(dyn Error + 'static)> =
        std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source()).collect();
    if let Some(refused) = causes.iter().find_map(|cause| cause.downcast_ref::<Failure>()) {
        return Err(refused.clone().into());
    }
    let reason = causes.last().map(ToString::to_string).unwrap_or_default();
    Err(match causes.iter().find_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind) {
        _ if causes.iter().any(|cause| cause.to_string() == "dns error") => failure("ENOTFOUND", &reason).into(),
        _ if reason.contains("certificate") => failure(
            "UNABLE_TO_VERIFY_LEAF_SIGNATURE",
            &format!("{reason}\nName its authority in npm's `cafile` on the host."),
        )
        .into(),
        Some(io::ErrorKind::ConnectionRefused) => Setback::Passing(failure("ECONNREFUSED", &reason), None),
        _ => Setback::Passing(failure("ECONNRESET", &reason), None),
    })
}
