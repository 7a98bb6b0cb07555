//! One quick pass over a source's words, where parsing it would cost twenty times as much.

mod exports;
#[cfg(test)]
mod tests;
mod words;

pub use exports::{Exports, find_exports};
use words::Words;

/// How an ES module leans on the names that only CommonJS has.
#[derive(Default, PartialEq, Debug)]
pub struct Mixture {
    /// Those that it uses without ever asking whether they exist.
    pub names: Vec<&'static str>,
    pub has_export_statement: bool,
}

pub fn find_mixture(source: &str) -> Mixture {
    const USES: [(&str, &[&str]); 5] = [
        ("require", &["(", "."]),
        ("module", &[".exports", "["]),
        ("exports", &[".", "["]),
        ("__filename", &[""]),
        ("__dirname", &[""]),
    ];
    let (mut used, mut spoken_for) = ([false; 5], [false; 5]);
    let mut has_export_statement = false;
    for word in Words::new(source).filter(|word| !word.is_member) {
        has_export_statement |= word.text == "export" && word.depth == 0;
        let Some(index) = USES.iter().position(|(name, _)| *name == word.text) else { continue };
        let is_declared = matches!(word.previous, "const" | "let" | "var" | "function" | "import" | "as");
        spoken_for[index] |= word.previous == "typeof" || (is_declared && word.depth == 0);
        used[index] |= USES[index].1.iter().any(|next| word.after.eat(next).is_some());
    }
    let names = (0..USES.len()).filter(|&index| used[index] && !spoken_for[index]).map(|index| USES[index].0);
    Mixture { names: names.collect(), has_export_statement }
}
