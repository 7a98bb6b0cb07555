use super::{Mixture, find_exports, find_mixture};

fn names(source: &str) -> Vec<&str> {
    find_exports(source).names
}

#[test]
fn finds_assignments_and_definitions() {
    assert_eq!(names("exports.a = module.exports.b = 1; exports['c-d'] = 2; other.exports.e = 3"), ["a", "b", "'c-d'"]);
    assert_eq!(names("0 && (module.exports = { a, b: c, 'd': e, f: g(), h })"), ["a", "b", "'d'", "f"]);
    let defined = r#"
        Object.defineProperty(exports, "a", { value: 1 });
        Object.defineProperty(exports, "b", { enumerable: true, get: function () { return m.b; } });
        exports.c = void 0;
        Object.defineProperty(exports, 'c', { get() { return compute(); } });
    "#;
    assert_eq!(names(defined), ["\"a\"", "\"b\""]);
}

#[test]
fn finds_forwarded_modules() {
    let forwarded = |source| find_exports(source).forwarded;
    assert_eq!(forwarded("module.exports = require('a'); module.exports = require('b')"), ["'b'"]);
    assert_eq!(forwarded("tslib.__exportStar(require('a'), exports); module.exports.x = { ...require('b') }"), ["'a'"]);
    let babel = "var _a = require('a'); Object.keys(_a).forEach(function (key) { if (key === 'default') return; })";
    assert_eq!(forwarded(babel), ["'a'"]);
}

#[test]
fn skips_what_is_not_code() {
    let source = r#"#!/bin/node exports.shebang = 1
        // exports.line = 1
        /* exports.block = 1 */ "exports.text = \" exports.more = 1";
        `exports.template = ${ (exports.a = { b: `}` }) } exports.tail = 1`;
        if (x) /exports.pattern = [/']/.test(y); half = x / 2; exports.b = y++ / 3; exports.c = 1
    "#;
    assert_eq!(names(source), ["a", "b", "c"]);
}

#[test]
fn finds_unguarded_commonjs_names() {
    let mixture = |names: &[&'static str], has_export_statement| Mixture { names: names.into(), has_export_statement };
    assert_eq!(
        find_mixture("import a from 'a'; module.exports = require('b')"),
        mixture(&["require", "module"], false)
    );
    assert_eq!(find_mixture("export const a = typeof require === 'function' && require('a')"), mixture(&[], true));
    assert_eq!(
        find_mixture("const require = make(); require('a'); x.exports.a; use(__dirname)"),
        mixture(&["__dirname"], false)
    );
}

#[test]
fn any_text_is_scanned_to_its_end() {
    const PIECES: [&str; 24] = [
        "exports", ".", "a", "=", "module", "{", "}", "(", ")", "[", "]", "/", "*", "`", "${", "'", "\"", "\\", "\n",
        "é", "\u{2028}", "...", "require", " ",
    ];
    let mut seed = 1_u32;
    for _ in 0..20_000 {
        let source: String = (0..12)
            .map(|_| {
                seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                PIECES[(seed >> 16) as usize % PIECES.len()]
            })
            .collect();
        assert!(names(&source).iter().all(|name| !name.is_empty() && source.contains(name)), "{source:?}");
        find_mixture(&source);
    }
}
