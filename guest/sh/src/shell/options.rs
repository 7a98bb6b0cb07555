//! The switches of `set` and `shopt`.

#[derive(Clone, Copy, Default)]
pub struct Options(pub u32);

#[derive(Clone, Copy)]
pub struct Switch(u32);

pub const ALLEXPORT: Switch = Switch(0);
pub const ERREXIT: Switch = Switch(1);
pub const ERRTRACE: Switch = Switch(2);
pub const NOCLOBBER: Switch = Switch(3);
pub const NOEXEC: Switch = Switch(4);
pub const NOGLOB: Switch = Switch(5);
pub const NOUNSET: Switch = Switch(6);
pub const PIPEFAIL: Switch = Switch(7);
pub const XTRACE: Switch = Switch(8);
pub const BRACEEXPAND: Switch = Switch(9);
pub const INTERACTIVE: Switch = Switch(10);
pub const DOTGLOB: Switch = Switch(11);
pub const EXPAND_ALIASES: Switch = Switch(12);
pub const FAILGLOB: Switch = Switch(13);
pub const GLOBSTAR: Switch = Switch(14);
pub const INHERIT_ERREXIT: Switch = Switch(15);
pub const NOCASEMATCH: Switch = Switch(16);
pub const NULLGLOB: Switch = Switch(17);
pub const VERBOSE: Switch = Switch(18);

/// The name and letter of each switch of `set`. Those with no constant above change nothing here.
pub const SET: [(&str, Option<char>, Switch); 16] = [
    ("allexport", Some('a'), ALLEXPORT),
    ("braceexpand", Some('B'), BRACEEXPAND),
    ("errexit", Some('e'), ERREXIT),
    ("errtrace", Some('E'), ERRTRACE),
    ("functrace", Some('T'), Switch(19)),
    ("hashall", Some('h'), Switch(20)),
    ("histexpand", Some('H'), Switch(21)),
    ("monitor", Some('m'), Switch(22)),
    ("noclobber", Some('C'), NOCLOBBER),
    ("noexec", Some('n'), NOEXEC),
    ("noglob", Some('f'), NOGLOB),
    ("nounset", Some('u'), NOUNSET),
    ("pipefail", None, PIPEFAIL),
    ("posix", None, Switch(23)),
    ("verbose", Some('v'), VERBOSE),
    ("xtrace", Some('x'), XTRACE),
];

pub const SHOPT: [(&str, Switch); 8] = [
    ("dotglob", DOTGLOB),
    ("expand_aliases", EXPAND_ALIASES),
    // Extended patterns are always understood.
    ("extglob", Switch(24)),
    ("failglob", FAILGLOB),
    ("globstar", GLOBSTAR),
    ("inherit_errexit", INHERIT_ERREXIT),
    ("nocasematch", NOCASEMATCH),
    ("nullglob", NULLGLOB),
];

/// What [`Options::parse`] found beside switches.
#[derive(Default)]
pub struct Parsed<'a> {
    pub operands: &'a [String],
    /// Whether `--` came before the operands.
    pub separated: bool,
    /// Those of the caller's own letters that were given.
    pub letters: String,
    /// `-o` or `+o` had no name: true for the first.
    pub listing: Option<bool>,
}

impl Options {
    pub fn has(self, switch: Switch) -> bool {
        self.0 & 1 << switch.0 != 0
    }

    pub fn set(&mut self, switch: Switch, on: bool) {
        self.0 = self.0 & !(1 << switch.0) | u32::from(on) << switch.0;
    }

    /// `$-`
    pub fn letters(self) -> String {
        let letters = SET.iter().filter(|(.., switch)| self.has(*switch)).filter_map(|(_, letter, _)| *letter);
        letters.chain(self.has(INTERACTIVE).then_some('i')).collect()
    }

    /// Applies the switches that lead `args`, for `set` and for the shell's command line.
    pub fn parse<'a>(&mut self, args: &'a [String], own_letters: &str) -> Result<Parsed<'a>, String> {
        let mut parsed = Parsed::default();
        let mut args = args.iter();
        while args.as_slice().first().is_some_and(|argument| argument.starts_with(['-', '+'])) {
            let argument = args.next().map_or("", String::as_str);
            if argument == "--" || argument == "-" {
                parsed.separated = argument == "--";
                break;
            }
            let on = argument.starts_with('-');
            for letter in argument.chars().skip(1) {
                if own_letters.contains(letter) {
                    parsed.letters.push(letter);
                } else if letter != 'o' {
                    let found = SET.iter().find(|(_, known, _)| *known == Some(letter));
                    let shown = if letter == '-' { argument.to_owned() } else { format!("-{letter}") };
                    self.set(found.ok_or(format!("Illegal option {shown}"))?.2, on);
                } else if let Some(name) = args.next() {
                    let found = SET.iter().find(|(known, ..)| known == name);
                    self.set(found.ok_or(format!("Illegal option -o {name}"))?.2, on);
                } else {
                    parsed.listing = Some(on);
                }
            }
        }
        Ok(Parsed { operands: args.as_slice(), ..parsed })
    }
}
