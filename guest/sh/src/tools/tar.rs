//! `tar`: creating, listing and extracting, with or without gzip.

use std::io::{self, BufReader, Read, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use syntax::pattern::Pattern;
use syntax::text::decode;
use sys::Errno;
use sys::vfs::{self, FileType, OpenFlags, Target};
use tar::{Archive, Builder, Entry, EntryType, Header};

use super::arguments::Arguments;
use super::files::{create_all, create_private};
use super::gzip::{buffered, decompressing};
use super::system::user_name;
use super::tool::Explain;
use super::walk::{Visit, Walk};
use super::{Failure, Outcome, Tool, date, modes};
use crate::os::executor::block_on;
use crate::os::{Blocking, File, paths};

const SPEC: &str = "a|auto-compress c|create C|directory: exclude: f|file: h|dereference k|skip-old-files m|touch \
    o|no-same-owner O|to-stdout p|preserve-permissions strip-components|strip: t|list T|files-from: v|verbose wildcards \
    x|extract|get z|gzip|gunzip";

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Message(error.to_string())
    }
}

struct Job<'a> {
    arguments: &'a Arguments<'a>,
    archive: &'a str,
    excluded: Vec<Pattern>,
    /// Each with the directory that the `-C` before it named.
    members: Vec<(String, String)>,
    directory: String,
}

/// Turns `czf a.tgz` into `-c -z -f a.tgz`.
fn modern(args: &[String]) -> Vec<String> {
    let Some((letters, rest)) = args.split_first().filter(|(first, _)| !first.starts_with('-')) else {
        return args.to_vec();
    };
    let mut rest = rest.iter().cloned();
    let options: Vec<_> = letters
        .chars()
        .flat_map(|c| [Some(format!("-{c}")), "fCT".contains(c).then(|| rest.next()).flatten()])
        .collect();
    options.into_iter().flatten().chain(rest).collect()
}

pub fn tar(tool: &mut Tool) -> Outcome {
    let words = modern(tool.args);
    let arguments = tool.parse(&words, SPEC, false)?;
    let excluded = arguments.values("exclude").map(|text| Pattern::new(text.trim_end_matches('/'))).collect();
    let archive = arguments.value("f").unwrap_or("-");
    let mut job = Job { arguments: &arguments, archive, excluded, members: Vec::new(), directory: String::new() };
    // `-C` counts from where it stands, and each value is a slice of the word that gave it.
    for word in &words {
        let is_here = |value: &&str| word.as_bytes().as_ptr_range().contains(&value.as_ptr());
        if let Some(directory) = arguments.values("C").find(is_here) {
            job.directory = paths::join(if directory.starts_with('/') { "" } else { &job.directory }, directory);
        } else if let Some(list) = arguments.values("T").find(is_here) {
            let names = block_on(tool.read_all(list))?;
            job.members.extend(decode(&names).lines().map(|name| (job.directory.clone(), name.to_owned())));
        } else if arguments.operands.iter().any(is_here) {
            job.members.push((job.directory.clone(), word.clone()));
        }
    }
    match arguments.last_of(&["c", "t", "x"]) {
        Some("c") => job.create(tool),
        Some(_) => job.read(tool),
        None => Err(Failure::Usage("You must specify one of the '-c', '-t' or '-x' options".into())),
    }
}

impl Job<'_> {
    /// A pattern may match from any component on, and excludes all below what it matches.
    fn excludes(&self, name: &str) -> bool {
        let cuts = || name.match_indices('/').map(|(at, _)| at);
        let parts = [0].into_iter().chain(cuts().map(|at| at + 1));
        let mut parts = parts.flat_map(|start| cuts().chain([name.len()]).filter_map(move |end| name.get(start..end)));
        !self.excluded.is_empty() && parts.any(|part| self.excluded.iter().any(|pattern| pattern.matches(part)))
    }

    fn create(&self, tool: &mut Tool) -> Outcome {
        if self.members.is_empty() {
            return Err(Failure::Usage("Cowardly refusing to create an empty archive".into()));
        }
        let file =
            if self.archive == "-" { tool.file(1) } else { tool.create(self.archive, false) }.about(self.archive)?;
        let itself = vfs::stat(&Target::Descriptor(file.fd())).about(self.archive)?;
        let mut output = buffered(file);
        if self.arguments.has("z") || self.arguments.has("a") && self.archive.ends_with("gz") {
            let mut encoder = GzEncoder::new(&mut output, Compression::default());
            self.write(tool, &mut encoder, &itself)?;
            encoder.finish()?;
        } else {
            self.write(tool, &mut output, &itself)?;
        }
        Ok(output.flush()?)
    }

    fn write(&self, tool: &mut Tool, output: &mut dyn Write, itself: &vfs::Metadata) -> Outcome {
        let mut builder = Builder::new(output);
        for (directory, member) in &self.members {
            let root = paths::join(if member.starts_with('/') { "" } else { directory }, member);
            let walk =
                Walk::new(tool, &root, false, self.arguments.has("h")).about(format_args!("{member}: Cannot stat"));
            let Some(mut walk) = tool.check(walk) else { continue };
            while let Some(visit) = walk.next() {
                let name = &visit.path[root.len() - member.len()..];
                if visit.leaving || self.excludes(name) {
                    continue;
                }
                let found = tool.stat_following(&visit.path, visit.file_type != FileType::Symlink).about(name)?;
                if found.file_type == FileType::File && (found.device, found.inode) == (itself.device, itself.inode) {
                    tool.note(format!("{name}: file is the archive; not dumped"));
                    continue;
                }
                let name = paths::join(name, "");
                let name = if visit.is_directory() { &name } else { name.trim_end_matches('/') };
                if self.arguments.has("v") {
                    if self.archive == "-" { tool.eprint(&format!("{name}\n")) } else { tool.println(name) }
                }
                append(
                    tool,
                    &mut builder,
                    &visit,
                    &found,
                    name.rsplit("../").next().unwrap_or(name).trim_start_matches('/'),
                )?;
                if visit.is_directory() {
                    tool.check(walk.enter(tool, &visit).about(format_args!("{name}: Cannot open")));
                }
            }
        }
        Ok(builder.finish()?)
    }

    fn read(&self, tool: &mut Tool) -> Outcome {
        let file = tool.try_input(self.archive).about(format_args!("{}: Cannot open", self.archive))?.file;
        if !self.directory.is_empty() {
            tool.change_directory(&self.directory).about(format_args!("{}: Cannot open", self.directory))?;
        }
        let stripped = self.arguments.number("strip-components")?.unwrap_or(0usize);
        let mut unseen: Vec<_> = self.members.iter().map(|(_, name)| name.trim_end_matches('/')).collect();
        let mut directories = Vec::new();
        let mut archive = Archive::new(decompressing(file)?.0);
        for entry in archive.entries()? {
            let mut entry = entry.map_err(|error| format!("This does not look like a tar archive: {error}"))?;
            let name = decode(&entry.path_bytes()).into_owned();
            let asks = |member: &str| {
                name.strip_prefix(member).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                    || self.arguments.has("wildcards") && Pattern::new(member).matches(&name)
            };
            let wanted =
                self.members.is_empty() || self.members.iter().any(|(_, member)| asks(member.trim_end_matches('/')));
            if !wanted || self.excludes(&name) || entry.header().entry_type().is_pax_global_extensions() {
                continue;
            }
            unseen.retain(|member| !asks(member));
            match (self.arguments.has("t"), self.arguments.has("v")) {
                (true, true) => tool.println(&long_line(tool, &entry, &name)?),
                (true, _) | (_, true) => tool.println(&name),
                _ => {}
            }
            block_on(tool.flush())?;
            if self.arguments.has("O") {
                io::copy(&mut entry, &mut Blocking(tool.file(1).about("stdout")?))?;
            } else if !self.arguments.has("t") {
                let outcome = self.extract(tool, &mut entry, &name, stripped, &mut directories);
                tool.carry_on(outcome)?;
            }
        }
        // Reading to the end checks gzip's sum, and spares the writer a broken pipe.
        io::copy(&mut archive.into_inner(), &mut io::sink())?;
        for (path, header) in directories.iter().rev() {
            self.restore(tool, path, header)?;
        }
        unseen.iter().for_each(|member| tool.warn(format!("{member}: Not found in archive")));
        Ok(())
    }

    fn extract(
        &self,
        tool: &Tool,
        entry: &mut Entry<impl Read>,
        name: &str,
        stripped: usize,
        directories: &mut Vec<(String, Header)>,
    ) -> Outcome {
        let Some(path) = destination(tool, name, stripped)? else { return Ok(()) };
        let (header, absolute) = (entry.header().clone(), tool.path(&path));
        let is_directory = header.entry_type().is_dir() || name.ends_with('/');
        create_all(tool, paths::parent(&path)).map_err(|(_, errno)| errno).about(name)?;
        match tool.lstat(&path) {
            Ok(old) if old.file_type == FileType::Directory => {}
            Ok(_) if self.arguments.has("k") => return Ok(()),
            Ok(_) => vfs::unlink(&absolute).about(name)?,
            Err(_) => {}
        }
        let link = entry.link_name_bytes().map(|bytes| decode(&bytes).into_owned()).unwrap_or_default();
        match header.entry_type() {
            _ if is_directory => {
                create_all(tool, &path).map_err(|(_, errno)| errno).about(name)?;
                directories.push((path, header));
                Ok(())
            }
            EntryType::Symlink => {
                Ok(vfs::symlink(&link, &absolute).about(format_args!("{name}: Cannot create symlink to '{link}'"))?)
            }
            EntryType::Link => {
                let existing = destination(tool, &link, stripped)?.ok_or(Errno::Enoent);
                Ok(existing
                    .and_then(|existing| vfs::link(&tool.path(&existing), &absolute))
                    .about(format_args!("{name}: Cannot hard link to '{link}'"))?)
            }
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                let mut output = buffered(create_private(tool, &path).about(format_args!("{name}: Cannot open"))?);
                if io::copy(entry, &mut output)? != entry.size() {
                    return Err("Unexpected EOF in archive".into());
                }
                output.flush()?;
                self.restore(tool, &path, &header)
            }
            _ => Err(format!("{name}: Cannot mknod: Operation not permitted").into()),
        }
    }

    fn restore(&self, tool: &Tool, path: &str, header: &Header) -> Outcome {
        let target = Target::Path(tool.path(path));
        vfs::set_mode(&target, header.mode()? & 0o777 & !if self.arguments.has("p") { 0 } else { tool.umask })
            .about(path)?;
        let time = (header.mtime()? as i64).saturating_mul(1_000_000_000);
        if self.arguments.has("m") { Ok(()) } else { Ok(vfs::set_times(&target, time, time).about(path)?) }
    }
}

/// Where the member `name` goes, which is never outside the working directory.
fn destination(tool: &Tool, name: &str, stripped: usize) -> Outcome<Option<String>> {
    let components: Vec<_> = name.split('/').filter(|component| !component.is_empty()).skip(stripped).collect();
    if components.contains(&"..") {
        return Err(format!("{name}: Member name contains '..'").into());
    }
    let path = components.join("/");
    let parent = super::names::canonical(tool, paths::parent(&path), usize::MAX).about(name)?;
    if !paths::join(&parent, "").starts_with(&paths::join(&tool.cwd, "")) {
        return Err(format!("{name}: a symbolic link leads out of the directory").into());
    }
    Ok(Some(path).filter(|path| !path.is_empty()))
}

fn append(
    tool: &mut Tool,
    builder: &mut Builder<&mut dyn Write>,
    visit: &Visit,
    found: &vfs::Metadata,
    name: &str,
) -> Outcome {
    let mut header = Header::new_gnu();
    header.set_mode(found.mode);
    header.set_uid(found.uid.into());
    header.set_gid(found.gid.into());
    header.set_username(&user_name(found.uid))?;
    header.set_groupname(&user_name(found.gid))?;
    header.set_mtime(found.modified.max(0) as u64 / 1_000_000_000);
    header.set_size(0);
    let mut contents: Box<dyn Read> = Box::new(io::empty());
    match visit.file_type {
        FileType::Directory => header.set_entry_type(EntryType::Directory),
        FileType::Symlink => {
            header.set_entry_type(EntryType::Symlink);
            let link = tool.read_link(&visit.path).about(name)?;
            set_text(builder, &mut header.as_old_mut().linkname, &link, EntryType::GNULongLink)?;
        }
        FileType::File => {
            let Some(file) =
                tool.check(tool.open(&visit.path, OpenFlags::READ).about(format_args!("{name}: Cannot open")))
            else {
                return Ok(());
            };
            header.set_entry_type(EntryType::Regular);
            header.set_size(found.size);
            // A file that changes meanwhile must still fill exactly the size in its header.
            contents =
                Box::new(BufReader::with_capacity(File::CHUNK, Blocking(file)).chain(io::repeat(0)).take(found.size));
        }
        _ => {
            tool.note(format!("{name}: special file ignored"));
            return Ok(());
        }
    }
    set_text(
        builder,
        &mut header.as_old_mut().name,
        if name.is_empty() { "./" } else { name },
        EntryType::GNULongName,
    )?;
    header.set_cksum();
    Ok(builder.append(&header, contents)?)
}

/// Stores a name exactly as given; the library's own setters would drop a leading `./`.
fn set_text(builder: &mut Builder<&mut dyn Write>, field: &mut [u8], text: &str, long: EntryType) -> io::Result<()> {
    field.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
    if text.len() <= field.len() {
        return Ok(());
    }
    let mut header = Header::new_gnu();
    header.as_old_mut().name[..13].copy_from_slice(b"././@LongLink");
    header.set_entry_type(long);
    header.set_size(text.len() as u64 + 1);
    header.set_cksum();
    builder.append(&header, text.as_bytes().chain(&[0][..]))
}

fn long_line(tool: &Tool, entry: &Entry<impl Read>, name: &str) -> io::Result<String> {
    let header = entry.header();
    let link = entry.link_name_bytes().map(|bytes| decode(&bytes).into_owned()).unwrap_or_default();
    let (kind, link) = match header.entry_type() {
        EntryType::Directory => ('d', String::new()),
        EntryType::Symlink => ('l', format!(" -> {link}")),
        EntryType::Link => ('h', format!(" link to {link}")),
        _ => ('-', String::new()),
    };
    let owner = |name: Option<&[u8]>, id: u64| {
        name.filter(|name| !name.is_empty()).map_or(id.to_string(), |name| decode(name).into_owned())
    };
    let owners = format!(
        "{}/{}",
        owner(header.username_bytes(), header.uid().unwrap_or(0)),
        owner(header.groupname_bytes(), header.gid().unwrap_or(0))
    );
    let time = date::show((header.mtime()? as i64).saturating_mul(1_000_000_000), &date::zone(tool), "%F %R");
    let (size, width) = (entry.size(), 18usize.saturating_sub(owners.len()));
    Ok(format!("{kind}{} {owners} {size:width$} {time} {name}{link}", modes::permissions(header.mode()?)))
}
