//! The `nodecell` command on a real terminal.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Child;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, ioctl_tiocsctty, kill_process, setsid};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, Winsize};

use crate::support::{PATIENCE, Project};

struct Session {
    child: Child,
    /// The keyboard and the screen.
    user: File,
    tty: File,
    _project: Project,
}

impl Session {
    fn start(args: &[&str]) -> Self {
        let user = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&user, rustix::io::FdFlags::CLOEXEC).unwrap();
        pty::grantpt(&user).and_then(|()| pty::unlockpt(&user)).unwrap();
        let name = pty::ptsname(&user, Vec::new()).unwrap();
        let how = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let tty = File::from(rustix::fs::open(OsStr::from_bytes(name.as_bytes()), how, Mode::empty()).unwrap());
        termios::tcsetwinsize(&tty, Winsize { ws_row: 24, ws_col: 91, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let project = Project::new();
        let mut command = project.command(args);
        command.stdin(tty.try_clone().unwrap()).stdout(tty.try_clone().unwrap()).stderr(tty.try_clone().unwrap());
        let take_terminal = || {
            // A test runner in the background of a script ignores SIGINT, which its children inherit.
            // SAFETY: restoring a default action affects no Rust code.
            unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
            Ok(setsid().and_then(|_| ioctl_tiocsctty(rustix::stdio::stdin()))?)
        };
        // SAFETY: the closure makes only system calls, which are allowed between `fork` and `exec`.
        let child = unsafe { command.pre_exec(take_terminal) }.spawn().unwrap();
        Self { child, user: user.into(), tty, _project: project }
    }

    fn expect(&mut self, end: &str) -> String {
        let mut seen = Vec::new();
        while !seen.ends_with(end.as_bytes()) {
            let ready = poll(&mut [PollFd::new(&self.user, PollFlags::IN)], Some(&PATIENCE.try_into().unwrap()));
            assert_eq!(ready, Ok(1), "no {end:?} in {:?}", String::from_utf8_lossy(&seen));
            let mut byte = [0];
            self.user.read_exact(&mut byte).unwrap();
            seen.push(byte[0]);
        }
        String::from_utf8(seen).unwrap()
    }

    fn press(&mut self, keys: &str) {
        self.user.write_all(keys.as_bytes()).unwrap();
    }

    fn is_cooked(&self) -> bool {
        termios::tcgetattr(&self.tty).unwrap().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO)
    }

    fn status(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn the_terminal_is_restored_on_every_way_out() {
    let script = "
        process.stdin.setRawMode(true).on('data', (key) => (key == 'q' ? process.exit(0) : process.kill(0, 'SIGKILL')));
        console.log(`raw ${process.stdout.columns}`);";
    for (keys, signal, status) in
        [("q", None, 0), ("k", None, 137), ("", Some(Signal::TERM), 143), ("", Some(Signal::HUP), 129)]
    {
        let mut session = Session::start(&["node", "-e", script]);
        session.expect("raw 91\r\n");
        assert!(!session.is_cooked());
        session.press(keys);
        signal.map(|signal| kill_process(Pid::from_child(&session.child), signal)).transpose().unwrap();
        assert_eq!((session.status(), session.is_cooked()), (Some(status), true));
    }
}

#[test]
fn ctrl_c_stops_the_job_and_leaves_the_shell() {
    let mut session = Session::start(&["--env", "PS1=ready>"]);
    session.expect("ready>");
    session.press("node -e \"console.log(6 * 7); for (;;);\"\r");
    session.expect("42");
    session.press("\x03");
    session.expect("ready>");
    session.press("exit $?\r");
    assert_eq!((session.status(), session.is_cooked()), (Some(130), true));
}

#[test]
fn a_listening_port_opens_on_the_host_and_stderr_says_so() {
    let mut session = Session::start(&["node", "-e", "net.createServer((peer) => peer.end('hello')).listen(0)"]);
    session.expect(" is open at http://");
    let mut greeting = String::new();
    TcpStream::connect(session.expect("\n").trim()).unwrap().read_to_string(&mut greeting).unwrap();
    assert_eq!(greeting, "hello");
}

#[test]
fn ephemeral_counts_what_it_discards() {
    let mut session = Session::start(&["--ephemeral", "sh", "-c", "mkdir dist; : > dist/a; : > /tmp/b"]);
    session.expect("nodecell: discarded 2 changes (--ephemeral): 2 added, 0 modified, 0 deleted\r\n");
    assert_eq!(session.status(), Some(0));
}
