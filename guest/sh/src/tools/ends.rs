//! `head` and `tail`.

use memchr::{memchr_iter, memrchr_iter};
use sys::vfs::{self, FileType, Target};

use super::arguments::{Arguments, size};
use super::input::{Input, chomp};
use super::tool::Explain;
use super::{Outcome, Tool};
use crate::os::File;
use crate::os::executor::sleep;

const FOLLOW_SECONDS: f64 = 0.05;

#[derive(Clone, Copy)]
struct Amount {
    count: u64,
    /// What ends a line, unless bytes are counted.
    terminator: Option<u8>,
    /// Written with the sign that makes the utility count from its other end.
    reversed: bool,
}

impl Amount {
    fn parse(arguments: &Arguments, reversing: char) -> Result<Amount, String> {
        let key = arguments.last_of(&["c", "n"]).unwrap_or("n");
        let (text, unit) = (arguments.value(key).unwrap_or("10"), if key == "c" { "bytes" } else { "lines" });
        let count =
            size(text.strip_prefix(['-', '+']).unwrap_or(text)).ok_or(format!("invalid number of {unit}: '{text}'"))?;
        Ok(Amount {
            count,
            terminator: (key == "n").then(|| arguments.terminator()),
            reversed: text.starts_with(reversing),
        })
    }

    /// How many bytes at the start of `chunk` are within the amount, which shrinks by them.
    fn take(&mut self, chunk: &[u8]) -> usize {
        let most = self.count.min(chunk.len() as u64) as usize;
        let (taken, length) = match self.terminator {
            Some(end) => memchr_iter(end, chunk).take(most).fold((0, 0), |(taken, _), at| (taken + 1, at + 1)),
            None => (most, most),
        };
        self.count -= taken as u64;
        if self.count == 0 { length } else { chunk.len() }
    }

    /// Where the amount starts, counted from the end of `bytes`.
    fn start_of_last(self, bytes: &[u8]) -> usize {
        let count = self.count.min(bytes.len() as u64) as usize;
        match self.terminator {
            Some(end) if count > 0 => memrchr_iter(end, chomp(bytes, end)).nth(count - 1).map_or(0, |at| at + 1),
            _ => bytes.len() - count,
        }
    }

    /// Reads to the end, and returns the last of it. What came before is printed if `print_rest`.
    async fn keep_last(self, tool: &mut Tool<'_>, input: &mut Input, print_rest: bool) -> Outcome<Vec<u8>> {
        let (mut held, mut trim_at) = (Vec::new(), 0);
        loop {
            let chunk = input.chunk(tool).await?;
            held.extend_from_slice(chunk.as_deref().unwrap_or_default());
            if chunk.is_none() || held.len() > trim_at {
                let start = self.start_of_last(&held);
                tool.put(&held[..if print_rest { start } else { 0 }]);
                held.drain(..start);
                trim_at = held.len() * 2;
            }
            if chunk.is_none() {
                return Ok(held);
            }
        }
    }

    /// The last of a file of `size` bytes, found without reading the rest.
    fn seek_last(self, input: &Input, size: u64) -> Result<Vec<u8>, String> {
        let mut window = File::CHUNK as u64;
        loop {
            let (start, mut bytes) = (size.saturating_sub(window), Vec::new());
            while bytes.len() as u64 != size - start {
                let at = start + bytes.len() as u64;
                match vfs::read_at(input.file.fd(), at, (size - at).min(1 << 20) as u32).about(&input.name)? {
                    chunk if chunk.is_empty() => break,
                    chunk => bytes.extend(chunk),
                }
            }
            match self.start_of_last(&bytes) {
                0 if start > 0 => window *= 4,
                at => return Ok(bytes.split_off(at)),
            }
        }
    }
}

/// Prints which file the following output is from, if that is in doubt.
struct Headers {
    wanted: bool,
    current: Option<usize>,
}

impl Headers {
    fn new(arguments: &Arguments) -> Headers {
        Headers {
            wanted: arguments.last_of(&["q", "v"]).map_or(arguments.operands.len() > 1, |key| key == "v"),
            current: None,
        }
    }

    fn announce(&mut self, tool: &mut Tool, index: usize, name: &str) {
        let previous = self.current.replace(index);
        if self.wanted && previous != Some(index) {
            let name = if name == "-" { "standard input" } else { name };
            tool.println(&format!("{}==> {name} <==", if previous.is_some() { "\n" } else { "" }));
        }
    }

    fn open(&mut self, tool: &mut Tool, index: usize, name: &str) -> Option<Input> {
        let input = tool.check(tool.try_input(name).about(format_args!("cannot open '{name}' for reading")))?;
        self.announce(tool, index, name);
        Some(input)
    }
}

pub async fn head(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.arguments("c|bytes: n|#|lines: q|quiet|silent v|verbose z|zero-terminated")?;
    let (amount, mut headers) = (Amount::parse(&arguments, '-')?, Headers::new(&arguments));
    for (index, name) in arguments.inputs().iter().enumerate() {
        let Some(mut input) = headers.open(tool, index, name) else { continue };
        if amount.reversed {
            amount.keep_last(tool, &mut input, true).await?;
            continue;
        }
        // What `head` does not need of a file on its standard input is the next command's to read.
        let is_shared = *name == "-" && size_of_regular(&input).is_some();
        let mut left = amount;
        while left.count > 0
            && let Some(chunk) =
                input.up_to(tool, if left.terminator.is_some() && !is_shared { u64::MAX } else { left.count }).await?
        {
            tool.write(&chunk[..left.take(&chunk)]).await?;
        }
    }
    Ok(())
}

fn size_of_regular(input: &Input) -> Option<u64> {
    vfs::stat(&Target::Descriptor(input.file.fd()))
        .ok()
        .filter(|found| found.file_type == FileType::File)
        .map(|found| found.size)
}

pub async fn tail(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.arguments("c|bytes: f|F|follow n|#|lines: q|quiet|silent v|verbose z|zero-terminated")?;
    let (amount, mut headers) = (Amount::parse(&arguments, '+')?, Headers::new(&arguments));
    let mut followed = Vec::new();
    for (index, name) in arguments.inputs().iter().enumerate() {
        let Some(mut input) = headers.open(tool, index, name) else { continue };
        let mut size = size_of_regular(&input).filter(|_| *name != "-");
        if amount.reversed {
            let mut skipped = Amount { count: amount.count.saturating_sub(1), ..amount };
            while let Some(chunk) = input.chunk(tool).await? {
                tool.write(&chunk[skipped.take(&chunk)..]).await?;
            }
            size = size.and(size_of_regular(&input));
        } else {
            let last = match size {
                Some(size) => amount.seek_last(&input, size)?,
                None => amount.keep_last(tool, &mut input, false).await?,
            };
            tool.put(&last);
        }
        followed.extend(size.filter(|_| arguments.has("f")).map(|size| (index, input, size)));
    }
    // A device such as /dev/null is followed too, which scripts use to wait for ever.
    while !followed.is_empty() || arguments.has("f") && arguments.operands.contains(&"/dev/null") {
        tool.flush().await?;
        sleep(FOLLOW_SECONDS).await;
        for (index, input, offset) in &mut followed {
            if size_of_regular(input).is_some_and(|size| size < *offset) {
                tool.note(format!("{}: file truncated", input.name));
                *offset = 0;
            }
            while let Some(chunk) =
                vfs::read_at(input.file.fd(), *offset, File::CHUNK as u32).ok().filter(|new| !new.is_empty())
            {
                *offset += chunk.len() as u64;
                headers.announce(tool, *index, &input.name);
                tool.write(&chunk).await?;
            }
        }
    }
    Ok(())
}
