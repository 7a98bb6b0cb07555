//! `npm exec` and `npx`.

use crate::error::{Error, Result};
use crate::json::Document;
use crate::script::{self, Script};
use crate::session::Session;
use crate::{files, path};

pub fn exec(session: &Session, words: &[String]) -> Result<()> {
    let (name, arguments) = words.split_first().ok_or_else(|| Error::usage("Name a command: npx COMMAND [ARG...]"))?;
    if !path::ancestors(&session.cwd).any(|folder| files::is_file(&format!("{folder}/node_modules/.bin/{name}"))) {
        return Err(Error::new("ENOENT", format!("no installed package has the command `{name}`")));
    }
    let manifest = Document::manifest(session.package_folder())?.unwrap_or_default();
    let line = script::quote(name);
    Script { arguments, ..Script::new(session, &session.cwd, &manifest.fields, "npx", &line) }.run()
}
