//! Makes the kernel and its one process from what the WASI host grants.

use std::net::SocketAddr;
use std::sync::Arc;

use nodecell_kernel::budget::Budget;
use nodecell_kernel::net::Gateway;
use nodecell_kernel::vfs::Caller;
use nodecell_kernel::{Command, Errno, Executable, Grouping, Handle, Host, Kernel, downcast, image};
use nodecell_services::{self as services, Surroundings};
use wasip2::cli::environment;

use crate::exports::nodecell::portable::control::Setting;
use crate::{files, net, stdio};

/// Says how many bytes of native stack the host allows, since a component cannot find out.
const STACK_VARIABLE: &str = "NODECELL_STACK";

/// The status of a failure that is nodecell's and not the program's.
const OWN_FAILURE: u8 = 125;

fn fail(message: std::fmt::Arguments) -> ! {
    services::say(message);
    Wasi.exit(OWN_FAILURE)
}

pub fn boot(programs: &[String]) -> Setting {
    let program = &programs[0];
    let mut env = services::base_environment();
    env.extend(environment::get_environment());
    let native_stack = env.get(STACK_VARIABLE).map_or(services::USUAL_STACK, |bytes| {
        bytes
            .parse()
            .unwrap_or_else(|_| fail(format_args!("{STACK_VARIABLE} must be a number of bytes, not `{bytes}`")))
    });
    let env: Vec<_> = env.into_iter().collect();
    let args: Vec<_> = [program.clone()].into_iter().chain(environment::get_arguments().into_iter().skip(1)).collect();

    let (storage, budgets) = services::budgets();
    let mut vfs = services::new_vfs(programs.iter().map(String::as_str), storage);
    let first_folder = files::mount_preopens(&mut vfs)
        .unwrap_or_else(|(name, errno)| fail(format_args!("cannot mount the directory `{name}`: {errno}")));
    let default_cwd = Caller { cwd: first_folder.as_deref().unwrap_or(image::HOME), ..Caller::ROOT };
    let asked_cwd = environment::initial_cwd().unwrap_or_else(|| ".".into());
    let cwd = vfs
        .enter_directory(default_cwd, &asked_cwd)
        .unwrap_or_else(|errno| fail(format_args!("cannot start in `{asked_cwd}`: {errno}")));

    let command = Command {
        file: format!("/usr/bin/{program}"),
        args: args.clone(),
        env: env.clone(),
        cwd: Some(cwd),
        descriptors: stdio::descriptors().map(Some).into(),
        grouping: Grouping::Lead,
    };
    services::surround(&Wasi);
    services::start(&Kernel::new(Arc::new(Wasi), vfs, budgets), command)
        .unwrap_or_else(|errno| fail(format_args!("cannot start {program}: {errno}")));
    Setting { args, env, native_stack }
}

pub struct Wasi;

impl Host for Wasi {
    fn load(&self, program: &str, _memory: &Budget) -> Result<Box<dyn Executable>, Errno> {
        services::load(program)
    }

    fn gateway(&self) -> Option<&dyn Gateway> {
        Some(&net::Sockets)
    }
}

impl Surroundings for Wasi {
    fn exit(&self, status: u8) -> ! {
        wasip2::cli::exit::exit_with_code(status);
        unreachable!("the host does not return from an exit")
    }

    fn now(&self) -> u64 {
        wasip2::clocks::monotonic_clock::now()
    }

    fn sleep(&self, deadline: Option<u64>) {
        services::reactor::notify_ready(deadline);
    }

    fn listen(&self, at: SocketAddr, ipv6_only: bool) -> Result<Handle, Errno> {
        Ok(Arc::new(net::Listening::new(at, ipv6_only)?))
    }

    fn accept(&self, listener: Handle) -> Option<Result<Handle, Errno>> {
        downcast::<net::Listening>(listener).map(|listening| listening.accept())
    }
}
