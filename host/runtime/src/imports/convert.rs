//! Conversions between the WIT's values and the kernel's. It names nothing of wasmtime, so any
//! host can include it beside a `wit` module of generated bindings.

use std::net::SocketAddr;

use nodecell_kernel as kernel;
use nodecell_kernel::{net, terminal, vfs};

use super::wit;

/// Both directions, for enums without payloads.
macro_rules! enums {
    ($ours:ty, $theirs:ty, { $($our:ident = $their:ident),* $(,)? }) => {
        impl From<$ours> for $theirs {
            fn from(value: $ours) -> Self {
                match value { $(<$ours>::$our => Self::$their),* }
            }
        }

        impl From<$theirs> for $ours {
            fn from(value: $theirs) -> Self {
                match value { $(<$theirs>::$their => Self::$our),* }
            }
        }
    };
}

/// Both directions, for the `flags` or the `fields` that two types name alike.
macro_rules! alike {
    ($kind:ident, $ours:ty, $theirs:ty, $names:tt) => {
        alike!(@$kind $ours, $theirs, $names);
        alike!(@$kind $theirs, $ours, $names);
    };
    (@flags $from:ty, $to:ty, { $($name:ident),* }) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                Self::empty() $(| if value.contains(<$from>::$name) { Self::$name } else { Self::empty() })*
            }
        }
    };
    (@fields $from:ty, $to:ty, { $($name:ident),* }) => {
        impl From<$from> for $to {
            #[allow(clippy::useless_conversion, reason = "only some fields differ in type")]
            fn from(value: $from) -> Self {
                Self { $($name: value.$name.into()),* }
            }
        }
    };
}

pub fn each<A, B: From<A>>(values: Vec<A>) -> Vec<B> {
    values.into_iter().map(B::from).collect()
}

enums!(kernel::Errno, wit::types::Errno, {
    EPERM = Eperm, ENOENT = Enoent, ESRCH = Esrch, EINTR = Eintr, EIO = Eio, ENXIO = Enxio, E2BIG = E2big,
    ENOEXEC = Enoexec, EBADF = Ebadf, ECHILD = Echild, EAGAIN = Eagain, ENOMEM = Enomem, EACCES = Eacces,
    EBUSY = Ebusy, EEXIST = Eexist, EXDEV = Exdev, ENODEV = Enodev, ENOTDIR = Enotdir, EISDIR = Eisdir,
    EINVAL = Einval, ENFILE = Enfile, EMFILE = Emfile, ENOTTY = Enotty, EFBIG = Efbig, ENOSPC = Enospc,
    ESPIPE = Espipe, EROFS = Erofs, EMLINK = Emlink, EPIPE = Epipe, ERANGE = Erange, ENAMETOOLONG = Enametoolong,
    ENOSYS = Enosys, ENOTEMPTY = Enotempty, ELOOP = Eloop, EOVERFLOW = Eoverflow, EILSEQ = Eilseq,
    ENOTSOCK = Enotsock, EDESTADDRREQ = Edestaddrreq, EMSGSIZE = Emsgsize, EPROTOTYPE = Eprototype, ENOTSUP = Enotsup,
    EAFNOSUPPORT = Eafnosupport, EADDRINUSE = Eaddrinuse, EADDRNOTAVAIL = Eaddrnotavail, ENETUNREACH = Enetunreach,
    ECONNABORTED = Econnaborted, ECONNRESET = Econnreset, ENOBUFS = Enobufs, EISCONN = Eisconn, ENOTCONN = Enotconn,
    ETIMEDOUT = Etimedout, ECONNREFUSED = Econnrefused, EHOSTUNREACH = Ehostunreach, EALREADY = Ealready,
    ECANCELED = Ecanceled,
});
alike!(flags, kernel::Readiness, wit::types::Readiness, { READABLE, WRITABLE });
alike!(fields, kernel::Event, wit::types::Event, { fd, readiness });

alike!(fields, kernel::Identity, wit::kernel::Identity, { pid, parent, group });
enums!(kernel::Disposition, wit::kernel::Disposition, { Default = Default, Ignore = Ignore, Catch = Catch });

impl From<kernel::ExitStatus> for wit::kernel::ExitStatus {
    fn from(status: kernel::ExitStatus) -> Self {
        match status {
            kernel::ExitStatus::Exited(code) => Self::Exited(code),
            kernel::ExitStatus::Signalled(signal) => Self::Signalled(signal.number()),
        }
    }
}

/// Looks up the command's descriptors in `caller`.
pub fn command(caller: &kernel::Process, command: wit::kernel::Command) -> Result<kernel::Command, kernel::Errno> {
    let wit::kernel::Command { file, args, env, cwd, descriptors, grouping } = command;
    let descriptors =
        descriptors.into_iter().map(|fd| fd.map(|fd| caller.get(fd)).transpose()).collect::<Result<_, _>>()?;
    let grouping = match grouping {
        wit::kernel::Grouping::Inherit => kernel::Grouping::Inherit,
        wit::kernel::Grouping::Lead => kernel::Grouping::Lead,
        wit::kernel::Grouping::Attached => kernel::Grouping::Attached,
        wit::kernel::Grouping::Join(group) => kernel::Grouping::Join(group),
    };
    Ok(kernel::Command { file, args, env, cwd, descriptors, grouping })
}

enums!(kernel::Kind, wit::pipes::DescriptorKind, {
    File = File, Directory = Directory, Device = Device, Pipe = Pipe, Socket = Socket, Terminal = Terminal, Other = Other,
});
alike!(fields, terminal::WindowSize, wit::pipes::WindowSize, { columns, rows });
alike!(flags, terminal::TerminalMode, wit::pipes::TerminalMode, { CANONICAL, ECHO, SIGNALS, TRANSLATE_OUTPUT });

enums!(vfs::FileType, wit::vfs::FileType, {
    File = File, Directory = Directory, Symlink = Symlink, CharacterDevice = CharacterDevice, BlockDevice = BlockDevice,
    Fifo = Fifo, Socket = Socket,
});
enums!(vfs::ChangeKind, wit::vfs::ChangeKind, { Renamed = Renamed, Modified = Modified });
alike!(fields, vfs::Metadata, wit::vfs::Metadata, {
    file_type, mode, device, inode, links, uid, gid, size, accessed, modified, changed, created
});
alike!(fields, vfs::Entry, wit::vfs::Entry, { name, file_type });
alike!(fields, vfs::Change, wit::vfs::Change, { kind, name });
alike!(fields, vfs::Capacity, wit::vfs::Capacity, { total_bytes, free_bytes, total_files, free_files });
alike!(flags, vfs::Permissions, wit::vfs::Permissions, { READ, WRITE, EXECUTE });
alike!(flags, vfs::OpenFlags, wit::vfs::OpenFlags, {
    READ, WRITE, APPEND, CREATE, EXCLUSIVE, TRUNCATE, DIRECTORY, NO_FOLLOW
});

impl From<wit::vfs::Target> for kernel::Target {
    fn from(target: wit::vfs::Target) -> Self {
        match target {
            wit::vfs::Target::Path(path) => Self::Path(path, vfs::Follow::Yes),
            wit::vfs::Target::Link(path) => Self::Path(path, vfs::Follow::No),
            wit::vfs::Target::Descriptor(fd) => Self::Descriptor(fd),
        }
    }
}

pub fn endpoint(endpoint: wit::net::Endpoint) -> Result<SocketAddr, kernel::Errno> {
    let without_zone = endpoint.ip.split('%').next().unwrap_or_default();
    Ok(SocketAddr::new(without_zone.parse().map_err(|_| kernel::Errno::EINVAL)?, endpoint.port))
}

pub fn address(address: wit::net::Address) -> Result<net::Address, kernel::Errno> {
    match address {
        wit::net::Address::Inet(at) => endpoint(at).map(net::Address::Inet),
        wit::net::Address::Unix(path) => Ok(net::Address::Unix(path)),
    }
}

impl From<SocketAddr> for wit::net::Endpoint {
    fn from(address: SocketAddr) -> Self {
        Self { ip: address.ip().to_string(), port: address.port() }
    }
}

impl From<net::Address> for wit::net::Address {
    fn from(address: net::Address) -> Self {
        match address {
            net::Address::Inet(at) => Self::Inet(at.into()),
            net::Address::Unix(path) => Self::Unix(path),
        }
    }
}

impl From<net::Datagram> for wit::net::Datagram {
    fn from(datagram: net::Datagram) -> Self {
        Self { sender: datagram.sender.into(), bytes: datagram.bytes }
    }
}
