//! Measures how sandboxes in one host bear on it and on each other, for `docs/security.md`. Linux only.
//!
//! `bench_isolation [bombs|tenants|neighbour|cycles]...` runs those parts, or all.

use std::error::Error;
use std::fs;
use std::time::{Duration, Instant};

use nodecell::{Sandbox, Signal, http};

const BOMB_MEMORY: u64 = 256 << 20;
const TENANTS: usize = 1000;
const SPINNERS: u64 = 64;
const CYCLES: usize = 100_000;

const SERVER: &str = "http.createServer((_, reply) => reply.end('ok')).listen(3000)";

/// Each is given a second, unless another limit stops it first.
const BOMBS: [(&str, &str); 9] = [
    ("objects", "for (const all = [];;) all.push({ all })"),
    ("buffers", "for (const all = [];;) all.push(Buffer.alloc(1e7, 1))"),
    ("fork", "for (;;) child_process.spawn('node', process.execArgv).on('error', () => {})"),
    ("workers", "for (;;) new worker_threads.Worker('for (;;);', { eval: true }).on('error', () => {})"),
    ("output", "for (const line = 'x'.repeat(1e6);;) process.stdout.write(line)"),
    ("disk", "for (const block = Buffer.alloc(1e7, 1);;) fs.appendFileSync('/tmp/big', block)"),
    ("regexp", "/^(a+)+$/.test('a'.repeat(99) + '!')"),
    ("deep JSON", "JSON.parse('['.repeat(5e7))"),
    ("microtasks", "(function again() { queueMicrotask(again) })()"),
];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A number from `/proc/self/status`.
fn status(field: &str) -> Result<u64> {
    let text = fs::read_to_string("/proc/self/status")?;
    let line = text.lines().find_map(|line| line.strip_prefix(field)).ok_or("no such field")?;
    Ok(line.trim_start_matches(':').trim_end_matches("kB").trim().parse()?)
}

fn footprint() -> Result<String> {
    let (descriptors, mappings) =
        (fs::read_dir("/proc/self/fd")?.count(), fs::read_to_string("/proc/self/maps")?.lines().count());
    Ok(format!(
        "{} kB, {descriptors} descriptors, {} threads, {mappings} mappings",
        status("RssAnon")?,
        status("Threads")?
    ))
}

async fn serving() -> Result<Sandbox> {
    let sandbox = Sandbox::builder().build()?;
    let _server = sandbox.command("node").args(["-e", SERVER]).spawn()?;
    sandbox.ports().next_listening().await?;
    Ok(sandbox)
}

async fn ask(sandbox: &Sandbox) -> Result<Duration> {
    let start = Instant::now();
    let response = sandbox.fetch(3000, http::Request::get("/").body(String::new())?).await?;
    if response.status() == 200 { Ok(start.elapsed()) } else { Err("a server failed".into()) }
}

async fn bombs() -> Result<()> {
    for (name, script) in BOMBS {
        // Restarts the kernel's record of the peak.
        fs::write("/proc/self/clear_refs", "5")?;
        let (before, start) = (status("VmRSS")?, Instant::now());
        let sandbox = Sandbox::builder().memory(BOMB_MEMORY).timeout(Duration::from_secs(1)).build()?;
        let child = sandbox.command("node").args(["-e", script]).spawn()?;
        let code = child.wait().await?.code;
        sandbox.shut_down();
        while sandbox.usage().memory.current > BOMB_MEMORY / 16 && name != "disk" {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        println!(
            "bomb {name}: status {code} after {:.2?}, host grew by {} MB",
            start.elapsed(),
            (status("VmHWM")? - before) >> 10
        );
    }
    Ok(())
}

async fn tenants() -> Result<()> {
    let (before, start) = (status("RssAnon")?, Instant::now());
    let mut sandboxes = Vec::new();
    for _ in 0..TENANTS {
        sandboxes.push(serving().await?);
    }
    for sandbox in &sandboxes {
        ask(sandbox).await?;
    }
    let each = status("RssAnon")?.saturating_sub(before) / TENANTS as u64;
    println!("{TENANTS} sandboxes started and answered HTTP in {:.2?}, with {each} kB each", start.elapsed());
    Ok(())
}

async fn neighbour() -> Result<()> {
    let (quiet, noisy) = (serving().await?, Sandbox::builder().memory(1 << 40).build()?);
    let spinners: Vec<_> =
        (0..SPINNERS).flat_map(|_| noisy.command("node").args(["-e", "for (;;);"]).spawn()).collect();
    let mut times = Vec::new();
    for _ in 0..1000 {
        tokio::time::sleep(Duration::from_millis(2)).await;
        times.push(ask(&quiet).await?);
    }
    times.sort();
    println!("beside {} busy processes: median {:.2?}, 99th percentile {:.2?}", spinners.len(), times[500], times[990]);
    let start = Instant::now();
    spinners.iter().for_each(|spinner| spinner.kill(Signal::Kill));
    while noisy.usage().memory.current > 1 << 20 {
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    println!("killed and freed in {:.2?}", start.elapsed());
    Ok(())
}

async fn cycles() -> Result<()> {
    for cycle in 1..=CYCLES {
        let sandbox = Sandbox::builder().build()?;
        assert!(sandbox.command("node").args(["-e", "0"]).output().await?.status.success());
        if cycle == CYCLES / 100 || cycle == CYCLES {
            println!("after {cycle} cycles: {}", footprint()?);
        }
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let chosen: Vec<String> = std::env::args().skip(1).collect();
    for part in ["cycles", "bombs", "neighbour", "tenants"] {
        match part {
            _ if !chosen.is_empty() && !chosen.iter().any(|name| name == part) => {}
            "cycles" => cycles().await?,
            "bombs" => bombs().await?,
            "neighbour" => neighbour().await?,
            _ => tenants().await?,
        }
    }
    Ok(())
}
