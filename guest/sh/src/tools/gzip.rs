//! `gzip`, `gunzip` and `zcat`.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::rc::Rc;

use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use sys::vfs::{self, FileType, Target};

use super::arguments::Arguments;
use super::files::create_private;
use super::tool::Explain;
use super::walk::Walk;
use super::{Outcome, Tool};
use crate::os::{Blocking, File};

const SPEC: &str = "# best c|stdout|to-stdout d|decompress|uncompress f|force fast k|keep n|no-name q|quiet r|recursive S|suffix: t|test";

/// The contents of `file`, decompressed if it starts as gzip does, and whether it did.
pub fn decompressing(file: Rc<File>) -> io::Result<(Box<dyn Read>, bool)> {
    let mut magic = Vec::new();
    Blocking(file.clone()).take(2).read_to_end(&mut magic)?;
    let compressed = magic == [0x1F, 0x8B];
    let reader: Box<dyn BufRead> =
        Box::new(BufReader::with_capacity(File::CHUNK, io::Cursor::new(magic).chain(Blocking(file))));
    Ok((if compressed { Box::new(MultiGzDecoder::new(reader)) } else { reader }, compressed))
}

pub fn buffered(file: Rc<File>) -> BufWriter<Blocking> {
    BufWriter::with_capacity(File::CHUNK, Blocking(file))
}

struct Job<'a> {
    arguments: &'a Arguments<'a>,
    /// None to decompress.
    level: Option<Compression>,
    to_stdout: bool,
}

impl Job<'_> {
    fn convert(&self, input: Rc<File>, output: Rc<File>) -> io::Result<()> {
        let mut output = buffered(output);
        if let Some(level) = self.level {
            let mut encoder = GzEncoder::new(&mut output, level);
            io::copy(&mut BufReader::with_capacity(File::CHUNK, Blocking(input)), &mut encoder)?;
            encoder.finish()?;
        } else {
            let (mut reader, compressed) = decompressing(input)?;
            let passes_through = self.to_stdout && self.arguments.has("f");
            if !compressed && !passes_through {
                return Err(io::Error::other("not in gzip format"));
            }
            io::copy(&mut reader, &mut output)?;
        }
        output.flush()
    }

    fn file(&self, tool: &mut Tool, name: &str) -> Outcome {
        let input = tool.try_input(name).about(name)?.file;
        let failed = |error: io::Error| format!("{}: {error}", if name == "-" { "stdin" } else { name });
        if self.to_stdout || name == "-" || self.arguments.has("t") {
            let output =
                if self.arguments.has("t") { tool.create("/dev/null", false) } else { tool.file(1) }.about("stdout")?;
            if self.level.is_some() && output.is_terminal() && !self.arguments.has("f") {
                return Err("compressed data not written to a terminal. Use -f to force compression.".into());
            }
            return Ok(self.convert(input, output).map_err(failed)?);
        }
        let suffix = self.arguments.value("S").unwrap_or(".gz");
        let plain =
            name.strip_suffix(suffix).map(String::from).or(name.strip_suffix(".tgz").map(|stem| format!("{stem}.tar")));
        let target = match (self.level, plain) {
            (Some(_), None) => format!("{name}{suffix}"),
            (None, Some(plain)) => plain,
            (Some(_), Some(_)) => {
                tool.note(format!("{name} already has {suffix} suffix -- unchanged"));
                return Ok(());
            }
            (None, None) => {
                skip(tool, format!("{name}: unknown suffix -- ignored"));
                return Ok(());
            }
        };
        if tool.lstat(&target).is_ok() {
            if !self.arguments.has("f") {
                skip(tool, format!("{target} already exists; not overwritten"));
                return Ok(());
            }
            vfs::unlink(&tool.path(&target)).about(&target)?;
        }
        let (found, path) = (tool.stat(name).about(name)?, tool.path(&target));
        self.convert(input, create_private(tool, &target).about(&target)?)
            .map_err(failed)
            .inspect_err(|_| _ = vfs::unlink(&path))?;
        vfs::set_mode(&Target::Path(path.clone()), found.mode).about(&target)?;
        vfs::set_times(&Target::Path(path), found.accessed, found.modified).about(&target)?;
        if self.arguments.has("k") { Ok(()) } else { Ok(vfs::unlink(&tool.path(name)).about(name)?) }
    }
}

/// gzip's warnings have a status of their own, which an error overrides.
fn skip(tool: &mut Tool, message: String) {
    tool.note(message);
    tool.status = if tool.status == 0 { 2 } else { tool.status };
}

pub fn gzip(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments(SPEC)?;
    let usual = if arguments.has("best") {
        9
    } else if arguments.has("fast") {
        1
    } else {
        6
    };
    let level = Compression::new(arguments.number("#")?.unwrap_or(usual).clamp(1, 9));
    let compresses = tool.name == "gzip" && !arguments.has("d") && !arguments.has("t");
    let job = Job {
        arguments: &arguments,
        level: compresses.then_some(level),
        to_stdout: arguments.has("c") || tool.name == "zcat",
    };
    for root in arguments.inputs() {
        if !tool.is_directory(root) {
            let outcome = job.file(tool, root);
            tool.carry_on(outcome)?;
        } else if arguments.has("r") {
            let mut walk = Walk::new(tool, root, true, false).about(root)?;
            while let Some(visit) = walk.next() {
                let outcome = match visit.file_type {
                    FileType::Directory if !visit.leaving => {
                        walk.enter(tool, &visit).about(&visit.path).map_err(Into::into)
                    }
                    FileType::File if visit.path.ends_with(".gz") != compresses => job.file(tool, &visit.path),
                    _ => Ok(()),
                };
                tool.carry_on(outcome)?;
            }
        } else {
            skip(tool, format!("{root} is a directory -- ignored"));
        }
    }
    Ok(())
}
