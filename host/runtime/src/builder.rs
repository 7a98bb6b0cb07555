//! Configuring a sandbox.

use std::collections::BTreeMap;
use std::io;
use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use nodecell_kernel::budget::Budget;
use nodecell_kernel::vfs::{self, Access, Vfs};
use nodecell_kernel::{Budgets, Errno, Kernel, image};

use crate::error::{Error, to_io};
use crate::guests::Guests;
use crate::net::{HostGateway, NetRule, Policy, Resolver};
use crate::registry::{Grant, Registry};
use crate::run::Machine;
use crate::{Program, Sandbox, mount};

/// What a [`Sandbox`] may see and use. It starts with no host folder, no network, and finite budgets.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    mounts: Vec<(PathBuf, String, Access)>,
    env: BTreeMap<String, String>,
    programs: BTreeMap<String, Program>,
    policy: Policy,
    grant: Grant,
    resolver: Resolver,
    publishes_all: bool,
    memory: u64,
    disk: u64,
    files: u64,
    processes: u64,
    descriptors: u64,
    timeout: Option<Duration>,
    cpu_time: Option<Duration>,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            mounts: Vec::new(),
            env: image::ENVIRONMENT.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            programs: BTreeMap::new(),
            policy: Policy::default(),
            grant: Grant::default(),
            resolver: Resolver::default(),
            publishes_all: false,
            memory: 4 << 30,
            disk: 16 << 30,
            files: 2_000_000,
            processes: 512,
            descriptors: 32_768,
            timeout: None,
            cpu_time: None,
        }
    }
}

impl Builder {
    /// Shows the host's folder `host` at the absolute path `guest`.
    pub fn mount(mut self, host: impl Into<PathBuf>, guest: impl Into<String>, access: Access) -> Self {
        self.mounts.push((host.into(), guest.into(), access));
        self
    }

    /// Sets a variable for every command. Nothing of the host's environment is passed by itself.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Lets the built-in `npm` download packages from the registries that the host's user has
    /// configured, with that user's proxy, certificates and credentials.
    pub fn allow_registry(mut self) -> Self {
        self.grant.is_open = true;
        self
    }

    /// Uses the user's registry credentials for an `npm` that a script started too. Otherwise they
    /// serve only one that the embedder started, directly or through a shell.
    pub fn npm_auth(mut self) -> Self {
        self.grant.trusts_scripts = true;
        self
    }

    /// Installs `program` as `/usr/local/bin/NAME`.
    pub fn program(mut self, name: impl Into<String>, program: Program) -> Self {
        self.programs.insert(name.into(), program);
        self
    }

    /// Lets guests connect to what `rule` names.
    pub fn allow_net(mut self, rule: NetRule) -> Self {
        self.policy.0.push(rule);
        self
    }

    /// Looks up the names that guests ask for with `resolve`, which may block, instead of the host's
    /// resolver. It is given only allowed names, and the policy checks its answers.
    pub fn resolver(self, resolve: impl Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync + 'static) -> Self {
        Self { resolver: Resolver(Arc::new(resolve)), ..self }
    }

    /// Opens each TCP port on the host's 127.0.0.1 for as long as the sandbox listens on it, under the
    /// same number if that is free. [`Event::Published`](crate::Event::Published) tells where.
    pub fn publish_all(self) -> Self {
        Self { publishes_all: true, ..self }
    }

    /// Limits the bytes of all processes, pipes, sockets and in-memory files. The default is 4 GiB.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: bytes, ..self }
    }

    /// Limits the bytes added to read-write mounts or kept in in-memory files. The default is 16 GiB.
    pub fn disk(self, bytes: u64) -> Self {
        Self { disk: bytes, ..self }
    }

    /// Limits the files and folders created. The default is 2,000,000.
    pub fn files(self, count: u64) -> Self {
        Self { files: count, ..self }
    }

    /// Limits the processes and workers that run at a time. The default is 512.
    pub fn processes(self, count: u64) -> Self {
        Self { processes: count, ..self }
    }

    /// Limits the open descriptors of all processes together. The default is 32,768.
    pub fn descriptors(self, count: u64) -> Self {
        Self { descriptors: count, ..self }
    }

    /// Ends the sandbox this long after it is built.
    pub fn timeout(self, limit: Duration) -> Self {
        Self { timeout: Some(limit), ..self }
    }

    /// Ends the sandbox once its processes together have computed for this long.
    pub fn cpu_time(self, limit: Duration) -> Self {
        Self { cpu_time: Some(limit), ..self }
    }

    /// Makes the sandbox. Fails if a folder cannot be mounted.
    pub fn build(self) -> Result<Sandbox, Error> {
        self.build_on(None)
    }

    /// With `original`, the files are a fork of those.
    pub(crate) fn build_on(mut self, original: Option<&Vfs>) -> Result<Sandbox, Error> {
        let settings = Self { mounts: Vec::new(), ..self.clone() };
        let guests = Guests::shared()?;
        let memory = Budget::new(self.memory, Errno::ENOMEM);
        let storage = vfs::Budgets {
            memory: memory.clone(),
            disk: Budget::new(self.disk, Errno::ENOSPC),
            files: Budget::new(self.files, Errno::ENOSPC),
        };
        let mut vfs = match original {
            Some(original) => {
                original.fork(storage.clone()).map_err(|errno| Error::File { path: "/".into(), errno })?
            }
            None => Vfs::new(&guests.image, storage.clone(), Arc::new(Os)),
        };
        // Outer mounts first, so that they do not hide inner ones.
        self.mounts.sort_by_key(|(_, guest, _)| guest.len());
        for (host, guest, access) in self.mounts {
            let mounted = mount::open(&host).and_then(|folder| vfs.mount(&guest, folder, access).map_err(to_io));
            mounted.map_err(|cause| Error::Mount { host, guest, cause })?;
        }
        let budgets = Budgets {
            memory,
            processes: Budget::new(self.processes, Errno::EAGAIN),
            descriptors: Budget::new(self.descriptors, Errno::EMFILE),
        };
        let gateway = HostGateway::new(self.policy, self.resolver, self.publishes_all, budgets.descriptors.clone());
        let registry = Registry::new(self.grant, gateway.policy.clone(), budgets.memory.clone());
        let machine = Arc::new(Machine::new(guests, gateway, registry, self.programs, self.cpu_time));
        let kernel = Kernel::new(machine.host(), vfs, budgets);
        machine.gateway.publisher.kernel.get_or_init(|| Arc::downgrade(&kernel));
        let sandbox = Sandbox::new(kernel, machine, storage, self.env, self.timeout, settings);
        for name in sandbox.machine.programs.keys() {
            let path = format!("/usr/local/bin/{name}");
            sandbox.write_file(&path, image::program_file(name))?;
            sandbox.set_mode(&path, 0o755)?;
        }
        Ok(sandbox)
    }
}

pub(crate) struct Os;

impl vfs::Platform for Os {
    fn now(&self) -> vfs::Timestamp {
        SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_nanos() as vfs::Timestamp)
    }

    fn fill_random(&self, buffer: &mut [u8]) {
        // Handing out zeros as randomness would be worse than ending the caller.
        getrandom::fill(buffer).expect("the host has no randomness");
    }
}
