use proptest::prelude::*;

use super::*;

/// The program and arguments that `file ARG` comes to.
fn resolve(world: &World, file: &str, path: &str) -> Result<String, Errno> {
    let env = vec![("PATH".into(), path.into())];
    let process = world.kernel.spawn(None, Command { args: vec![file.into(), "ARG".into()], env, ..command(file) })?;
    process.signal(Signal::KILL);
    let Launch { program, args, .. } = world.launches.0.lock().pop().unwrap();
    Ok(format!("{program}: {}", args.join("|")))
}

#[test]
fn scripts_reach_their_interpreters() {
    let world = World::new();
    world.write("/tmp/wrapper", 0o755, b"#!/bin/sh -e\n");
    let cases: [(&[u8], Result<&str, Errno>); _] = [
        (b"#!/bin/sh\necho", Ok("sh: /bin/sh|/tmp/s|ARG")),
        (b"#! /bin/sh  -e -u \n", Ok("sh: /bin/sh|-e -u|/tmp/s|ARG")),
        (b"echo no first line", Ok("sh: /bin/sh|/tmp/s|ARG")),
        (b"", Ok("sh: /bin/sh|/tmp/s|ARG")),
        (b"#!/usr/bin/env node\n", Ok("node: node|/tmp/s|ARG")),
        (b"\xEF\xBB\xBF#!/usr/bin/env node\r\n", Ok("node: node|/tmp/s|ARG")),
        (b"#!/usr/bin/env -S A=1 node --no-warnings\n", Ok("node: node|--no-warnings|/tmp/s|ARG")),
        (b"#!/usr/bin/env -S node -e 'a b'\n", Ok("env: /usr/bin/env|-S node -e 'a b'|/tmp/s|ARG")),
        (b"#!/usr/bin/env python3\n", Ok("env: /usr/bin/env|python3|/tmp/s|ARG")),
        (b"#!/tmp/wrapper\n", Ok("sh: /bin/sh|-e|/tmp/wrapper|/tmp/s|ARG")),
        (b"#!/usr/bin/perl\n", Err(Errno::ENOENT)),
        (b"#!/tmp/s\n", Err(Errno::ELOOP)),
        (b"\x7fELF\x02\x01\x01\0", Err(Errno::ENOEXEC)),
    ];
    for (contents, expected) in cases {
        world.write("/tmp/s", 0o755, contents);
        assert_eq!(resolve(&world, "/tmp/s", image::PATH), expected.map(String::from), "{}", contents.escape_ascii());
    }
}

#[test]
fn lookup_passes_over_what_cannot_be_run() {
    let world = World::new();
    world.write("/tmp/cat", 0o644, b"text");
    assert_eq!(resolve(&world, "cat", "/missing:/tmp:/bin").unwrap(), "cat: cat|ARG");
    assert_eq!(resolve(&world, "cat", "/tmp:/missing"), Err(Errno::EACCES));
    assert_eq!(resolve(&world, "dog", "/tmp:/bin"), Err(Errno::ENOENT));
    assert_eq!(resolve(&world, "", "/bin"), Err(Errno::ENOENT));
    assert_eq!(resolve(&world, "/tmp", "/bin"), Err(Errno::EACCES));
}

#[test]
fn copies_of_programs_and_links_to_them_run() {
    let world = World::new();
    world.kernel.vfs().copy_file(Caller::ROOT, "/bin/node", "/tmp/copy", false).unwrap();
    world.kernel.vfs().symlink(Caller::ROOT, "/usr/local/bin/node", "/tmp/link").unwrap();
    assert_eq!(resolve(&world, "copy", "/tmp").unwrap(), "node: copy|ARG");
    assert_eq!(resolve(&world, "link", "/tmp").unwrap(), "node: link|ARG");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_script_that_starts_gets_its_path_and_arguments(line in r"(/usr/bin/env|/bin/sh)?( |-S|=|node|é|\r|\t|\x00|a){0,8}") {
        let world = World::new();
        world.write("/tmp/s", 0o755, format!("#!{line}\n").as_bytes());
        match resolve(&world, "/tmp/s", image::PATH) {
            Ok(launch) => prop_assert!(launch.ends_with("|/tmp/s|ARG"), "{}", launch),
            Err(errno) => prop_assert!(matches!(errno, Errno::ENOENT | Errno::ENOEXEC), "{}", errno),
        }
    }
}
