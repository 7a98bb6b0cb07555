//! The clocks and randomness of WASI.

use std::time::SystemTime;

use wasmtime::{Result, ensure, format_err};

use super::State;
use super::generated::wasi::clocks::{monotonic_clock, wall_clock};
use super::generated::wasi::random::random;
use crate::run::clock;

/// What `wit/deps/random.wit` lets a process ask for at a time.
const RANDOM_LIMIT: u64 = 65_536;

impl monotonic_clock::Host for State {
    fn now(&mut self) -> Result<u64> {
        Ok(clock::now())
    }
}

impl wall_clock::Host for State {
    fn now(&mut self) -> Result<wall_clock::Datetime> {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Ok(wall_clock::Datetime { seconds: time.as_secs(), nanoseconds: time.subsec_nanos() })
    }
}

impl random::Host for State {
    fn get_random_bytes(&mut self, len: u64) -> Result<Vec<u8>> {
        ensure!(len <= RANDOM_LIMIT, "it asked for {len} random bytes at once");
        let mut bytes = vec![0; len as usize];
        getrandom::fill(&mut bytes).map_err(no_randomness)?;
        Ok(bytes)
    }

    fn get_random_u64(&mut self) -> Result<u64> {
        getrandom::u64().map_err(no_randomness)
    }
}

fn no_randomness(error: getrandom::Error) -> wasmtime::Error {
    format_err!("the host has no randomness: {error}")
}
