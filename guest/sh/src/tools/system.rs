//! Utilities that describe the sandbox and its terminal.

use sys::kernel;
use sys::pipes::{self, TerminalMode};

use super::tool::Explain;
use super::{Failure, Outcome, Tool};

// As the sandbox's /etc has them.
pub const USER: &str = "user";
pub const USER_ID: u32 = 1000;
pub const HOST: &str = "nodecell";

/// The name of a user or group.
pub fn user_name(id: u32) -> String {
    match id {
        0 => "root".into(),
        USER_ID => USER.into(),
        other => other.to_string(),
    }
}

pub fn whoami(tool: &mut Tool) -> Outcome {
    tool.arguments("")?.at_most(0).map(|()| tool.println(USER))
}

pub fn hostname(tool: &mut Tool) -> Outcome {
    tool.arguments("f|fqdn s|short")?.at_most(0).map(|()| tool.println(HOST))
}

pub fn id(tool: &mut Tool) -> Outcome {
    let arguments = tool.arguments("g|group G|groups n|name r|real u|user")?;
    let id = match arguments.operands.first() {
        None | Some(&USER) => USER_ID,
        Some(&"root") => 0,
        Some(other) => return Err(format!("'{other}': no such user").into()),
    };
    let name = user_name(id);
    tool.println(&match arguments.last_of(&["g", "G", "u"]) {
        Some(_) if arguments.has("n") => name,
        Some(_) => id.to_string(),
        None => format!("uid={id}({name}) gid={id}({name}) groups={id}({name})"),
    });
    Ok(())
}

pub fn nproc(tool: &mut Tool) -> Outcome {
    let ignored = tool.arguments("all ignore:")?.number("ignore")?.unwrap_or(0);
    tool.println(&kernel::get_resources().parallelism.saturating_sub(ignored).max(1).to_string());
    Ok(())
}

/// Gives the answers that `node:os` does.
pub fn uname(tool: &mut Tool) -> Outcome {
    let arguments = tool
        .arguments("a|all m|p|machine n|nodename o|operating-system r|kernel-release s|kernel-name v|kernel-version")?;
    arguments.at_most(0)?;
    let facts =
        [("s", "Linux"), ("n", HOST), ("r", "6.1.0"), ("v", "#1 nodecell"), ("m", "x86_64"), ("o", "GNU/Linux")];
    let wanted = |key: &str| arguments.has(key) || arguments.has("a") || key == "s" && arguments.options.is_empty();
    tool.println(&facts.iter().filter(|(key, _)| wanted(key)).map(|(_, fact)| *fact).collect::<Vec<_>>().join(" "));
    Ok(())
}

pub fn clear(tool: &mut Tool) -> Outcome {
    let keeps_scrollback = tool.arguments("x")?.has("x");
    tool.print(if keeps_scrollback { "\x1b[H\x1b[2J" } else { "\x1b[H\x1b[2J\x1b[3J" });
    Ok(())
}

pub fn tty(tool: &mut Tool) -> Outcome {
    let is_terminal = tool.is_terminal(0);
    if !tool.arguments("s|silent|quiet")?.has("s") {
        tool.println(if is_terminal { "/dev/tty" } else { "not a tty" });
    }
    Err(Failure::Status(u8::from(!is_terminal)))
}

const SETTINGS: [(&str, TerminalMode); 4] = [
    ("isig", TerminalMode::SIGNALS),
    ("icanon", TerminalMode::CANONICAL),
    ("echo", TerminalMode::ECHO),
    ("opost", TerminalMode::TRANSLATE_OUTPUT),
];

pub fn stty(tool: &mut Tool) -> Outcome {
    let fd = tool.file(0).about("'standard input'")?.fd();
    let mut mode = pipes::get_terminal_mode(fd).about("'standard input'")?;
    let mut size = pipes::get_window_size(fd).about("'standard input'")?;
    let mut words = tool.args.iter().map(String::as_str).chain(tool.args.is_empty().then_some("-a"));
    while let Some(word) = words.next() {
        let (name, on) = word.strip_prefix('-').map_or((word, true), |name| (name, false));
        let invalid = || Failure::Usage(format!("invalid argument '{word}'"));
        match name {
            "a" => {
                let flags =
                    SETTINGS.map(|(name, flag)| format!("{}{name}", if mode.contains(flag) { "" } else { "-" }));
                tool.println(&format!("rows {}; columns {};\n{}", size.rows, size.columns, flags.join(" ")));
            }
            "g" => tool.println(&mode.bits().to_string()),
            "size" => tool.println(&format!("{} {}", size.rows, size.columns)),
            "sane" => mode = TerminalMode::all(),
            "raw" | "cooked" => mode.set(!TerminalMode::ECHO, on != (name == "raw")),
            "cbreak" => mode.set(TerminalMode::CANONICAL, !on),
            "rows" | "cols" | "columns" => {
                let count = words.next().and_then(|count| count.parse().ok()).ok_or_else(invalid)?;
                *(if name == "rows" { &mut size.rows } else { &mut size.columns }) = count;
                pipes::set_window_size(fd, size).about("'standard input'")?;
            }
            _ => match SETTINGS.iter().find(|(known, _)| *known == name) {
                Some((_, flag)) => mode.set(*flag, on),
                None => mode = word.parse().ok().and_then(TerminalMode::from_bits).ok_or_else(invalid)?,
            },
        }
    }
    Ok(pipes::set_terminal_mode(fd, mode).about("'standard input'")?)
}
