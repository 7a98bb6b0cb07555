//! The names that a CommonJS module exports, in the forms that Node recognises without running it.

use std::collections::HashMap;

use super::words::{Cursor, Words};

/// Each item is as the source has it: an identifier, or a string literal with its quotes.
#[derive(Default, PartialEq, Debug)]
pub struct Exports<'a> {
    pub names: Vec<&'a str>,
    /// Modules whose names are all exported again.
    pub forwarded: Vec<&'a str>,
}

#[derive(Default)]
struct Finder<'a> {
    found: Exports<'a>,
    /// Names with a getter that could do anything, and so must not be read on import.
    computed: Vec<&'a str>,
    /// Top-level variables that hold a required module.
    required: HashMap<&'a str, &'a str>,
}

pub fn find_exports(source: &str) -> Exports<'_> {
    let mut finder = Finder::default();
    for word in Words::new(source) {
        let is_top = word.depth == 0;
        match word.text {
            "__export" | "__exportStar" if is_top => finder.forward(word.after.eat("(")),
            _ if word.is_member => None,
            "exports" => finder.assignment(word.after),
            "module" => finder.module_exports(word.after),
            "Object" if is_top => finder.definition(word.after).or_else(|| finder.copied_keys(word.after)),
            "Object" => finder.definition(word.after),
            "var" | "let" | "const" if is_top => finder.variable(word.after),
            _ => None,
        };
    }
    let Finder { mut found, computed, .. } = finder;
    let unquoted = |name: &'_ str| name.trim_matches(['"', '\'']).to_owned();
    let computed: std::collections::HashSet<String> = computed.into_iter().map(unquoted).collect();
    found.names.retain(|name| computed.is_empty() || !computed.contains(&unquoted(name)));
    found
}

/// `.name` or `["name"]`.
fn member(cursor: Cursor<'_>) -> Option<(&str, Cursor<'_>)> {
    if let Some(cursor) = cursor.eat(".") {
        return cursor.word();
    }
    let (name, cursor) = cursor.eat("[")?.string()?;
    Some((name, cursor.eat("]")?))
}

/// `require("specifier")`.
fn require_call(cursor: Cursor<'_>) -> Option<(&str, Cursor<'_>)> {
    let (specifier, cursor) = cursor.eat("require (")?.string()?;
    Some((specifier, cursor.eat(")")?))
}

/// What follows `get` in a descriptor, if all it does is return a variable or its member.
fn plain_getter(cursor: Cursor<'_>) -> Option<()> {
    let cursor = cursor.eat(": function").map_or(cursor, |cursor| cursor.word().map_or(cursor, |(_, after)| after));
    let (_, cursor) = cursor.eat("( ) { return")?.word()?;
    let cursor = member(cursor).map_or(cursor, |(_, after)| after);
    cursor.skip(";").eat("}")?.skip(",").eat("} )").map(drop)
}

impl<'a> Finder<'a> {
    fn forward(&mut self, cursor: Option<Cursor<'a>>) -> Option<()> {
        self.found.forwarded.push(require_call(cursor?)?.0);
        Some(())
    }

    fn assignment(&mut self, cursor: Cursor<'a>) -> Option<()> {
        let (name, cursor) = member(cursor)?;
        cursor.eat("=")?;
        self.found.names.push(name);
        Some(())
    }

    fn module_exports(&mut self, cursor: Cursor<'a>) -> Option<()> {
        let cursor = cursor.eat(". exports")?;
        let Some(value) = cursor.eat("=") else { return self.assignment(cursor) };
        if value.eat("=").is_some() {
            return None;
        }
        self.found.forwarded.clear();
        let Some(mut cursor) = value.eat("{") else { return self.forward(Some(value)) };
        // An object literal is read up to its first value that is more than a word.
        loop {
            if let Some(spread) = cursor.eat("...") {
                self.forward(Some(spread));
                cursor = require_call(spread).or_else(|| spread.word())?.1;
            } else {
                let (name, after) = cursor.word().or_else(|| cursor.string())?;
                cursor = after.eat(":").map_or(Some(after), |value| Some(value.word()?.1))?;
                self.found.names.push(name);
            }
            cursor = cursor.eat(",")?;
        }
    }

    /// `Object.defineProperty(exports, "name", { ... })`.
    fn definition(&mut self, cursor: Cursor<'a>) -> Option<()> {
        let (name, cursor) = cursor.eat(". defineProperty (")?.skip("module .").eat("exports ,")?.string()?;
        let field = cursor.eat(", {").map(|descriptor| descriptor.skip("enumerable : true ,"));
        let is_plain = field
            .is_some_and(|field| field.eat("value :").is_some() || field.eat("get").and_then(plain_getter).is_some());
        if is_plain { &mut self.found.names } else { &mut self.computed }.push(name);
        Some(())
    }

    fn variable(&mut self, cursor: Cursor<'a>) -> Option<()> {
        let (name, cursor) = cursor.word()?;
        let (specifier, _) = require_call(cursor.eat("=")?.skip("_interopRequireWildcard ("))?;
        self.required.insert(name, specifier);
        Some(())
    }

    /// What Babel and Rollup make of `export *`: `Object.keys(x).forEach(function (key) { if (key === "default"`.
    fn copied_keys(&mut self, cursor: Cursor<'a>) -> Option<()> {
        let (variable, cursor) = cursor.eat(". keys (")?.word()?;
        let (key, cursor) = cursor.eat(") . forEach ( function (")?.word()?;
        let test = cursor.eat(") { if (")?.eat(key)?;
        let (excluded, _) = test.eat("===").or_else(|| test.eat("!=="))?.string()?;
        let specifier = self.required.get(variable).filter(|_| excluded.trim_matches(['"', '\'']) == "default")?;
        self.found.forwarded.push(specifier);
        Some(())
    }
}
