//! `npm view`: what the registry says about a package.

use serde_json::Value;

use crate::error::{Error, Result};
use crate::fetch::Fetcher;
use crate::json::{self, Document, Object};
use crate::model::spec::{self, Spec, Wanted, parse_version};
use crate::output;
use crate::resolve::Source;
use crate::resolve::needs::{Kind, Need};
use crate::session::Session;

pub fn view(session: &Session, words: &[String]) -> Result<()> {
    let own_name = || {
        let manifest = Document::required_manifest(session.package_folder())?;
        json::text(&manifest.fields, "name")
            .map(String::from)
            .ok_or_else(|| Error::usage("This package has no name. Name one to view."))
    };
    let word = words.first().filter(|word| *word != ".").cloned().map_or_else(own_name, Ok)?;
    let (name, text) = spec::split_name(&word);
    let need = Need::new(
        name,
        if text.is_empty() { session.config.get("tag").unwrap_or("latest") } else { text },
        Kind::Production,
        "/",
    );
    let wanted = match &need.spec {
        Spec::Registry { alias: None, wanted } => wanted,
        Spec::Invalid(error) => return Err(error.clone()),
        _ => return Err(Error::usage("`npm view` takes the name of a package in the registry.")),
    };
    let mut online = session.clone();
    online.config.set("prefer-online", "true");
    let mut fetcher = Fetcher::new(&online);
    let picked = fetcher
        .package(&need)
        .map_err(|error| if error.code == "ETARGET" { Error { code: "E404".into(), ..error } } else { error })?;
    let mut document = fetcher.whole_document(name).unwrap_or_default();
    drop(fetcher);

    let manifests = document.shift_remove("versions").unwrap_or_default();
    let mut versions: Vec<_> = manifests
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(key, manifest)| Some((parse_version(key)?, manifest)))
        .collect();
    versions.sort_by(|a, b| a.0.cmp(&b.0));
    document.insert("versions".into(), versions.iter().map(|(version, _)| version.to_string()).collect());
    versions.retain(|(version, _)| {
        if let Wanted::Range(range) = wanted {
            range.satisfies(version)
        } else {
            Some(version) == picked.version.as_ref()
        }
    });
    let merged = |manifest: &Value| {
        Value::Object(document.clone().into_iter().chain(manifest.as_object().cloned().unwrap_or_default()).collect())
    };
    let views: Vec<_> = versions.iter().map(|(_, manifest)| merged(manifest)).collect();

    let fields = words.get(1..).unwrap_or_default();
    let found = |view: &Value| {
        fields.iter().filter_map(|field| Some((field.clone(), select(view, field)?))).collect::<Object>()
    };
    if session.config.is_on("json") {
        let chosen = |view: &Value| match fields {
            [] => Some(view.clone()),
            [field] => select(view, field),
            _ => Some(found(view).into()),
        };
        match &views.iter().filter_map(chosen).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => output::print(&json::pretty(only)),
            several => output::print(&json::pretty(&several)),
        }
        return Ok(());
    }
    let mut text = String::new();
    for view in &views {
        text += &if fields.is_empty() { summary(view) } else { String::new() };
        for (field, value) in found(view) {
            let id = if views.len() > 1 {
                format!("{name}@{} ", view["version"].as_str().unwrap_or_default())
            } else {
                String::new()
            };
            let label = if fields.len() > 1 { format!("{id}{field} = ") } else { id };
            text += &format!(
                "{label}{}\n",
                value.as_str().filter(|_| label.is_empty()).map_or_else(|| show(&value, ""), Into::into)
            );
        }
    }
    output::print(&text.replace(|letter: char| letter.is_control() && letter != '\n', ""));
    Ok(())
}

/// The value at a path such as `dist.tarball`, `versions[0]` or `maintainers.name`.
pub fn select(value: &Value, path: &str) -> Option<Value> {
    let path = path.trim_start_matches(['.', '[', ']']);
    if path.is_empty() {
        return Some(value.clone());
    }
    let whole = path.trim_end_matches(']');
    let (key, rest) =
        if value.get(whole).is_some() { (whole, "") } else { path.split_once(['.', '[', ']']).unwrap_or((path, "")) };
    match (value, key.parse::<usize>()) {
        (Value::Array(items), Ok(index)) => select(items.get(index)?, rest),
        (Value::Array(items), Err(_)) => Some(items.iter().filter_map(|item| select(item, path)).collect()),
        _ => select(value.get(key)?, rest),
    }
}

/// As JavaScript writes it, on one line if it is short.
fn show(value: &Value, indent: &str) -> String {
    let inner = format!("{indent}  ");
    let key = |key: &str| {
        if key.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_') { key.into() } else { format!("'{key}'") }
    };
    let (open, close, parts): (_, _, Vec<_>) = match value {
        Value::String(text) => return format!("'{text}'"),
        Value::Array(items) => ('[', ']', items.iter().map(|item| show(item, &inner)).collect()),
        Value::Object(fields) => {
            ('{', '}', fields.iter().map(|(name, field)| format!("{}: {}", key(name), show(field, &inner))).collect())
        }
        other => return other.to_string(),
    };
    match parts.join(", ") {
        line if line.is_empty() => format!("{open}{close}"),
        line if line.len() + indent.len() <= 72 && !line.contains('\n') => format!("{open} {line} {close}"),
        _ => format!("{open}\n{inner}{}\n{indent}{close}", parts.join(&format!(",\n{inner}"))),
    }
}

fn summary(view: &Value) -> String {
    let text = |key: &str| view[key].as_str().unwrap_or_default();
    let license = view["license"].as_str().or(view["license"]["type"].as_str()).unwrap_or("Proprietary");
    let dependencies = match json::pairs(view.get("dependencies")).count() {
        0 => "none".into(),
        count => count.to_string(),
    };
    let versions = view["versions"].as_array().map_or(0, Vec::len);
    let mut lines = vec![format!(
        "\n{}@{} | {license} | deps: {dependencies} | versions: {versions}",
        text("name"),
        text("version")
    )];
    lines.extend(["description", "homepage"].map(text).into_iter().filter(|line| !line.is_empty()).map(String::from));
    lines.extend(view["deprecated"].as_str().map(|reason| format!("\nDEPRECATED!! - {reason}")));
    for (key, title, lead) in [
        ("bin", "bin:", ""),
        ("dist", "dist", "."),
        ("dependencies", "dependencies:", ""),
        ("dist-tags", "dist-tags:", ""),
    ] {
        let entries: String =
            json::pairs(view.get(key)).map(|(name, value)| format!("\n{lead}{name}: {value}")).collect();
        lines.extend((!entries.is_empty()).then(|| format!("\n{title}{entries}")));
    }
    lines.join("\n") + "\n"
}
