//! Reviewing, applying and forking a sandbox's files.

use nodecell::{Access, DifferenceKind, Sandbox};

use crate::support::{Project, node_output};

#[tokio::test]
async fn a_fork_has_the_files_and_settings_and_its_changes_can_be_kept() {
    let project = Project::new();
    project.write("main.js", "old");
    let builder = Sandbox::builder().mount(project.0.path(), "/app", Access::ReadWrite);
    let sandbox = builder.env("WORD", "new").memory(1 << 30).build().unwrap();
    sandbox.write_file("/tmp/note", " note").unwrap();

    let fork = sandbox.fork().unwrap();
    drop(sandbox);
    node_output(&fork, "fs.writeFileSync('/app/main.js', process.env.WORD + fs.readFileSync('/tmp/note'))").await;
    assert_eq!(fork.usage().memory.limit, 1 << 30);
    let changes = fork.changes().unwrap();
    let listed: Vec<_> = changes.iter().map(|change| (change.path.as_str(), change.kind)).collect();
    assert_eq!(listed, [("/app/main.js", DifferenceKind::Modified)]);
    assert_eq!(project.read("main.js").as_deref(), Some("old"));

    assert_eq!(fork.apply().unwrap().written, changes);
    assert_eq!(project.read("main.js").as_deref(), Some("new note"));
}
