use std::cell::Cell;
use std::collections::BTreeMap;

use super::{Cache, Files, Kind, Resolver};
use crate::paths;

/// Files by path, with no symlinks.
struct Tree {
    files: BTreeMap<String, String>,
    calls: Cell<usize>,
}

impl Tree {
    fn new(files: &[(&str, &str)]) -> Self {
        Tree { files: files.iter().map(|&(path, text)| (path.into(), text.into())).collect(), calls: Cell::new(0) }
    }

    fn resolver<'a>(&'a self, cache: &'a Cache) -> Resolver<'a> {
        Resolver {
            files: self,
            cache,
            conditions: &[],
            keeps_symlinks: false,
            is_builtin: &|_| false,
            warn: &|_, _| {},
        }
    }
}

impl Files for Tree {
    fn kind(&self, path: &str) -> Option<Kind> {
        self.calls.set(self.calls.get() + 1);
        let may_be_file = !path.ends_with('/');
        let path = paths::resolve("/", path);
        let is_folder = self.files.keys().any(|file| file.starts_with(&format!("{path}/")));
        (may_be_file && self.files.contains_key(&path)).then_some(Kind::File).or(is_folder.then_some(Kind::Folder))
    }

    fn real_path(&self, path: &str) -> Option<String> {
        self.calls.set(self.calls.get() + 1);
        Some(paths::resolve("/", path))
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.calls.set(self.calls.get() + 1);
        self.files.get(path).map(|text| text.clone().into_bytes())
    }
}

#[test]
fn a_second_file_of_a_folder_costs_one_call() {
    let (tree, cache) = (Tree::new(&[("/app/a.js", ""), ("/app/b.js", "")]), Cache::default());
    let resolver = tree.resolver(&cache);
    assert_eq!(resolver.import("./a.js", "file:///app/main.js"), Ok("file:///app/a.js".into()));
    tree.calls.set(0);
    assert_eq!(resolver.require("./b.js", &["/app".into()], &[]), Ok(Some("/app/b.js".into())));
    assert_eq!(tree.calls.get(), 1);
}

#[test]
fn no_request_leaves_what_a_package_exports() {
    const PIECES: [&str; 14] =
        ["..", ".", "/", "\\", "%2e", "%2f", "\t", "open", "secret.js", "a.js", "*", "?", "#", "é"];
    let tree = Tree::new(&[
        ("/node_modules/p/package.json", r#"{ "exports": { "./*": "./open/*" } }"#),
        ("/node_modules/p/open/a.js", ""),
        ("/node_modules/secret.js", ""),
        ("/secret.js", ""),
    ]);
    let cache = Cache::default();
    let resolver = tree.resolver(&cache);
    let (mut seed, mut found) = (1_u32, 0);
    for round in 0..20_000 {
        let mut request = String::from("p/");
        for _ in 0..=round % 9 {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            request += PIECES[(seed >> 16) as usize % PIECES.len()];
        }
        if let Ok(Some(file)) = resolver.require(&request, &["/node_modules".into()], &[]) {
            assert_eq!(file, "/node_modules/p/open/a.js", "{request:?}");
            found += 1;
        }
    }
    assert!(found > 0);
}

#[test]
fn paths_and_urls() {
    assert_eq!(paths::resolve("/a/b", "../../../c//./d/"), "/c/d");
    assert_eq!(paths::ancestors("/a/b/c.js").collect::<Vec<_>>(), ["/a/b", "/a", ""]);
    let path = "/a b/%41?#é~.js";
    assert_eq!(paths::to_file_url(path), "file:///a%20b/%2541%3F%23%C3%A9%7E.js");
    assert_eq!(paths::decode(&paths::to_file_url(path)["file://".len()..]), path);
}
