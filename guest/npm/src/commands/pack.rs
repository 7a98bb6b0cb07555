//! `npm pack`: a tarball of a folder, or a copy of a package's own.

use std::collections::BTreeMap;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use sha1::{Digest, Sha1};
use sys::vfs;

use crate::error::{During, Error, Result};
use crate::fetch::{Fetcher, integrity_of};
use crate::json::{self, Document};
use crate::model::package::{Origin, Package};
use crate::model::spec::{self, Spec};
use crate::resolve::Source;
use crate::resolve::needs::{Kind, Need};
use crate::session::Session;
use crate::{files, output, packing, path, script};

/// The time that npm gives every packed file, so that the same files make the same tarball.
const PACKED_AT: u64 = 499_162_500;

struct Tarball {
    package: Package,
    bytes: Vec<u8>,
    /// Each file's size and mode.
    files: BTreeMap<String, (u64, u32)>,
}

pub fn pack(session: &Session, words: &[String]) -> Result<()> {
    let folders = || Ok::<_, Error>(session.selected()?.into_iter().map(|package| package.folder).collect());
    let mut reports = Vec::new();
    for word in if words.is_empty() { folders()? } else { words.to_vec() } {
        let (name, text) = spec::split_argument(&word);
        let need = Need::new(name.unwrap_or("unnamed"), text, Kind::Production, &session.cwd);
        let Spec::Folder(folder) = &need.spec else {
            reports.push(deliver(session, &download(session, &need)?)?);
            continue;
        };
        script::run_hooks(session, folder, &Document::required_manifest(folder)?.fields, &["prepack", "prepare"])?;
        let manifest = Document::required_manifest(folder)?;
        reports.push(deliver(session, &pack_folder(folder, &manifest)?)?);
        script::run_hooks(session, folder, &manifest.fields, &["postpack"])?;
    }
    if session.config.is_on("json") {
        output::print(&json::pretty(&reports));
    } else {
        reports
            .iter()
            .filter_map(|report| report["filename"].as_str())
            .for_each(|name| output::print(&format!("{name}\n")));
    }
    Ok(())
}

fn pack_folder(folder: &str, manifest: &Document) -> Result<Tarball> {
    let package = Package::new("", manifest.fields.clone(), Origin::Remote(None));
    if package.is_nameless || package.version.is_none() {
        return Err(Error::new("", "Invalid package, must have name and version"));
    }
    let unpackable = |cause: std::io::Error| Error::new("EINVAL", format!("cannot pack {folder}: {cause}"));
    let (mut tar, mut listed) = (tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best())), BTreeMap::new());
    for file in packing::files_of(folder, &manifest.fields)? {
        let source = format!("{folder}/{file}");
        let bytes = vfs::read_file(&source).during("open", &source)?;
        let is_runnable = files::stat(&source).is_some_and(|found| found.mode & 0o100 != 0)
            || package.commands().any(|(_, command)| command == file);
        let (mut header, size, mode) =
            (tar::Header::new_ustar(), bytes.len() as u64, if is_runnable { 0o755 } else { 0o644 });
        header.set_size(size);
        header.set_mode(mode);
        header.set_mtime(PACKED_AT);
        tar.append_data(&mut header, format!("package/{file}"), &bytes[..]).map_err(unpackable)?;
        listed.insert(file, (size, mode));
    }
    Ok(Tarball { package, bytes: tar.into_inner().and_then(GzEncoder::finish).map_err(unpackable)?, files: listed })
}

fn download(session: &Session, need: &Need) -> Result<Tarball> {
    let mut fetcher = Fetcher::new(session);
    let package = fetcher.package(need)?;
    let (archive, mut listed) = (fetcher.archive(&package)?, BTreeMap::new());
    archive.read(|file, mode, contents| {
        listed.insert(file.to_owned(), (std::io::copy(contents, &mut std::io::sink()).unwrap_or(0), mode));
        Ok(())
    })?;
    Ok(Tarball { package: Package::clone(&package), bytes: archive.bytes()?, files: listed })
}

/// Writes the tarball, and returns what `--json` says about it.
fn deliver(session: &Session, Tarball { package, bytes, files: listed }: &Tarball) -> Result<Value> {
    let filename = format!("{}-{}.tgz", package.name.trim_start_matches('@'), package.version_text()).replace('/', "-");
    if !session.config.is_on("dry-run") {
        let folder = path::resolve(&session.cwd, session.config.get("pack-destination").unwrap_or("."));
        files::write_whole(&path::resolve(&folder, &filename), bytes)?;
    }
    let (shasum, integrity) = (format!("{:x}", Sha1::digest(bytes)), integrity_of(bytes));
    let unpacked: u64 = listed.values().map(|(size, _)| size).sum();
    if !session.config.is_on("json") {
        let contents: String = listed.iter().map(|(file, (size, _))| format!("{size}B {file}\n")).collect();
        session.log.notice(&format!(
            "package: {}\nTarball Contents\n{contents}Tarball Details\nfilename: {filename}\npackage size: {} B\n\
            unpacked size: {unpacked} B\nshasum: {shasum}\nintegrity: {integrity}\ntotal files: {}",
            package.id(),
            bytes.len(),
            listed.len()
        ));
    }
    let entries: Vec<_> =
        listed.iter().map(|(file, (size, mode))| json!({ "path": file, "size": size, "mode": mode })).collect();
    Ok(json!({
        "id": package.id(), "name": package.name, "version": package.version_text(), "size": bytes.len(),
        "unpackedSize": unpacked, "shasum": shasum, "integrity": integrity, "filename": filename,
        "files": entries, "entryCount": listed.len(), "bundled": package.bundled().collect::<Vec<_>>(),
    }))
}
