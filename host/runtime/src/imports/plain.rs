//! The imports that are one call to the kernel, which any host serves alike.
//!
//! Each macro is a table for one interface. It hands its rows to the macro that it is given, which
//! makes methods of them in the shape that the host's bindings want. A row's body is a
//! `Result<_, Errno>`, and sees the caller as `process`. The host has `wit`, `convert`, `Errno` and
//! `Fd` in scope.

macro_rules! kernel_calls {
    ($methods:ident) => {
        $methods! {
            process;
            fn wait(exit: Fd) -> wit::kernel::ExitStatus = process.wait(exit).map(Into::into);
            fn kill(target: i32, signal: u8) -> () = process.kill(target, signal);
            fn set_disposition(signal: u8, disposition: wit::kernel::Disposition) -> () =
                process.set_disposition(signal, disposition.into());
            fn open_signals() -> Fd = process.open_signals();
        }
    };
}

macro_rules! net_calls {
    ($methods:ident) => {
        $methods! {
            process;
            fn connect(to: wit::net::Address, source: Option<wit::net::Endpoint>) -> Fd =
                process.connect(convert::address(to)?, source.map(convert::endpoint).transpose()?);
            fn connect_result(socket: Fd) -> () = process.with_socket(socket, |socket| socket.connect_result());
            fn local_address(socket: Fd) -> wit::net::Address =
                process.with_socket(socket, |socket| socket.local_address().map(Into::into));
            fn peer_address(socket: Fd) -> wit::net::Address =
                process.with_socket(socket, |socket| socket.peer_address().map(Into::into));
            fn reset_on_close(socket: Fd) -> () = process.with_socket(socket, |socket| socket.reset_on_close());
            fn send_descriptor(socket: Fd, passed: Fd) -> () = process.send_descriptor(socket, passed);
            fn receive_descriptor(socket: Fd) -> Fd = process.receive_descriptor(socket);
            fn bind_datagrams(at: wit::net::Endpoint, ipv6_only: bool) -> Fd =
                process.bind_datagrams(convert::endpoint(at)?, ipv6_only);
            fn connect_datagrams(socket: Fd, peer: Option<wit::net::Endpoint>) -> () =
                process.connect_datagrams(socket, peer.map(convert::endpoint).transpose()?);
            fn send_datagram(socket: Fd, to: Option<wit::net::Endpoint>, bytes: Vec<u8>) -> () =
                process.send_datagram(socket, to.map(convert::endpoint).transpose()?, &bytes);
            fn receive_datagram(socket: Fd) -> wit::net::Datagram = process.receive_datagram(socket).map(Into::into);
            fn lookup(name: String) -> Fd = process.lookup(&name);
            fn lookup_result(lookup: Fd) -> Vec<String> =
                Ok(process.lookup_result(lookup)?.iter().map(ToString::to_string).collect());
        }
    };
}

macro_rules! pipes_calls {
    ($methods:ident) => {
        $methods! {
            process;
            fn kind(fd: Fd) -> wit::pipes::DescriptorKind = Ok(process.get(fd)?.kind().into());
            fn read(fd: Fd, limit: u32) -> Vec<u8> = process.read(fd, limit);
            fn close(fd: Fd) -> () = process.close(fd);
            fn duplicate(fd: Fd) -> Fd = process.duplicate(fd);
            fn pipe() -> (Fd, Fd) = process.pipe();
            fn socket_pair() -> (Fd, Fd) = process.socket_pair();
            fn message_pair() -> (Fd, Fd) = process.message_pair();
            fn shutdown(fd: Fd) -> () = process.get(fd)?.shutdown();
            fn arm(interest: wit::types::Event) -> () = process.arm(interest.into());
            fn open_terminal(size: wit::pipes::WindowSize) -> (Fd, Fd) = process.open_terminal(size.into());
            fn get_window_size(fd: Fd) -> wit::pipes::WindowSize =
                process.with_terminal(fd, |terminal| terminal.window_size().map(Into::into));
            fn set_window_size(fd: Fd, size: wit::pipes::WindowSize) -> () =
                process.with_terminal(fd, |terminal| terminal.set_window_size(size.into()));
            fn get_terminal_mode(fd: Fd) -> wit::pipes::TerminalMode =
                process.with_terminal(fd, |terminal| terminal.mode().map(Into::into));
            fn set_terminal_mode(fd: Fd, mode: wit::pipes::TerminalMode) -> () =
                process.with_terminal(fd, |terminal| terminal.set_mode(mode.into()));
            fn set_foreground(fd: Fd, group: u32) -> () =
                process.with_terminal(fd, |terminal| {
                    terminal.set_foreground(group);
                    Ok(())
                });
        }
    };
}

macro_rules! vfs_calls {
    ($methods:ident) => {
        $methods! {
            process;
            fn open(path: String, how: wit::vfs::OpenFlags, mode: u32) -> Fd = process.open(&path, how.into(), mode);
            fn read_file(path: String) -> Vec<u8> = process.with_files(|vfs, caller| vfs.read_file(caller, &path));
            fn read_at(fd: Fd, offset: u64, limit: u32) -> Vec<u8> =
                process.file(fd, Errno::ESPIPE)?.read_at(offset, limit);
            fn truncate(fd: Fd, length: u64) -> () = process.file(fd, Errno::EINVAL)?.truncate(length);
            fn sync(fd: Fd) -> () = process.file(fd, Errno::EINVAL)?.sync();
            fn stat(target: wit::vfs::Target) -> wit::vfs::Metadata = process.stat(&target.into()).map(Into::into);
            fn access(path: String, wanted: wit::vfs::Permissions) -> () =
                process.with_files(|vfs, caller| vfs.access(caller, &path, wanted.into()));
            fn set_mode(target: wit::vfs::Target, mode: u32) -> () = process.set_mode(&target.into(), mode);
            fn set_owner(target: wit::vfs::Target, uid: Option<u32>, gid: Option<u32>) -> () =
                process.set_owner(&target.into(), uid, gid);
            fn set_times(target: wit::vfs::Target, accessed: i64, modified: i64) -> () =
                process.set_times(&target.into(), accessed, modified);
            fn read_directory(path: String) -> Vec<wit::vfs::Entry> =
                process.with_files(|vfs, caller| vfs.read_directory(caller, &path).map(convert::each));
            fn create_directory(path: String, mode: u32) -> () =
                process.with_files(|vfs, caller| vfs.create_directory(caller, &path, mode));
            fn remove_directory(path: String) -> () =
                process.with_files(|vfs, caller| vfs.remove_directory(caller, &path));
            fn unlink(path: String) -> () = process.with_files(|vfs, caller| vfs.unlink(caller, &path));
            fn rename(old: String, new: String) -> () =
                process.with_files(|vfs, caller| vfs.rename(caller, &old, &new));
            fn link(existing: String, new: String) -> () =
                process.with_files(|vfs, caller| vfs.link(caller, &existing, &new));
            fn symlink(contents: String, path: String) -> () =
                process.with_files(|vfs, caller| vfs.symlink(caller, &contents, &path));
            fn read_link(path: String) -> String = process.with_files(|vfs, caller| vfs.read_link(caller, &path));
            fn real_path(path: String) -> String = process.with_files(|vfs, caller| vfs.real_path(caller, &path));
            fn copy_file(from: String, to: String, exclusive: bool) -> () =
                process.with_files(|vfs, caller| vfs.copy_file(caller, &from, &to, exclusive));
            fn current_directory() -> String = Ok(process.current_directory());
            fn change_directory(path: String) -> () = process.change_directory(&path);
            fn get_capacity(path: String) -> wit::vfs::Capacity =
                process.with_files(|vfs, caller| vfs.capacity(caller, &path).map(Into::into));
            fn watch(path: String, recursive: bool) -> Fd = process.watch(&path, recursive);
            fn take_changes(watch: Fd) -> Vec<wit::vfs::Change> = process.take_changes(watch).map(convert::each);
        }
    };
}

pub(super) use {kernel_calls, net_calls, pipes_calls, vfs_calls};
