//! Measures what a process costs inside a live host, and prints it as one line of JSON.

use std::error::Error;
use std::time::Instant;

use nodecell::Sandbox;
use tokio::io::AsyncReadExt;

const RUNS: usize = 2000;
const IDLE_PROCESSES: u64 = 1000;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

async fn run_empty_program(sandbox: &Sandbox) -> Result<()> {
    let status = sandbox.command("node").args(["-e", "0"]).spawn()?.wait().await?;
    if status.success() { Ok(()) } else { Err(format!("node failed: {status:?}").into()) }
}

async fn median_microseconds(run: impl AsyncFn() -> Result<()>) -> Result<f64> {
    let mut times = Vec::with_capacity(RUNS);
    for _ in 0..RUNS {
        let start = Instant::now();
        run().await?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[RUNS / 2].as_secs_f64() * 1e6)
}

/// The memory that this process shares with no other, page tables included. Linux only.
fn private_bytes() -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let fields = status.lines().filter_map(|line| line.strip_prefix("RssAnon:").or(line.strip_prefix("VmPTE:")));
    fields.map(|field| Ok(field.trim_end_matches("kB").trim().parse::<u64>()? * 1024)).sum()
}

async fn idle_bytes() -> Result<u64> {
    let sandbox = Sandbox::builder().processes(IDLE_PROCESSES).memory(1 << 40).build()?;
    let before = private_bytes()?;
    for _ in 0..IDLE_PROCESSES {
        let mut child = sandbox.command("node").args(["-e", "setInterval(() => {}, 1e9); console.log()"]).spawn()?;
        child.stdout.as_mut().ok_or("no stdout")?.read_u8().await?;
    }
    assert_eq!(sandbox.usage().processes.current, IDLE_PROCESSES);
    Ok((private_bytes()? - before) / IDLE_PROCESSES)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let sandbox = Sandbox::builder().build()?;
    let figures = serde_json::json!({
        "spawnMicroseconds": median_microseconds(async || run_empty_program(&sandbox).await).await?,
        "sandboxMicroseconds": median_microseconds(async || run_empty_program(&Sandbox::builder().build()?).await).await?,
        "idleProcesses": IDLE_PROCESSES,
        "idleBytes": idle_bytes().await?,
    });
    println!("{figures}");
    Ok(())
}
