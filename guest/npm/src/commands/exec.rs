//! `npm exec` and `npx`: a package's command, from the project if it has one, or else fetched.

use std::rc::Rc;

use sha2::{Digest, Sha512};
use sys::{STDIN, blocking};

use crate::error::{Error, Result};
use crate::fetch::{Fetcher, unpacked_package};
use crate::install::{self, Request};
use crate::json::Document;
use crate::model::package::{Origin, Package};
use crate::model::spec::{self, Spec, Wanted};
use crate::resolve::Source;
use crate::resolve::needs::{Kind, Need};
use crate::script::{self, Script};
use crate::session::Session;
use crate::{files, output, path};

pub fn exec(session: &Session, words: &[String]) -> Result<()> {
    if !session.names_workspaces() {
        return exec_in(session, &session.cwd, words);
    }
    session.selected()?.iter().try_for_each(|workspace| exec_in(session, &workspace.folder, words))
}

pub fn exec_in(session: &Session, folder: &str, words: &[String]) -> Result<()> {
    let manifest =
        Document::manifest(if folder == session.cwd { session.package_folder() } else { folder })?.unwrap_or_default();
    let named: Vec<_> = session.config.list("package").map(String::from).collect();
    let (line, arguments, programs) = match (session.config.get("call"), words.split_first()) {
        (Some(line), None) => (line.to_owned(), words, provide(session, folder, &named)?.1),
        (None, Some((command, rest))) if !named.is_empty() => {
            (script::quote(command), rest, provide(session, folder, &named)?.1)
        }
        (None, Some((word, rest))) => {
            let own = Package::new("", manifest.fields.clone(), Origin::Remote(None));
            let own_file = own
                .commands()
                .find(|(name, _)| name == word)
                .map(|(_, file)| path::resolve(session.package_folder(), file));
            let bins = path::ancestors(folder).map(|above| path::resolve(above, "node_modules/.bin"));
            let mut bins = bins.chain([path::resolve(&session.global_prefix, "bin")]);
            if let Some(file) = own_file {
                install::bins::make_runnable(&file)?;
                (script::quote(&file), rest, Vec::new())
            } else if !word.contains('/') && bins.any(|bin| files::is_file(&format!("{bin}/{word}"))) {
                (script::quote(word), rest, Vec::new())
            } else {
                let (packages, programs) = provide(session, folder, &words[..1])?;
                (script::quote(main_command(&packages[0])?), rest, programs)
            }
        }
        _ => return Err(Error::usage("Name either a command, as in `npx cowsay hi`, or a shell line with --call.")),
    };
    Script { arguments, programs: &programs, ..Script::new(session, folder, &manifest.fields, "npx", &line) }.run()
}

/// The package's only command, or the one that is named after it.
fn main_command(package: &Package) -> Result<&str> {
    let first = package.commands().next().filter(|(_, first)| package.commands().all(|(_, file)| file == *first));
    let namesake = || package.commands().find(|(name, _)| *name == path::file_name(&package.name));
    first.or_else(namesake).map(|(name, _)| name).ok_or_else(|| {
        Error::new(
            "",
            format!(
                "could not determine executable to run\nName one of the commands of {} after --package.",
                package.id()
            ),
        )
    })
}

/// The packages that `words` name, and the `.bin` folder to add if the project lacks any of them.
fn provide(session: &Session, folder: &str, words: &[String]) -> Result<(Vec<Rc<Package>>, Vec<String>)> {
    let mut sorted = words.to_vec();
    sorted.sort();
    let store = format!("{}/.npm/_npx/{:.16x}", session.home(), Sha512::digest(sorted.join("\n")));
    let mut fetcher = Fetcher::new(session);
    let (mut packages, mut missing, mut programs) = (Vec::new(), Vec::new(), Vec::new());
    for word in words {
        let (name, text) = spec::split_argument(word);
        let need = Need::new(name.unwrap_or("unnamed"), text, Kind::Production, &session.cwd);
        let find = |base: &str, name: &str| {
            unpacked_package(&path::resolve(base, &format!("node_modules/{name}")), Origin::Remote(None)).ok().flatten()
        };
        let is_decided = matches!(&need.spec, Spec::Registry { wanted, .. } if !matches!(wanted, Wanted::Tag(_)));
        let local = path::ancestors(folder).filter(|_| is_decided).find_map(|above| find(above, &need.name));
        if let Some(local) = local.filter(|local| need.spec.accepts(local)) {
            packages.push(Rc::new(local));
            continue;
        }
        let package = fetcher.package(&need)?;
        let is_from_registry = matches!(need.spec, Spec::Registry { alias: None, .. });
        if !is_from_registry || find(&store, &package.name).is_none_or(|stored| stored.version != package.version) {
            missing.push((if is_from_registry { package.id() } else { word.clone() }, package.folder().is_none()));
        }
        programs = vec![format!("{store}/node_modules/.bin")];
        packages.push(package);
    }
    drop(fetcher);
    if !missing.is_empty() {
        confirm(
            session,
            missing.iter().filter(|(_, is_foreign)| *is_foreign).map(|(word, _)| word.as_str()).collect(),
        )?;
        files::create_folders(&store)?;
        let mut inner = Session { root: store, current_workspace: None, ..session.clone() };
        for (key, value) in [
            ("global", "false"),
            ("workspace", ""),
            ("workspaces", "false"),
            ("save", "true"),
            ("package-lock", "true"),
        ] {
            inner.config.set(key, value);
        }
        install::install(
            &inner,
            &Request { add: missing.into_iter().map(|(word, _)| word).collect(), ..Request::default() },
        )?;
    }
    Ok((packages, programs))
}

/// Asks at a terminal. Elsewhere it goes ahead, unless `yes` is set to false.
fn confirm(session: &Session, packages: Vec<&str>) -> Result<()> {
    let is_interactive = output::is_terminal(STDIN) && !session.environment.contains_key("CI");
    match session.config.switch("yes") {
        _ if packages.is_empty() => Ok(()),
        Some(true) => Ok(()),
        _ if is_interactive && !session.config.is_off("install") => {
            output::print(&format!(
                "Need to install the following packages:\n{}\nOk to proceed? (y) ",
                packages.join("\n")
            ));
            let answer = blocking::read(STDIN, 256).unwrap_or_default();
            output::print("\n");
            let is_yes = !answer.is_empty() && matches!(answer.trim_ascii().first(), None | Some(b'y' | b'Y'));
            if is_yes { Ok(()) } else { Err(Error::new("", "canceled")) }
        }
        None if !session.config.is_off("install") => {
            session.log.warn(&format!(
                "exec The following package was not found and will be installed: {}",
                packages.join(", ")
            ));
            Ok(())
        }
        _ => Err(Error::new(
            "",
            format!("npx canceled due to missing packages and no YES option: {}", packages.join(", ")),
        )
        .with_line("Add --yes before the package's name to install it.")),
    }
}
