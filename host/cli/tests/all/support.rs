//! What the test modules share.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nodecell::{Child, Sandbox};
use tempfile::TempDir;
use tokio::io::AsyncReadExt;

/// Long enough for a loaded machine. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// An empty folder to run `nodecell` in.
pub struct Project(pub TempDir);

/// Exit status, stdout and stderr.
pub type Outcome = (i32, String, String);

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(name)).ok()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nodecell"));
        command.args(args).current_dir(&self.0).env_remove("FORCE_COLOR").stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        outcome(&mut self.command(args))
    }
}

pub fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

pub fn printed(stdout: &str) -> Outcome {
    (0, stdout.into(), String::new())
}

pub fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

pub fn sandbox() -> Sandbox {
    Sandbox::builder().timeout(PATIENCE).build().unwrap()
}

pub fn node(sandbox: &Sandbox, script: &str) -> Child {
    sandbox.command("node").args(["-e", script]).spawn().unwrap()
}

/// What `script` prints. It must succeed.
pub async fn node_output(sandbox: &Sandbox, script: &str) -> String {
    let output = node(sandbox, script).wait_with_output().await.unwrap();
    assert!(output.status.success(), "{:?}: {}", output.status, text(output.stderr));
    text(output.stdout)
}

/// Reads the child's stdout up to and including `end`.
pub async fn read_until(child: &mut Child, end: &str) -> String {
    let mut seen = Vec::new();
    while !seen.ends_with(end.as_bytes()) {
        let byte = child.stdout.as_mut().unwrap().read_u8().await;
        seen.push(byte.unwrap_or_else(|_| panic!("no {end:?} in {:?}", String::from_utf8_lossy(&seen))));
    }
    text(seen)
}

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}
