//! `sed`

mod editor;
mod script;

use syntax::posix_regex::Flavor;
use syntax::text::decode;
use sys::vfs::{self, FileType, Target};

use super::files::{create_private, unique};
use super::tool::Explain;
use super::{Failure, Outcome, Tool};
use crate::os::paths;
use editor::Editor;

const SPEC: &str =
    "e|expression: E|r|regexp-extended f|file: i|in-place? n|quiet|silent posix s|separate u|unbuffered z|null-data";

pub async fn sed(tool: &mut Tool<'_>) -> Outcome {
    let mut arguments = tool.arguments(SPEC)?;
    if arguments.last_of(&["e", "f"]).is_none() {
        arguments.required().map_err(|_| Failure::Usage("no script specified".into()))?;
        let script = arguments.operands.remove(0);
        arguments.options.push(("e", script));
    }
    let mut parts = Vec::new();
    for (key, value) in &arguments.options {
        match *key {
            "e" => parts.push(value.to_string()),
            "f" => parts.push(decode(&tool.read_all(value).await?).into_owned()),
            _ => {}
        }
    }
    let text = parts.join("\n");
    let commands = script::parse(&text, if arguments.has("E") { Flavor::Extended } else { Flavor::Basic })?;
    let mut editor =
        Editor::new(tool, &commands, arguments.has("n") || text.starts_with("#n\n"), arguments.terminator())?;
    let in_place = arguments.value("i");
    let names =
        if in_place.is_some() { arguments.required().map_err(|_| "no input files")? } else { arguments.inputs() };
    tool.trouble = 2;
    for names in names.chunks(if in_place.is_some() || arguments.has("s") { 1 } else { names.len() }) {
        match in_place {
            Some(backup) => {
                let outcome = edit_in_place(tool, &mut editor, &names[0], backup).await;
                tool.carry_on(outcome)?;
            }
            None => editor.run(tool, names).await?,
        }
        if let Some(status) = editor.quit {
            tool.status = tool.status.max(status);
            break;
        }
    }
    Ok(())
}

/// The file is replaced only once all of its new text has been written.
async fn edit_in_place<'a>(tool: &mut Tool<'_>, editor: &mut Editor<'a>, name: &'a &'a str, backup: &str) -> Outcome {
    let found = tool.stat(name).about(format_args!("can't read {name}"))?;
    if found.file_type != FileType::File {
        return Err(format!("couldn't edit {name}: not a regular file").into());
    }
    let prefix = paths::join(paths::parent(name), "sed");
    let (temporary, file) =
        unique(&prefix, 6, "", |path| create_private(tool, path)).about(format_args!("couldn't edit {name}"))?;
    tool.flush().await?;
    let (outer, earlier) = (tool.set_file(1, Some(file)), std::mem::take(&mut tool.status));
    let outcome = editor.run(tool, std::slice::from_ref(name)).await.and(tool.flush().await);
    tool.set_file(1, outer);
    let (temporary, original) = (tool.path(&temporary), tool.path(name));
    let outcome = outcome.and_then(|()| {
        if tool.status != 0 {
            return Err(format!("couldn't edit {name}").into());
        }
        vfs::set_mode(&Target::Path(temporary.clone()), found.mode).about(name)?;
        if !backup.is_empty() {
            vfs::rename(&original, &format!("{original}{backup}")).about(format_args!("cannot rename {name}"))?;
        }
        Ok(vfs::rename(&temporary, &original).about(format_args!("cannot rename {temporary}"))?)
    });
    tool.status |= earlier;
    outcome.inspect_err(|_| _ = vfs::unlink(&temporary))
}
