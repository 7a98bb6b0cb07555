//! Makes the kernel and its one process from what the WASI host grants.

use std::collections::BTreeMap;
use std::sync::{Arc, Once};

use nodecell_kernel::budget::Budget;
use nodecell_kernel::net::Gateway;
use nodecell_kernel::vfs::{self, Caller, Vfs};
use nodecell_kernel::{Budgets, Command, Errno, Executable, Grouping, Host, Kernel, Launch, Process, image};
use wasip2::cli::environment;
use wasip2::random::random;

use crate::generated::exports::nodecell::portable::control::Setting;
use crate::{PROCESS, files, net, stdio};

/// Says how many bytes of native stack the host allows, since a component cannot find out.
const STACK_VARIABLE: &str = "NODECELL_STACK";

/// wasmtime's default.
const USUAL_STACK: u32 = 512 << 10;

/// The status of a failure that is nodecell's and not the program's.
const OWN_FAILURE: u8 = 125;

fn fail(message: std::fmt::Arguments) -> ! {
    stdio::say(message);
    crate::exit(OWN_FAILURE)
}

pub fn boot(programs: &[String]) -> Setting {
    std::panic::set_hook(Box::new(|panic| stdio::say(format_args!("internal error: {panic}"))));
    let program = &programs[0];
    let base =
        [("PATH", image::PATH), ("HOME", image::HOME), ("USER", "user"), ("SHELL", "/bin/sh"), ("LANG", "C.UTF-8")];
    let mut env: BTreeMap<_, _> = base.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    env.extend(environment::get_environment());
    let native_stack = env.get(STACK_VARIABLE).map_or(USUAL_STACK, |bytes| {
        bytes
            .parse()
            .unwrap_or_else(|_| fail(format_args!("{STACK_VARIABLE} must be a number of bytes, not `{bytes}`")))
    });
    let env: Vec<_> = env.into_iter().collect();
    let args: Vec<_> = [program.clone()].into_iter().chain(environment::get_arguments().into_iter().skip(1)).collect();

    // The host limits what matters. The memory is all that a component can address.
    let unlimited = |refusal| Budget::new(i64::MAX as u64, refusal);
    let memory = Budget::new(u32::MAX.into(), Errno::ENOMEM);
    let storage =
        vfs::Budgets { memory: memory.clone(), disk: unlimited(Errno::ENOSPC), files: unlimited(Errno::ENOSPC) };
    let mut vfs = Vfs::new(&image::build(programs.iter().map(String::as_str), 1), storage, Arc::new(Wasi));
    let first_folder = files::mount_preopens(&mut vfs)
        .unwrap_or_else(|(name, errno)| fail(format_args!("cannot mount the directory `{name}`: {errno}")));
    let default_cwd = Caller { cwd: first_folder.as_deref().unwrap_or(image::HOME), ..Caller::ROOT };
    let asked_cwd = environment::initial_cwd().unwrap_or_else(|| ".".into());
    let cwd = vfs
        .enter_directory(default_cwd, &asked_cwd)
        .unwrap_or_else(|errno| fail(format_args!("cannot start in `{asked_cwd}`: {errno}")));

    let budgets = Budgets { memory, processes: unlimited(Errno::EAGAIN), descriptors: unlimited(Errno::EMFILE) };
    let command = Command {
        file: format!("/usr/bin/{program}"),
        args: args.clone(),
        env: env.clone(),
        cwd: Some(cwd),
        descriptors: stdio::descriptors().map(Some).into(),
        grouping: Grouping::Lead,
    };
    let spawned = Kernel::new(Arc::new(Wasi), vfs, budgets).spawn(None, command);
    PROCESS.get_or_init(|| spawned.unwrap_or_else(|errno| fail(format_args!("cannot start {program}: {errno}"))));
    Setting { args, env, native_stack }
}

struct Wasi;

impl Host for Wasi {
    fn load(&self, program: &str, _memory: &Budget) -> Result<Box<dyn Executable>, Errno> {
        static EXPLAINED: Once = Once::new();
        if PROCESS.get().is_none() {
            return Ok(Box::new(Wasi));
        }
        EXPLAINED.call_once(|| {
            stdio::say(format_args!(
                "a plain WASI host cannot start a process ({program}); the `nodecell` command can"
            ));
        });
        Err(Errno::ENOSYS)
    }

    fn gateway(&self) -> Option<&dyn Gateway> {
        Some(&net::Sockets)
    }
}

impl Executable for Wasi {
    /// The driver runs it.
    fn start(self: Box<Self>, _process: Arc<Process>, _launch: Launch) {}
}

impl vfs::Platform for Wasi {
    fn now(&self) -> vfs::Timestamp {
        files::timestamp(wasip2::clocks::wall_clock::now())
    }

    fn fill_random(&self, buffer: &mut [u8]) {
        // The guest shares this component's imports, so both of the functions that it calls are named.
        match buffer.len() {
            8 => buffer.copy_from_slice(&random::get_random_u64().to_ne_bytes()),
            length => buffer.copy_from_slice(&random::get_random_bytes(length as u64)),
        }
    }
}
