//! Input, output and commands.

use std::rc::Rc;

use syntax::escapes::unescape;
use syntax::posix_regex::Flavor;
use syntax::text::{decode, is_name};
use sys::Errno;
use sys::kernel::Grouping;

use super::interpreter::{Interpreter, Run};
use super::tree::*;
use super::value::Value;
use crate::os::File;
use crate::os::executor::block_on;
use crate::os::process::{Child, code};
use crate::tools::regex::Regex;
use crate::tools::tool::Explain;

/// A file or command, with what has been read ahead from it or is yet to be written to it.
pub struct Stream {
    file: Rc<File>,
    buffer: Vec<u8>,
    /// How much of the buffer has been handed out, if it is being read.
    taken: Option<usize>,
    child: Option<Child>,
}

impl Stream {
    fn flush(&mut self) -> Result<(), Errno> {
        if self.taken.is_some() { Ok(()) } else { block_on(self.file.write(&std::mem::take(&mut self.buffer))) }
    }

    /// The next record. `before_waiting` is called ahead of each read.
    fn record(&mut self, separator: &str, before_waiting: &mut dyn FnMut() -> Run<()>) -> Run<Option<Rc<str>>> {
        let source = if separator.is_empty() { "\n\n+" } else { separator };
        let regex = (separator.len() != 1).then(|| Regex::cached(source, Flavor::Escaped, false)).transpose()?;
        let (taken, mut searched, mut ended) = (self.taken.get_or_insert(0), 0, false);
        loop {
            *taken += self.buffer[*taken..].iter().take_while(|byte| separator.is_empty() && **byte == b'\n').count();
            let rest = &self.buffer[*taken..];
            let found = match &regex {
                // A match at the very end might go on in what has not been read.
                Some(regex) => {
                    regex.find(rest, 0)?.filter(|found| !found.is_empty() && (ended || found.end < rest.len()))
                }
                None => memchr::memchr(separator.as_bytes()[0], &rest[searched..])
                    .map(|at| searched + at..searched + at + 1),
            };
            let last = rest.len() - usize::from(separator.is_empty() && rest.ends_with(b"\n"))..rest.len();
            if let Some(found) = found.or(ended.then_some(last)) {
                *taken += found.end;
                return Ok((!rest.is_empty()).then(|| decode(&rest[..found.start]).into()));
            }
            searched = rest.len();
            before_waiting()?;
            let chunk = block_on(self.file.read(File::CHUNK)).about("read error")?;
            ended = chunk.is_empty();
            self.buffer.drain(..std::mem::take(taken));
            self.buffer.extend(chunk);
        }
    }
}

impl Interpreter<'_, '_> {
    fn open(&mut self, channel: Channel, name: &str) -> Run<Result<Stream, Errno>> {
        let reads = matches!(channel, Channel::Read | Channel::FromCommand);
        let opened = match channel {
            Channel::Read => self.tool.try_input(name).map(|input| (input.file, None)),
            Channel::Write | Channel::Append => {
                self.tool.create(name, channel == Channel::Append).map(|file| (file, None))
            }
            Channel::FromCommand | Channel::ToCommand => {
                self.flush_all()?;
                File::pipe().and_then(|(reader, writer)| {
                    let (ours, theirs) = if reads { (reader, writer) } else { (writer, reader) };
                    Ok((ours, Some(self.shell(name, Some((reads.into(), theirs)))?)))
                })
            }
        };
        Ok(opened.map(|(file, child)| Stream { file, buffer: Vec::new(), taken: reads.then_some(0), child }))
    }

    fn shell(&self, command: &str, redirect: Option<(u32, Rc<File>)>) -> Result<Child, Errno> {
        let mut context = self.tool.fork();
        redirect.into_iter().for_each(|(fd, file)| _ = context.set_file(fd, Some(file)));
        context.spawn("/bin/sh", &["sh".into(), "-c".into(), command.into()], Grouping::Inherit)
    }

    pub fn system(&mut self, command: &str) -> Run<u8> {
        self.flush_all()?;
        Ok(code(block_on(self.shell(command, None).about("cannot run sh")?.wait())))
    }

    pub fn flush_all(&mut self) -> Run<()> {
        block_on(self.tool.flush())?;
        Ok(self.streams.iter_mut().try_for_each(|(name, stream)| stream.flush().about(name))?)
    }

    /// The status of the command, 0 for a file, or -1 if nothing of that name is open.
    pub fn close(&mut self, name: &str) -> Run<f64> {
        let Some(mut stream) = self.streams.remove(name) else { return Ok(-1.0) };
        block_on(self.tool.flush())?;
        stream.flush().about(name)?;
        drop(stream.file);
        Ok(stream.child.map_or(0, |child| code(block_on(child.wait()))).into())
    }

    pub fn write(&mut self, to: Option<(Channel, Rc<str>)>, bytes: &[u8]) -> Run<()> {
        match to {
            Some((_, name)) if &*name == "/dev/stderr" => self.tool.eprint(&decode(bytes)),
            Some((channel, name)) if &*name != "/dev/stdout" => {
                if !self.streams.contains_key(&name) {
                    let stream = self.open(channel, &name)?.about(format_args!("cannot open \"{name}\" for output"))?;
                    self.streams.insert(name.clone(), stream);
                }
                let stream = self.streams.get_mut(&name).filter(|stream| stream.taken.is_none());
                let stream = stream.ok_or_else(|| format!("\"{name}\" is open for reading"))?;
                stream.buffer.extend_from_slice(bytes);
                if stream.buffer.len() >= File::CHUNK {
                    stream.flush().about(&name)?;
                }
            }
            _ => self.tool.put(bytes),
        }
        if self.tool.out.len() >= File::CHUNK { Ok(block_on(self.tool.flush())?) } else { Ok(()) }
    }

    /// The next record of a file or command, or `Err` with what `getline` then gives.
    pub fn read_from(&mut self, channel: Channel, name: Rc<str>) -> Run<Result<Rc<str>, f64>> {
        if !self.streams.contains_key(&name) {
            let Ok(stream) = self.open(channel, &name)? else { return Ok(Err(-1.0)) };
            self.streams.insert(name.clone(), stream);
        }
        let separator = self.global_text(RS);
        let Some(stream) = self.streams.get_mut(&name).filter(|stream| stream.taken.is_some()) else {
            return Ok(Err(-1.0));
        };
        Ok(stream.record(&separator, &mut || Ok(block_on(self.tool.flush())?))?.ok_or(0.0))
    }

    /// The next record of the files in `ARGV`.
    pub fn read_main(&mut self) -> Run<Option<Rc<str>>> {
        loop {
            let separator = self.global_text(RS);
            if let Some(stream) = &mut self.input
                && let Some(record) = stream.record(&separator, &mut || Ok(block_on(self.tool.flush())?))?
            {
                [NR, FNR]
                    .into_iter()
                    .for_each(|counter| self.set_global(counter, Value::Number(self.global(counter).number() + 1.0)));
                return Ok(Some(record));
            }
            self.input = None;
            self.argument += 1;
            let name = if (self.argument as f64) < self.global(ARGC).number() {
                let operand = self.array(Slot::Global(ARGV))?.borrow().get(&*self.argument.to_string()).cloned();
                self.text(&operand.unwrap_or_default())
            } else if self.has_read {
                return Ok(None);
            } else {
                "-".into()
            };
            if !name.is_empty() && !self.assign_operand(&name) {
                self.has_read = true;
                self.input = Some(self.open(Channel::Read, &name)?.about(format_args!("cannot open {name}"))?);
                self.set_global(FILENAME, Value::Text(name));
                self.set_global(FNR, Value::Number(0.0));
            }
        }
    }

    /// Carries out `name=value`. Returns false if `text` is not of that form.
    pub fn assign_operand(&mut self, text: &str) -> bool {
        let Some((name, value)) = text.split_once('=').filter(|(name, _)| is_name(name)) else { return false };
        if let Some(index) = self.program.globals.iter().position(|known| known == name) {
            self.set_global(index, Value::Input(unescape(value).into()));
        }
        true
    }
}
