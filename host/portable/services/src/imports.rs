//! The `process` world's imports. Most are the table that the native host uses too.

#[path = "../../../runtime/src/imports/convert.rs"]
mod convert;
#[path = "../../../runtime/src/imports/plain.rs"]
mod plain;

use nodecell_kernel::net::Address;
use nodecell_kernel::{Errno, Fd, Process};

use self::convert::each;
use self::wit::types::Event;
use crate::generated::exports::nodecell::process as wit;
use crate::{process, surroundings};

pub(crate) struct Services;

type Reply<T> = Result<T, wit::types::Errno>;

/// Makes a call that can fail with an errno, or end the caller.
fn serve<T>(call: impl FnOnce(&Process) -> Result<T, Errno>) -> Reply<T> {
    let result = call(process());
    crate::obey_signals();
    result.map_err(Into::into)
}

/// Turns the rows of `plain` into methods.
macro_rules! methods {
    ($process:ident; $(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {
        $(fn $name($($argument: $type),*) -> Reply<$result> {
            serve(|$process| $body)
        })*
    };
}

impl wit::kernel::Guest for Services {
    plain::kernel_calls!(methods);

    fn whoami() -> wit::kernel::Identity {
        process().identity().into()
    }

    fn exit(status: u8) {
        surroundings().exit(status)
    }

    fn spawn(command: wit::kernel::Command) -> Reply<wit::kernel::Child> {
        serve(|process| process.spawn(convert::command(process, command)?))
            .map(|(pid, exit)| wit::kernel::Child { pid, exit })
    }

    fn exec(command: wit::kernel::Command) -> wit::types::Errno {
        serve(|process| process.exec(convert::command(process, command)?)).err().unwrap_or(wit::types::Errno::Enosys)
    }

    fn take_signals() -> Vec<u8> {
        process().take_signals().into_iter().map(|signal| signal.number()).collect()
    }

    fn processes() -> Vec<wit::kernel::ProcessInfo> {
        vec![wit::kernel::ProcessInfo { identity: Self::whoami(), args: process().args().to_vec() }]
    }

    fn get_resources() -> wit::kernel::Resources {
        let memory = &process().kernel().budgets().memory;
        // WASI has no clock for the time that was spent running.
        let cpu_time = surroundings().now();
        wit::kernel::Resources { parallelism: 1, memory_limit: memory.limit(), memory_used: memory.current(), cpu_time }
    }
}

impl wit::pipes::Guest for Services {
    plain::pipes_calls!(methods);

    fn write(fd: Fd, bytes: Vec<u8>) -> Reply<u32> {
        serve(|process| process.write(fd, bytes.into()))
    }

    fn poll(interests: Vec<Event>, deadline: Option<u64>) -> Vec<Event> {
        let interests = each(interests);
        each(crate::wait(deadline, || process().poll(&interests)))
    }
}

impl wit::vfs::Guest for Services {
    plain::vfs_calls!(methods);

    fn write_file(path: String, how: wit::vfs::OpenFlags, mode: u32, bytes: Vec<u8>) -> Reply<()> {
        serve(|process| process.with_files(|vfs, caller| vfs.write_file(caller, &path, how.into(), mode, &bytes)))
    }

    fn write_at(fd: Fd, offset: u64, bytes: Vec<u8>) -> Reply<u32> {
        serve(|process| process.file(fd, Errno::ESPIPE)?.write_at(offset, &bytes))
    }

    fn umask(mask: Option<u32>) -> u32 {
        process().umask(mask)
    }
}

impl wit::net::Guest for Services {
    plain::net_calls!(methods);

    /// On the host's network if that is granted, and otherwise on the process's own loopback.
    fn listen(at: wit::net::Address, ipv6_only: bool) -> Reply<Fd> {
        serve(|process| match convert::address(at)? {
            Address::Inet(at) => match surroundings().listen(at, ipv6_only) {
                Err(Errno::EPERM) => process.listen(Address::Inet(at), ipv6_only),
                outside => process.install(outside?),
            },
            unix => process.listen(unix, ipv6_only),
        })
    }

    fn accept(listener: Fd) -> Reply<Fd> {
        serve(|process| match surroundings().accept(process.get(listener)?) {
            Some(outside) => process.install(outside?),
            None => process.accept(listener),
        })
    }

    fn trusted_roots() -> Vec<Vec<u8>> {
        webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().map(|root| root.to_vec()).collect()
    }
}
