//! Reading the files that a utility is given.

use std::rc::Rc;

use memchr::{memchr, memrchr};
use sys::Errno;
use sys::vfs::OpenFlags;

use super::tool::Explain;
use super::{Outcome, Tool};
use crate::os::File;

pub struct Input {
    pub file: Rc<File>,
    pub name: String,
    /// The start of a line whose end has not been read.
    partial: Vec<u8>,
    /// Whole lines, and how far [`Input::line`] has handed them out.
    block: (Vec<u8>, usize),
    ended: bool,
    /// Read errors are not reported.
    pub quiet: bool,
}

impl Tool<'_> {
    /// Opens `name`, where `-` is standard input.
    pub fn try_input(&self, name: &str) -> Result<Input, Errno> {
        let file = if name == "-" { self.file(0) } else { self.open(name, OpenFlags::READ) }?;
        Ok(Input {
            file,
            name: name.to_owned(),
            partial: Vec::new(),
            block: (Vec::new(), 0),
            ended: false,
            quiet: false,
        })
    }

    pub fn input(&mut self, name: &str) -> Option<Input> {
        self.check(self.try_input(name).about(name))
    }

    /// All of a file that the utility cannot do without.
    pub async fn read_all(&mut self, name: &str) -> Outcome<Vec<u8>> {
        Ok(self.try_input(name).about(name)?.file.read_to_end().await.about(name)?)
    }

    /// Calls `each` with the pieces of the files `names`.
    pub async fn each_chunk(&mut self, names: &[&str], each: &mut dyn FnMut(&mut Tool, &[u8]) -> Outcome) -> Outcome {
        for name in names {
            let Some(mut input) = self.input(name) else { continue };
            while let Some(chunk) = input.chunk(self).await? {
                each(self, &chunk)?;
            }
        }
        Ok(())
    }

    /// Calls `each` with the lines of the files `names`, each with its `terminator` if it has one.
    pub async fn each_line(
        &mut self,
        names: &[&str],
        terminator: u8,
        each: &mut dyn FnMut(&mut Tool, &[u8]),
    ) -> Outcome {
        for name in names {
            let Some(mut input) = self.input(name) else { continue };
            while let Some(block) = input.block(self, terminator).await? {
                lines(&block, terminator).for_each(|line| each(self, line));
            }
        }
        Ok(())
    }

    pub fn put(&mut self, bytes: &[u8]) {
        self.out.extend_from_slice(bytes);
    }

    pub fn put_line(&mut self, bytes: &[u8], terminator: u8) {
        self.put(bytes);
        self.out.push(terminator);
    }
}

impl Input {
    /// The next bytes. What `tool` has printed is written first, so that a pipeline keeps flowing.
    pub async fn chunk(&mut self, tool: &mut Tool<'_>) -> Outcome<Option<Vec<u8>>> {
        self.up_to(tool, File::CHUNK as u64).await
    }

    pub async fn up_to(&mut self, tool: &mut Tool<'_>, limit: u64) -> Outcome<Option<Vec<u8>>> {
        if self.ended {
            return Ok(None);
        }
        tool.flush().await?;
        let read = self.file.read(limit.min(File::CHUNK as u64) as usize).await.about(&self.name);
        let chunk = if self.quiet { read.ok() } else { tool.check(read) }.filter(|chunk| !chunk.is_empty());
        self.ended = chunk.is_none();
        Ok(chunk)
    }

    /// Some whole lines. Only the input's last may lack its `terminator`.
    pub async fn block(&mut self, tool: &mut Tool<'_>, terminator: u8) -> Outcome<Option<Vec<u8>>> {
        while let Some(chunk) = self.chunk(tool).await? {
            let (whole, rest) = chunk.split_at(memrchr(terminator, &chunk).map_or(0, |at| at + 1));
            if !whole.is_empty() {
                self.partial.extend_from_slice(whole);
                return Ok(Some(std::mem::replace(&mut self.partial, rest.to_vec())));
            }
            self.partial.extend_from_slice(rest);
        }
        Ok(Some(std::mem::take(&mut self.partial)).filter(|rest| !rest.is_empty()))
    }

    /// Whether [`Input::line`] has another.
    pub async fn has_line(&mut self, tool: &mut Tool<'_>, terminator: u8) -> Outcome<bool> {
        if self.block.1 == self.block.0.len() {
            self.block = (self.block(tool, terminator).await?.unwrap_or_default(), 0);
        }
        Ok(!self.block.0.is_empty())
    }

    /// The next line, with its `terminator` if it has one.
    pub async fn line(&mut self, tool: &mut Tool<'_>, terminator: u8) -> Outcome<Option<&[u8]>> {
        self.has_line(tool, terminator).await?;
        let line = lines(&self.block.0[self.block.1..], terminator).next();
        self.block.1 += line.map_or(0, <[u8]>::len);
        Ok(line)
    }
}

/// The lines of `bytes`, each with its `terminator` if it has one.
pub fn lines(mut bytes: &[u8], terminator: u8) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let line;
        (line, bytes) = bytes.split_at(memchr(terminator, bytes).map_or(bytes.len(), |at| at + 1));
        Some(line).filter(|line| !line.is_empty())
    })
}

pub fn chomp(line: &[u8], terminator: u8) -> &[u8] {
    line.strip_suffix(&[terminator]).unwrap_or(line)
}
