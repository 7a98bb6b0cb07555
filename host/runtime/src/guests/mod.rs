//! The engine and the guests, which all sandboxes of a host process share.

pub(crate) mod cache;
#[cfg_attr(feature = "guests-from-disk", path = "on_disk.rs")]
#[cfg_attr(not(feature = "guests-from-disk"), path = "embedded.rs")]
pub(crate) mod source;

use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

use nodecell_kernel::image;
use nodecell_kernel::vfs::Image;
use parking_lot::Mutex;
use wasmtime::Engine;
use wasmtime::component::{Component, Linker};

pub use self::cache::cache_directory;
use self::source::Source;
use crate::Error;
use crate::imports::{self, ProcessPre, State};

const WASM_PAGE: u64 = 1 << 16;

pub(crate) struct Guests {
    pub engine: Engine,
    /// The files that a sandbox starts with.
    pub image: Image,
    pub parallelism: u32,
    /// Whether a trap is reported with the guest's functions, for debugging a guest.
    pub backtraces: bool,
    linker: Linker<State>,
    guests: Vec<Guest>,
}

struct Guest {
    source: Source,
    loaded: Mutex<Option<Arc<Loaded>>>,
}

/// A guest that is mapped and linked.
pub(crate) struct Loaded {
    pub pre: ProcessPre<State>,
    pub initial_memory: u64,
}

impl Source {
    /// A manifest is the precompiled guest's SHA-256, then its programs, one a line.
    pub fn programs(&self) -> impl Iterator<Item = &str> {
        self.manifest.lines().skip(1)
    }
}

impl Guests {
    pub fn shared() -> Result<&'static Self, Error> {
        static SHARED: OnceLock<Result<Guests, String>> = OnceLock::new();
        let guests = SHARED.get_or_init(|| Self::new().map_err(|error| format!("cannot start the engine: {error:#}")));
        guests.as_ref().map_err(|message| Error::Host(message.clone()))
    }

    fn new() -> wasmtime::Result<Self> {
        let backtraces = std::env::var_os("NODECELL_BACKTRACE").is_some();
        let mut config = nodecell_engine_config::config();
        // `exit` unwinds as a trap does, and should not pay for a backtrace.
        config.wasm_backtrace_max_frames(NonZeroUsize::new(if backtraces { 40 } else { 0 }));
        let engine = Engine::new(&config)?;
        let mut linker = Linker::new(&engine);
        imports::add_to_linker(&mut linker)?;
        let sources = source::all()?;
        let parallelism = std::thread::available_parallelism().map_or(1, |count| count.get() as u32);
        let image = image::build(sources.iter().flat_map(Source::programs), parallelism);
        let guests = sources.into_iter().map(|source| Guest { source, loaded: Mutex::new(None) }).collect();
        Ok(Self { engine, image, parallelism, backtraces, linker, guests })
    }

    /// The guest that is `program`, if there is one. The first use loads it.
    pub fn load(&self, program: &str) -> Option<wasmtime::Result<Arc<Loaded>>> {
        let guest = self.guests.iter().find(|guest| guest.source.programs().any(|name| name == program))?;
        let mut loaded = guest.loaded.lock();
        if let Some(loaded) = &*loaded {
            return Some(Ok(loaded.clone()));
        }
        let linked = guest.source.map(&self.engine).and_then(|component| self.link(&component));
        Some(linked.inspect(|linked| *loaded = Some(linked.clone())))
    }

    pub fn link(&self, component: &Component) -> wasmtime::Result<Arc<Loaded>> {
        let pages = component.resources_required().and_then(|needs| needs.max_initial_memory_size).unwrap_or(0);
        let pre = ProcessPre::new(self.linker.instantiate_pre(component)?)?;
        Ok(Arc::new(Loaded { pre, initial_memory: pages.saturating_mul(WASM_PAGE) }))
    }
}
