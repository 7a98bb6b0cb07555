//! One run of `npm`: its settings, and the project that it is about.

use sys::{registry, vfs};

use crate::config::{self, Config, Environment};
use crate::error::{During, Error, Result};
use crate::json::Document;
use crate::output::Log;
use crate::workspaces::{self, Workspace};
use crate::{files, path};

/// The npm whose behaviour this one follows, and the Node that `engines` fields are held against.
pub const NPM_VERSION: &str = "11.13.0";
pub const NODE_VERSION: &str = "24.16.0";

/// Where the sandbox keeps `node` and `npm`.
pub const PROGRAMS: &str = "/usr/local/bin";

#[derive(Clone)]
pub struct Session {
    pub config: Config,
    pub environment: Environment,
    pub log: Log,
    /// The command's full name, such as `install` for `npm i`.
    pub command: &'static str,
    pub cwd: String,
    /// The folder that holds the lockfile and the top `node_modules`.
    pub root: String,
    /// The workspace that the command was started in, if any.
    pub current_workspace: Option<String>,
    /// The folder whose `lib` and `bin` take global packages.
    pub global_prefix: String,
}

impl Session {
    pub fn new(command: &'static str, mut config: Config, environment: Environment) -> Result<Self> {
        let cwd = vfs::current_directory().during("getcwd", ".")?;
        let prefix = config.get("prefix").map(|prefix| path::resolve(&cwd, prefix));
        config.add_beneath(config::from_environment(&environment));
        let (root, current_workspace) = match prefix {
            Some(prefix) => (vfs::real_path(&prefix).unwrap_or(prefix), None),
            None => find_root(&cwd, !config.is_off("workspaces"))?,
        };
        let log = Log::Notices;
        let mut session =
            Self { config, environment, log, command, cwd, root, current_workspace, global_prefix: String::new() };
        for npmrc in [format!("{}/.npmrc", session.root), session.user_npmrc()] {
            if let Some(text) = files::read_text(&npmrc)? {
                session.config.add_beneath(config::from_npmrc(&text, &session.environment));
            }
        }
        session.config.add_beneath(registry::settings());
        session.log = Log::of(&session.config);
        session.global_prefix = path::resolve(&session.cwd, session.config.get("prefix").unwrap_or("/usr/local"));
        if session.is_global() {
            session.root = path::resolve(&session.global_prefix, "lib");
            session.current_workspace = None;
        }
        Ok(session)
    }

    pub fn is_global(&self) -> bool {
        self.config.is_on("global")
    }

    pub fn home(&self) -> &str {
        self.environment.get("HOME").map_or("/tmp", String::as_str)
    }

    pub fn user_npmrc(&self) -> String {
        let chosen = self.config.get("userconfig").map(|file| path::resolve(&self.cwd, file));
        chosen.unwrap_or_else(|| format!("{}/.npmrc", self.home()))
    }

    pub fn user_agent(&self) -> String {
        format!("npm/{NPM_VERSION} node/v{NODE_VERSION} linux x64 workspaces/{}", self.names_workspaces())
    }

    /// Whether the command line chose workspaces.
    pub fn names_workspaces(&self) -> bool {
        self.config.is_on("workspaces") || self.config.list("workspace").next().is_some()
    }

    /// The folder of the package that the command was started in.
    pub fn package_folder(&self) -> &str {
        self.current_workspace.as_ref().unwrap_or(&self.root)
    }

    /// The packages that the command is about: the chosen workspaces, or else the current package.
    pub fn selected(&self) -> Result<Vec<Workspace>> {
        if !self.names_workspaces() {
            let folder = self.package_folder();
            return Ok(vec![Workspace::new(folder, Document::required_manifest(folder)?)]);
        }
        let manifest = Document::required_manifest(&self.root)?;
        let all = workspaces::find(&self.root, &manifest.fields)?;
        let mut chosen = Vec::new();
        for filter in self.config.list("workspace") {
            let folder = path::resolve(&self.cwd, filter);
            let matching = all.iter().filter(|each| each.name == filter || path::contains(&folder, &each.folder));
            let count = chosen.len();
            chosen.extend(matching.cloned());
            if chosen.len() == count {
                return Err(Error::new("", format!("No workspaces found:\n  --workspace={filter}")));
            }
        }
        if chosen.is_empty() {
            chosen = all;
        }
        if chosen.is_empty() {
            return Err(Error::new("", "No workspaces found!"));
        }
        if self.config.is_on("include-workspace-root") {
            chosen.insert(0, Workspace::new(&self.root, manifest));
        }
        Ok(chosen)
    }
}

/// The nearest package at or above `cwd`; or the project above it, and then it, if it is a workspace.
fn find_root(cwd: &str, allow_workspaces: bool) -> Result<(String, Option<String>)> {
    let is_package = |folder: &&str| {
        files::is_file(&format!("{folder}/package.json")) || files::is_folder(&format!("{folder}/node_modules"))
    };
    let Some(nearest) = path::ancestors(cwd).find(is_package) else { return Ok((cwd.into(), None)) };
    for folder in path::ancestors(nearest).skip(1).filter(|_| allow_workspaces) {
        let Ok(Some(manifest)) = Document::manifest(folder) else { continue };
        if workspaces::find(folder, &manifest.fields)?.iter().any(|workspace| workspace.folder == nearest) {
            return Ok((folder.into(), Some(nearest.into())));
        }
    }
    Ok((nearest.into(), None))
}
