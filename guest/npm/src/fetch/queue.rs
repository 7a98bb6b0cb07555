//! Keeps a bounded number of requests under way on the host.

use std::collections::{HashMap, VecDeque};

use sys::registry::{self, Content, Freshness, Patience, Wanted};
use sys::{Fd, pipes};

use crate::config::Config;
use crate::error::{During, Error, Result};

const USUAL_WIDTH: usize = 48;

/// `T` says what a request is for.
pub struct Queue<T> {
    fd: Option<Fd>,
    patience: Patience,
    width: usize,
    /// Metadata, which resolving waits for, then archives.
    waiting: [VecDeque<(T, Wanted, Freshness)>; 2],
    under_way: HashMap<u32, T>,
    tickets: u32,
}

impl<T> Queue<T> {
    pub fn new(config: &Config) -> Self {
        let number = |key: &str, default: u32| config.get(key).and_then(|value| value.parse().ok()).unwrap_or(default);
        let patience = Patience {
            retries: number("fetch-retries", 2),
            first_delay: number("fetch-retry-mintimeout", 500),
            factor: number("fetch-retry-factor", 10),
            longest_delay: number("fetch-retry-maxtimeout", 60_000),
            timeout: number("fetch-timeout", 300_000),
        };
        let width = (number("maxsockets", u32::MAX) as usize).clamp(1, USUAL_WIDTH);
        Self { fd: None, patience, width, waiting: Default::default(), under_way: HashMap::new(), tickets: 0 }
    }

    pub fn push(&mut self, purpose: T, wanted: Wanted, freshness: Freshness) {
        self.waiting[usize::from(matches!(wanted, Wanted::Archive(_)))].push_back((purpose, wanted, freshness));
    }

    /// Starts what there is room for, and returns the descriptor to wait on, if anything is under way.
    pub fn submit(&mut self) -> Result<Option<Fd>> {
        while self.under_way.len() < self.width
            && let Some((purpose, wanted, freshness)) = self.waiting.iter_mut().find_map(VecDeque::pop_front)
        {
            let fd = self.fd.map_or_else(|| registry::open(self.patience), Ok).during("open", "the registry")?;
            self.fd = Some(fd);
            self.tickets += 1;
            registry::request(fd, self.tickets, &wanted, freshness).during("request", "the registry")?;
            self.under_way.insert(self.tickets, purpose);
        }
        Ok(self.fd.filter(|_| !self.under_way.is_empty()))
    }

    pub fn take(&mut self) -> Result<Vec<(T, Result<Content>)>> {
        let answers = self.fd.map_or(Ok(Vec::new()), registry::take).during("read", "the registry")?;
        let answers = answers.into_iter().filter_map(|(ticket, answer)| {
            Some((
                self.under_way.remove(&ticket)?,
                answer.map_err(|failure| Error::new(&failure.code, failure.message)),
            ))
        });
        Ok(answers.collect())
    }
}

impl<T> Drop for Queue<T> {
    fn drop(&mut self) {
        self.fd.map(pipes::close);
    }
}
