//! The commands other than `install`.

use serde_json::json;

use super::Setup;
use crate::support::outcome;

const ECHO: [(&str, &str); 1] = [("cli", "#!/bin/sh\necho \"made $*\"")];

#[test]
fn scripts_run_in_each_workspace_and_pass_on_their_status() {
    let npm = Setup::new(json!({ "workspaces": ["b", "a"], "scripts": { "pretest": "echo pre", "test": "exit 4" } }));
    npm.project.write(
        "a/package.json",
        json!({ "name": "a", "scripts": { "where": "echo $npm_package_name $PWD" } }).to_string(),
    );
    npm.project.write("b/package.json", "{}");
    assert_eq!(npm.run("npm test"), (4, "\n> pretest\n> echo pre\n\npre\n\n> test\n> exit 4\n\n".into(), "".into()));
    assert_eq!(npm.succeeds("npm run -s where --workspaces --if-present"), "a /app/a");
    let (status, _, said) = npm.run("npm run where");
    assert!(status == 1 && said.starts_with("npm error Missing script: \"where\""), "{said}");
}

#[test]
fn npx_and_create_fetch_what_the_project_lacks() {
    let npm = Setup::new(json!({}));
    npm.registry.publish("create-app@1.0.0", json!({ "bin": { "other-name": "cli" } }), &ECHO);
    assert_eq!(npm.succeeds("npm create app@1 here -- --flag"), "made here --flag");
    assert_eq!(npm.succeeds("npx -y -p create-app other-name -y"), "made -y");
    assert!(npm.run("npx --no create-app").2.contains("npx canceled"));
    npm.fails("npx nothing", "E404");
    assert!(!npm.path("node_modules").exists());
}

#[test]
fn a_global_package_is_on_the_path() {
    let npm = Setup::new(json!({}));
    npm.registry.publish("tool@1.0.0", json!({ "bin": "cli", "dependencies": { "a": "1" } }), &ECHO);
    npm.registry.publish("a@1.0.0", json!({}), &[]);
    let line = "npm i -gs tool && tool it && ls $(npm root -g) && npm rm -gs tool && ls /usr/local/bin";
    assert_eq!(outcome(&mut npm.command(&["sh", "-c", line])).1, "made it\ntool\nnode\nnpm\nnpx\n");
}

#[test]
fn a_packed_folder_installs() {
    let npm = Setup::new(json!({}));
    let manifest = json!({ "name": "@s/lib", "version": "1.0.0", "main": "main.js", "files": ["dist", "!*.map"] });
    npm.project.write("lib/package.json", manifest.to_string());
    for name in ["main.js", "README.md", "notes.txt", "dist/a.js", "dist/a.js.map", "dist/b.js", "dist/.npmrc"] {
        npm.project.write(&format!("lib/{name}"), "");
    }
    npm.project.write("lib/dist/.npmignore", "b.js");
    assert_eq!(npm.succeeds("npm pack ./lib"), "s-lib-1.0.0.tgz");
    npm.succeeds("npm install s-lib-1.0.0.tgz");
    assert_eq!(npm.json("package.json")["dependencies"]["@s/lib"], "file:s-lib-1.0.0.tgz");
    let listing = outcome(&mut npm.command(&["sh", "-c", "cd node_modules/@s/lib; echo * dist/*; ls -A dist"])).1;
    assert_eq!(listing, "README.md dist main.js package.json dist/a.js\na.js\n");

    npm.project.write("lib/main.js", "changed");
    npm.succeeds("npm pack ./lib");
    npm.fails("npm ci", "EINTEGRITY");
    npm.succeeds("npm install s-lib-1.0.0.tgz");
    assert_eq!(npm.project.read("node_modules/@s/lib/main.js").unwrap(), "changed");
}

#[test]
fn init_view_and_ls_report_what_is_there() {
    let npm = Setup::new(json!({}));
    npm.registry.publish("a@1.0.0", json!({ "dependencies": { "b": "1" } }), &[]);
    npm.registry.publish("b@1.0.0", json!({}), &[]);
    npm.registry.publish("b@2.0.0", json!({}), &[]);
    npm.remove("package.json");
    npm.succeeds("npm init -y");
    npm.succeeds("npm pkg set scripts.go=true");
    assert_eq!(npm.succeeds("npm pkg get scripts.go"), "\"true\"");
    assert_eq!(npm.succeeds("npm view b versions"), "[ '1.0.0', '2.0.0' ]");
    assert_eq!(npm.succeeds("npm view a dependencies.b"), "1");
    npm.succeeds("npm install a b@1");
    assert_eq!(npm.succeeds("npm ls --all"), "app@1.0.0 /app\n├─┬ a@1.0.0\n│ └── b@1.0.0 deduped\n└── b@1.0.0");
    assert!(npm.run("npm outdated").1.contains("b          1.0.0   1.0.0   2.0.0  node_modules/b  app\n"));
    npm.remove("node_modules/b");
    assert!(npm.fails("npm ls", "ELSPROBLEMS").contains("missing: b@^1.0.0, required by app@1.0.0"));
}
