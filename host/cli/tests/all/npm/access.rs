//! Which servers `npm` may reach, and who gets the user's credentials.

use serde_json::json;

use super::Setup;
use super::registry::{Fault, Registry};
use crate::support::outcome;

const TOKEN: &str = "s3cret-token";

fn private() -> Setup {
    let npm = Setup::new(
        json!({ "dependencies": { "a": "1" }, "scripts": { "setup": "npm install", "show": "env; npm config ls" } }),
    );
    npm.registry.publish("a@1.0.0", json!({}), &[]);
    npm.registry.state().token = Some(TOKEN);
    npm.configure(&format!("//{}/:_authToken={TOKEN}", npm.registry.address));
    npm
}

#[test]
fn credentials_serve_the_user_and_not_scripts() {
    let npm = private();
    assert_eq!(outcome(&mut npm.command(&["sh", "-c", "npm install && npm ci"])).0, 0);
    npm.remove("node_modules");
    assert!(npm.fails("npm run setup", "E401").contains("--npm-auth"));
    npm.succeeds("--npm-auth npm run setup");
    assert_eq!(npm.version("a"), "1.0.0");
    let shown = npm.succeeds("npm run show") + &npm.project.read("package-lock.json").unwrap();
    assert!(shown.contains(&npm.registry.address) && !shown.contains(TOKEN));
}

#[test]
fn a_credential_goes_only_to_its_own_packages() {
    let (npm, elsewhere) = (private(), Registry::start());
    elsewhere.publish("a@1.0.0", json!({}), &[]);
    npm.registry.fail("/a/-/a-1.0.0.tgz", [Fault::Redirect(elsewhere.url("/a/-/a-1.0.0.tgz"))]);
    npm.succeeds("npm install");
    assert_eq!(elsewhere.state().log, [("/a/-/a-1.0.0.tgz".into(), 200, None)]);
    let tokens = npm.registry.url("/-/npm/v1/tokens");
    npm.fails(&format!("npm install {tokens}"), "EACCES");
    npm.fails(&format!("--allow-net {} npm install {tokens}", npm.registry.address), "E401");
    assert_eq!(npm.registry.state().log.last().unwrap().2, None);
}

#[test]
fn any_other_server_needs_permission() {
    let (npm, other, third) = (private(), Registry::start(), Registry::start());
    other.publish("@s/b@1.0.0", json!({}), &[]);
    other.publish("c@1.0.0", json!({}), &[]);
    npm.project.write(".npmrc", format!("@s:registry={}", other.url("")));
    let allow = format!("--allow-net {}", other.address);
    for words in ["@s/b".into(), format!("c --registry {}", other.url("")), other.url("/c/-/c-1.0.0.tgz")] {
        assert!(npm.fails(&format!("npm install {words}"), "EACCES").contains(&allow));
    }
    assert!(other.requests().is_empty());

    other.fail("/@s/b", [Fault::Redirect(third.url("/@s/b"))]);
    npm.fails(&format!("{allow} npm install @s/b"), "EACCES");
    assert!(third.requests().is_empty());
    npm.succeeds(&format!("{allow} npm install @s/b {}", other.url("/c/-/c-1.0.0.tgz")));
    assert_eq!(npm.json("package.json")["dependencies"]["c"], other.url("/c/-/c-1.0.0.tgz"));
    assert!(other.state().log.iter().all(|(_, _, credential)| credential.is_none()));
    // Being in the cache is no permission.
    npm.fails("npm ci", "EACCES");
}

#[test]
fn the_registry_can_be_closed() {
    let npm = private();
    assert!(npm.fails("--no-registry npm install", "EACCES").contains("--no-registry"));
    assert!(npm.registry.requests().is_empty());
}
