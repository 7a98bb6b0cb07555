//! The small commands that read or write one value: `config`, `pkg`, `prefix` and `root`.

use serde_json::{Value, json};

use super::view::select;
use crate::error::{Error, Result};
use crate::json::{self, Object};
use crate::session::Session;
use crate::{files, output, path};

pub fn prefix(session: &Session, _: &[String]) -> Result<()> {
    output::print(&format!("{}\n", if session.is_global() { &session.global_prefix } else { &session.root }));
    Ok(())
}

pub fn root(session: &Session, _: &[String]) -> Result<()> {
    output::print(&format!("{}\n", path::resolve(&session.root, "node_modules")));
    Ok(())
}

/// `key=value` words, or a lone `key value`.
fn assignments(words: &[String]) -> Result<Vec<(&str, &str)>> {
    match words {
        [key, value] if !key.contains('=') => Ok(vec![(key, value)]),
        _ => words
            .iter()
            .map(|word| word.split_once('=').ok_or_else(|| Error::usage(format!("`{word}` is not KEY=VALUE"))))
            .collect(),
    }
}

pub fn config(session: &Session, words: &[String]) -> Result<()> {
    let mut config = session.config.clone();
    let derived = [
        ("prefix", session.global_prefix.clone()),
        ("user-agent", session.user_agent()),
        ("userconfig", session.user_npmrc()),
    ];
    config.add_beneath(
        derived
            .into_iter()
            .chain([("cache", format!("{}/.npm", session.home()))])
            .map(|(key, value)| (key.into(), value)),
    );
    let edit = |gone: &[&str], added: String| {
        let is_for_project = config.get("location") == Some("project");
        let file = if is_for_project { path::resolve(&session.root, ".npmrc") } else { session.user_npmrc() };
        let old = files::read_text(&file)?.unwrap_or_default();
        let kept = old.lines().filter(|line| !gone.contains(&line.split('=').next().unwrap_or_default().trim()));
        files::write_whole(&file, (kept.map(|line| format!("{line}\n")).collect::<String>() + &added).as_bytes())
    };
    match words.split_first().map(|(action, rest)| (action.as_str(), rest)) {
        Some(("get", [key])) => output::print(&format!("{}\n", config.get(key).unwrap_or("undefined"))),
        Some(("get", keys @ [_, ..])) => {
            keys.iter().for_each(|key| output::print(&format!("{key}={}\n", config.get(key).unwrap_or("undefined"))))
        }
        Some(("get" | "list" | "ls", _)) if config.is_on("json") => {
            output::print(&json::pretty(&config.entries().collect::<Value>()))
        }
        Some(("get" | "list" | "ls", _)) => {
            config.entries().for_each(|(key, value)| output::print(&format!("{key} = {}\n", json!(value))))
        }
        Some(("set", rest)) => {
            let pairs = assignments(rest)?;
            edit(
                &pairs.iter().map(|(key, _)| *key).collect::<Vec<_>>(),
                pairs.iter().map(|(key, value)| format!("{key}={value}\n")).collect(),
            )?;
        }
        Some(("delete" | "del" | "rm", keys)) => {
            edit(&keys.iter().map(String::as_str).collect::<Vec<_>>(), String::new())?
        }
        _ => return Err(Error::usage("npm config get KEY | set KEY=VALUE | delete KEY | list")),
    }
    Ok(())
}

pub fn pkg(session: &Session, words: &[String]) -> Result<()> {
    for mut package in session.selected()? {
        let mut manifest = Value::Object(package.manifest.fields.clone());
        match words.split_first().map(|(action, rest)| (action.as_str(), rest)) {
            Some(("get", [])) => output::print(&json::pretty(&manifest)),
            Some(("get", [key])) => output::print(&json::pretty(&select(&manifest, key).unwrap_or(json!({})))),
            Some(("get", keys)) => output::print(&json::pretty(
                &keys.iter().filter_map(|key| Some((key, select(&manifest, key)?))).collect::<Value>(),
            )),
            Some(("set", rest)) => {
                for (key, text) in assignments(rest)? {
                    let parsed = || {
                        serde_json::from_str(text)
                            .map_err(|cause| Error::new("EJSONPARSE", format!("`{text}` is not JSON: {cause}")))
                    };
                    let (object, last) = holder(&mut manifest, key)?;
                    object.insert(last.into(), if session.config.is_on("json") { parsed()? } else { text.into() });
                }
            }
            Some(("delete", keys)) => {
                for key in keys {
                    if select(&manifest, key).is_some() {
                        holder(&mut manifest, key).map(|(object, last)| object.shift_remove(last))?;
                    }
                }
            }
            _ => return Err(Error::usage("npm pkg get [KEY...] | set KEY=VALUE... | delete KEY...")),
        }
        if let Value::Object(fields) = manifest
            && fields != package.manifest.fields
        {
            package.manifest.fields = fields;
            package.manifest.write(&path::resolve(&package.folder, "package.json"))?;
        }
    }
    Ok(())
}

/// The object, made if need be, that the last part of a dotted key is in, and that part.
fn holder<'a, 'k>(value: &'a mut Value, key: &'k str) -> Result<(&'a mut Object, &'k str)> {
    let object = value.as_object_mut().filter(|_| !key.contains('['));
    let object =
        object.ok_or_else(|| Error::usage(format!("`{key}` cannot be changed: only the keys of objects can")))?;
    match key.split_once('.') {
        Some((first, rest)) => holder(object.entry(first).or_insert(json!({})), rest),
        None => Ok((object, key)),
    }
}
