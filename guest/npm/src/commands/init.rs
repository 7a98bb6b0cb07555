//! `npm init` and `npm create`.

use serde_json::{Value, json};
use sys::{STDIN, blocking};

use super::exec;
use crate::error::{Error, Result};
use crate::json::{self, Document, Object};
use crate::model::spec;
use crate::session::Session;
use crate::{files, output, path};

pub fn init(session: &Session, words: &[String]) -> Result<()> {
    if session.names_workspaces() {
        return Err(Error::usage(
            "`npm init` cannot add a workspace. Run it in the new folder, and list that in `workspaces`.",
        ));
    }
    match words.split_first() {
        Some((starter, rest)) => exec::exec_in(session, &session.cwd, &[&[starter_package(starter)], rest].concat()),
        None => write_manifest(session),
    }
}

/// `vite@7` stands for `create-vite@7`, `@s/a` for `@s/create-a`, and `@s` for `@s/create`.
fn starter_package(word: &str) -> String {
    let (name, _) = spec::split_name(word);
    let version = &word[name.len()..];
    match name.split_once('/') {
        Some((scope, name)) => format!("{scope}/create-{name}{version}"),
        None if name.starts_with('@') => format!("{name}/create{version}"),
        None => format!("create-{word}"),
    }
}

fn write_manifest(session: &Session) -> Result<()> {
    let (config, file) = (&session.config, path::resolve(&session.cwd, "package.json"));
    let mut manifest = Document::read(&file)?.unwrap_or_default();
    let setting = |key: &str, default: &str| Value::from(config.get(key).unwrap_or(default));
    let name = path::file_name(&session.cwd)
        .trim_start_matches("node-")
        .trim_end_matches(".js")
        .replace(' ', "-")
        .to_lowercase();
    let scope = config.get("scope").map(|scope| format!("@{}/", scope.trim_start_matches('@'))).unwrap_or_default();
    let scripts: Vec<_> =
        files::list(&session.cwd)?.into_iter().map(|entry| entry.name).filter(|name| name.ends_with(".js")).collect();
    let main =
        scripts.first().filter(|_| !scripts.iter().any(|name| name == "index.js")).map_or("index.js", String::as_str);
    let email = config.get("init-author-email").map(|email| format!(" <{email}>")).unwrap_or_default();
    let defaults = [
        ("name", (scope + &name).into()),
        ("version", setting("init-version", "1.0.0")),
        ("description", "".into()),
        ("main", main.into()),
        ("scripts", json!({ "test": "echo \"Error: no test specified\" && exit 1" })),
        ("keywords", json!([])),
        ("author", config.get("init-author-name").map(|name| format!("{name}{email}")).unwrap_or_default().into()),
        ("license", setting("init-license", "ISC")),
        ("type", setting("init-type", "commonjs")),
    ];
    for (key, value) in defaults {
        manifest.fields.entry(key).or_insert(value);
    }
    if !config.is_on("yes") && !config.is_on("force") {
        ask(&mut manifest.fields)?;
    }
    spec::check_name(json::text(&manifest.fields, "name").unwrap_or_default())?;
    manifest.write(&file)?;
    session.log.say(&format!("Wrote to {file}:\n\n{}\n\n", json::pretty(&manifest.fields)));
    Ok(())
}

fn ask(manifest: &mut Object) -> Result<()> {
    if !output::is_terminal(STDIN) {
        return Err(Error::usage("`npm init` asks its questions at a terminal. `npm init -y` takes the defaults."));
    }
    for key in ["name", "version", "description", "main", "author", "license", "type"] {
        let Some(current) = json::text(manifest, key) else { continue };
        output::print(&if current.is_empty() { format!("{key}: ") } else { format!("{key}: ({current}) ") });
        let line = blocking::read(STDIN, 4096)
            .ok()
            .filter(|line| !line.is_empty())
            .ok_or_else(|| Error::new("", "canceled"))?;
        if !line.trim_ascii().is_empty() {
            manifest[key] = String::from_utf8_lossy(line.trim_ascii()).into();
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_starter_stands_for_a_create_package() {
        let names = ["vite@7", "@s", "@s@1", "@s/a@next"].map(super::starter_package);
        assert_eq!(names, ["create-vite@7", "@s/create", "@s/create@1", "@s/create-a@next"]);
    }
}
