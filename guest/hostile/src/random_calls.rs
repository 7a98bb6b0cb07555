//! Calls every import with arguments that are often almost right.

use fastrand::Rng;
use sys::kernel::{self, Command, Disposition, Grouping};
use sys::lifecycle::Step;
use sys::net::{self, Address, Endpoint};
use sys::pipes::{self, TerminalMode, WindowSize};
use sys::vfs::{self, OpenFlags, Permissions, Target};
use sys::{Event, Fd, Readiness};

const CALLS: usize = 4000;

const NAMES: [&str; 22] = [
    "a",
    "b",
    "c",
    "a",
    "b",
    "..",
    "..",
    ".",
    "",
    "/",
    "/app",
    "/tmp",
    "/readonly",
    "/dev/fd/4",
    "/dev/tty",
    "/dev/zero",
    ".git",
    ".GIT",
    "secret",
    "outside",
    "\0",
    "é\n",
];

struct Dice {
    rng: Rng,
    /// The only port that is ever named. The test holds it on the host, and expects no visitor.
    port: u16,
}

pub fn run(seed: u64, port: u16) -> Step {
    let mut dice = Dice { rng: Rng::with_seed(seed), port };
    for signal in 1..=64 {
        let _ = kernel::set_disposition(signal, Disposition::Catch);
    }
    for _ in 0..CALLS {
        match dice.rng.u8(..4) {
            0 => dice.use_process(),
            1 => dice.use_descriptors(),
            2 => dice.use_files(),
            _ => dice.use_network(),
        }
    }
    Step::Exited(0)
}

impl Dice {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn number(&mut self) -> u64 {
        let small = self.rng.u64(..70);
        self.pick(&[small, small, small, 0, 4096, 1 << 20, i32::MAX as u64, u32::MAX.into(), i64::MAX as u64, u64::MAX])
    }

    fn fd(&mut self) -> Fd {
        if self.rng.u8(..20) == 0 { self.number() as Fd } else { self.rng.u32(..24) }
    }

    fn path(&mut self) -> String {
        let path = (0..self.rng.usize(1..4)).map(|_| self.pick(&NAMES)).collect::<Vec<_>>().join("/");
        if self.rng.u8(..50) == 0 { path.repeat(1000) } else { path }
    }

    fn target(&mut self) -> Target {
        match self.rng.u8(..3) {
            0 => Target::Path(self.path()),
            1 => Target::Link(self.path()),
            _ => Target::Descriptor(self.fd()),
        }
    }

    fn bytes(&mut self) -> Vec<u8> {
        let length = self.pick(&[0, 1, 7, 100, 5000, 70_000]);
        let alphabet = [self.rng.u8(..), self.rng.u8(..32), b'\n', 0x7f, 0x80, b'#', b'!'];
        let pattern: Vec<u8> = (0..9).map(|_| self.pick(&alphabet)).collect();
        pattern.into_iter().cycle().take(length).collect()
    }

    fn event(&mut self) -> Event {
        Event { fd: self.fd(), readiness: Readiness::from_bits_truncate(self.rng.u8(..)) }
    }

    fn endpoint(&mut self) -> Endpoint {
        Endpoint {
            ip: self.pick(&["127.0.0.1", "0.0.0.0", "::ffff:127.0.0.1", "127.0.0.1%x", "", "x"]).into(),
            port: self.port,
        }
    }

    fn address(&mut self) -> Address {
        if self.rng.bool() { Address::Inet(self.endpoint()) } else { Address::Unix(self.path()) }
    }

    fn use_process(&mut self) {
        let (fd, number) = (self.fd(), self.number());
        match self.rng.u8(..8) {
            0 => {
                let command = Command {
                    file: if self.rng.bool() { "hostile".into() } else { self.path() },
                    args: ["hostile", self.pick(&["exit", "idle", "trap", "block"])][..self.rng.usize(..3)]
                        .iter()
                        .map(|&arg| arg.into())
                        .collect(),
                    env: vec![(self.pick(&["PATH", "", "="]).into(), self.path())],
                    cwd: self.rng.bool().then(|| self.path()),
                    descriptors: (0..self.rng.u8(..4)).map(|_| self.rng.bool().then(|| self.fd())).collect(),
                    grouping: self.pick(&[Grouping::Inherit, Grouping::Lead, Grouping::Join(number as u32)]),
                };
                let _ = kernel::spawn(&command);
            }
            1 => _ = kernel::wait(fd),
            // It catches every signal that it can, and sends the other two to anyone else.
            2 => match self.rng.u8(..70) {
                signal @ (9 | 19) => _ = kernel::kill(self.pick(&[-1, 3, 4, 5, i32::MIN]), signal),
                signal => _ = kernel::kill(self.rng.i32(-6..12), signal),
            },
            3 => _ = kernel::set_disposition(number as u8, self.pick(&[Disposition::Ignore, Disposition::Catch])),
            4 => _ = kernel::open_signals(),
            5 => _ = kernel::take_signals(),
            6 => _ = (kernel::processes(), kernel::whoami(), kernel::get_resources()),
            _ => _ = pipes::close(fd),
        }
    }

    fn use_descriptors(&mut self) {
        let (fd, number) = (self.fd(), self.number());
        let size = WindowSize { columns: number as u16, rows: 0 };
        match self.rng.u8(..20) {
            0..3 => _ = pipes::read(fd, number as u32),
            3..7 => _ = pipes::write(fd, &self.bytes()),
            7..10 => _ = pipes::close(fd),
            10 => _ = (pipes::duplicate(fd), pipes::kind(fd)),
            11 => _ = pipes::pipe(),
            12 => _ = pipes::socket_pair(),
            13 => _ = pipes::shutdown(fd),
            14 => _ = pipes::arm(self.event()),
            15 => _ = pipes::poll(&[self.event(), self.event()], Some(0)),
            16 => _ = pipes::open_terminal(size),
            17 => _ = (pipes::set_window_size(fd, size), pipes::get_window_size(fd)),
            18 => _ = pipes::set_terminal_mode(fd, TerminalMode::from_bits_truncate(self.rng.u8(..))),
            _ => _ = pipes::set_foreground(fd, number as u32),
        }
    }

    fn use_files(&mut self) {
        let (fd, number, path, other) = (self.fd(), self.number(), self.path(), self.path());
        let how = OpenFlags::from_bits_truncate(self.rng.u8(..) & self.rng.u8(..)) | OpenFlags::READ;
        let mode = self.pick(&[0o755, 0o755, 0o644, 0, 0o6777, u32::MAX]);
        match self.rng.u8(..24) {
            0 | 1 => _ = vfs::open(&path, how, mode),
            2 if !path.contains("zero") => _ = vfs::read_file(&path),
            3 => _ = vfs::write_file(&path, how | OpenFlags::WRITE | OpenFlags::CREATE, mode, &self.bytes()),
            4 => _ = vfs::read_at(fd, number, self.number() as u32),
            5 => _ = vfs::write_at(fd, number, &self.bytes()),
            6 => _ = vfs::truncate(fd, number),
            7 => _ = (vfs::stat(&self.target()), vfs::get_capacity(&path)),
            8 => _ = vfs::access(&path, Permissions::from_bits_truncate(number as u8)),
            9 => _ = vfs::set_mode(&self.target(), mode | 0o700),
            10 => _ = vfs::set_owner(&self.target(), Some(number as u32), None),
            11 => _ = vfs::set_times(&self.target(), number as i64, self.number() as i64),
            12 => _ = vfs::read_directory(&path),
            13 => _ = vfs::create_directory(&path, mode | 0o700),
            14 => _ = vfs::remove_directory(&path),
            15 => _ = vfs::unlink(&path),
            16 => _ = vfs::rename(&path, &other),
            17 => _ = vfs::link(&path, &other),
            18 => _ = vfs::symlink(&path, &other),
            19 => _ = (vfs::read_link(&path), vfs::real_path(&path)),
            20 if !path.contains("zero") => _ = vfs::copy_file(&path, &other, self.rng.bool()),
            21 => {
                _ = (
                    vfs::change_directory(&path),
                    vfs::change_directory(self.pick(&["/app", "."])),
                    vfs::umask(Some(mode & !0o700)),
                )
            }
            22 => _ = vfs::watch(&path, self.rng.bool()),
            _ => _ = vfs::take_changes(fd),
        }
    }

    fn use_network(&mut self) {
        let fd = self.fd();
        match self.rng.u8(..16) {
            0 => _ = net::listen(&self.address(), self.rng.bool()),
            1 => _ = net::accept(fd),
            2 | 3 => _ = net::connect(&self.address(), self.rng.bool().then(|| self.endpoint()).as_ref()),
            4 => _ = (net::connect_result(fd), net::local_address(fd), net::peer_address(fd)),
            5 => _ = net::reset_on_close(fd),
            6 => _ = net::send_descriptor(fd, self.fd()),
            7 => _ = net::receive_descriptor(fd),
            8 => _ = net::bind_datagrams(&self.endpoint(), self.rng.bool()),
            9 => _ = net::connect_datagrams(fd, self.rng.bool().then(|| self.endpoint()).as_ref()),
            10 => _ = net::send_datagram(fd, self.rng.bool().then(|| self.endpoint()).as_ref(), &self.bytes()),
            11 => _ = net::receive_datagram(fd),
            12 => _ = net::lookup(&self.path()),
            13 => _ = net::lookup_result(fd),
            _ => _ = pipes::close(fd),
        }
    }
}
