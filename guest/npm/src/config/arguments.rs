//! The command line: settings anywhere before `--`, and the words between them.

use crate::error::{Error, Result};

/// Settings that take the next word as their value. Any other is a switch unless it has a `=`.
const VALUED: &str = "access before cache cafile call cpu depth fetch-retries fetch-retry-factor \
    fetch-retry-maxtimeout fetch-retry-mintimeout fetch-timeout globalconfig https-proxy include init-author-email \
    init-author-name init-license init-type init-version install-strategy libc location lockfile-version loglevel \
    maxsockets message min-release-age node-options noproxy omit only os otp pack-destination package prefix proxy \
    registry save-prefix scope script-shell tag userconfig workspace";

const ALIASES: &[(&str, &str)] = &[
    ("-a", "all"),
    ("-B", "save-bundle"),
    ("-c", "call"),
    ("-C", "prefix"),
    ("-d", "loglevel=info"),
    ("-D", "save-dev"),
    ("-E", "save-exact"),
    ("-f", "force"),
    ("-g", "global"),
    ("-h", "help"),
    ("-l", "long"),
    ("-n", "no-install"),
    ("-O", "save-optional"),
    ("-p", "parseable"),
    ("-P", "save-prod"),
    ("-q", "loglevel=warn"),
    ("-s", "loglevel=silent"),
    ("-S", "save"),
    ("-v", "version"),
    ("-w", "workspace"),
    ("-ws", "workspaces"),
    ("-y", "yes"),
    ("--location=global", "global"),
    ("--no", "no-install"),
    ("--quiet", "loglevel=warn"),
    ("--silent", "loglevel=silent"),
    ("--verbose", "loglevel=verbose"),
    ("--ws", "workspaces"),
];

const NPX_ALIASES: &[(&str, &str)] = &[("-p", "package"), ("--shell", "script-shell")];

#[derive(Debug, Default, PartialEq)]
pub struct Arguments {
    pub settings: Vec<(String, String)>,
    pub words: Vec<String>,
}

impl Arguments {
    /// For `npx`, the first word ends the settings: the rest belongs to the command that it runs.
    pub fn parse(arguments: &[String], npx: bool) -> Result<Self> {
        let mut parsed = Self::default();
        let mut rest = arguments.iter().peekable();
        while let Some(argument) = rest.next().filter(|argument| *argument != "--") {
            if !argument.starts_with('-') || argument == "-" {
                parsed.words.push(argument.clone());
                if npx {
                    break;
                }
                continue;
            }
            for setting in expand(argument, npx) {
                let (key, value) = if let Some(pair) = setting.split_once('=') {
                    pair
                } else if let Some(key) = setting.strip_prefix("no-") {
                    (key, "false")
                } else if VALUED.split(' ').any(|key| key == setting) || setting.ends_with(":registry") {
                    let value = rest.next().ok_or_else(|| Error::usage(format!("`{argument}` needs a value")))?;
                    (setting.as_str(), value.as_str())
                } else {
                    let value = rest.next_if(|next| !npx && (*next == "true" || *next == "false"));
                    (setting.as_str(), value.map_or("true", String::as_str))
                };
                parsed.settings.push((key.into(), value.into()));
            }
        }
        parsed.words.extend(rest.cloned());
        Ok(parsed)
    }
}

/// The long names, without dashes, that an argument such as `-DE` or `-w=a` stands for.
fn expand(argument: &str, npx: bool) -> Vec<String> {
    let alias = |name: &str| {
        let mut aliases = NPX_ALIASES.iter().filter(|_| npx).chain(ALIASES);
        aliases.find(|(short, _)| *short == name).map(|(_, long)| long.to_string())
    };
    let with_value = || argument.split_once('=').and_then(|(name, value)| Some(format!("{}={value}", alias(name)?)));
    if let Some(long) = alias(argument).or_else(with_value) {
        return vec![long];
    }
    let letters: Option<Vec<_>> = argument[1..].chars().map(|letter| alias(&format!("-{letter}"))).collect();
    letters.unwrap_or_else(|| vec![argument.trim_start_matches('-').into()])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str, npx: bool) -> String {
        let parsed = Arguments::parse(&line.split(' ').map(Into::into).collect::<Vec<_>>(), npx).unwrap();
        let settings: Vec<_> = parsed.settings.iter().map(|(key, value)| format!("{key}={value}")).collect();
        format!("{} | {}", settings.join(" "), parsed.words.join(" "))
    }

    #[test]
    fn npm_takes_settings_up_to_the_dashes() {
        assert_eq!(
            parse("i -DE a --omit dev --no-save -w=b -- --c", false),
            "save-dev=true save-exact=true omit=dev save=false workspace=b | i a --c"
        );
    }

    #[test]
    fn npx_leaves_the_rest_to_its_command() {
        assert_eq!(parse("-y -p a b --fix -- c", true), "yes=true package=a | b --fix -- c");
    }
}
