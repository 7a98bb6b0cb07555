use proptest::prelude::*;

use super::*;

#[test]
fn a_parent_learns_how_its_child_ended() {
    let world = World::new();
    let parent = world.start("sh");
    let (child, exit) = world.child(&parent, command("cat"));
    assert_eq!(child.identity(), Identity { pid: child.pid(), parent: parent.pid(), group: parent.pid() });
    assert_eq!((parent.wait(exit), parent.poll(&[readable(exit)])), (Err(Errno::EAGAIN), vec![]));
    child.end(ExitStatus::Exited(3).into());
    child.signal(Signal::KILL);
    assert_eq!((parent.wait(exit), parent.poll(&[readable(exit)])), (Ok(ExitStatus::Exited(3)), vec![readable(exit)]));
    assert_eq!(parent.kill(child.pid() as i32, 0), Err(Errno::ESRCH));
    assert_eq!(parent.wait(parent.pipe().unwrap().0), Err(Errno::ECHILD));
}

#[test]
fn dispositions_decide_what_a_signal_does() {
    let world = World::new();
    let process = world.start("node");
    let (own, signals) = (process.pid() as i32, process.open_signals().unwrap());
    assert_eq!(process.set_disposition(9, Disposition::Ignore), Err(Errno::EINVAL));
    assert_eq!(process.kill(own, 65), Err(Errno::EINVAL));
    process.set_disposition(2, Disposition::Catch).unwrap();
    process.set_disposition(1, Disposition::Ignore).unwrap();
    for harmless in [1, 2, 17, 20, 28, 2, 19] {
        process.kill(own, harmless).unwrap();
    }
    assert!(process.is_stopped());
    process.signal(Signal::CONT);
    assert_eq!((process.is_stopped(), process.poll(&[readable(signals)])), (false, vec![readable(signals)]));
    assert_eq!((process.take_signals(), status(&process)), (vec![Signal::INT; 2], None));
    process.kill(own, 15).unwrap();
    assert_eq!(status(&process), Some(ExitStatus::Signalled(Signal::TERM)));
}

#[test]
fn a_guest_signals_what_it_names_and_the_embedder_the_tree() {
    let world = World::new();
    let (shell, neighbour) = (world.start("sh"), world.start("sh"));
    let (job, _) = world.child(&shell, Command { grouping: Grouping::Lead, ..command("node") });
    let (member, _) = world.child(&job, command("node"));
    let (detached, _) = world.child(&job, Command { grouping: Grouping::Lead, ..command("node") });
    shell.kill(-(job.pid() as i32), 15).unwrap();
    assert_eq!([&shell, &job, &member, &detached].map(|process| process.has_ended()), [false, true, true, false]);
    assert_eq!(detached.identity().parent, 0);
    world.kernel.signal_tree(&shell, Signal::KILL);
    assert_eq!([&shell, &detached, &neighbour].map(|process| process.has_ended()), [true, true, false]);
    assert_eq!(shell.spawn(command("cat")), Err(Errno::ECANCELED));
}

#[test]
fn attached_children_end_with_their_parent_and_outside_its_group() {
    let world = World::new();
    let main = world.start("node");
    let attached = || Command { grouping: Grouping::Attached, ..command("node") };
    let (worker, _) = world.child(&main, attached());
    let (nested, _) = world.child(&worker, attached());
    let (child, _) = world.child(&worker, command("cat"));
    main.set_disposition(2, Disposition::Catch).unwrap();
    main.kill(0, 2).unwrap();
    assert!(!worker.has_ended());
    main.end(ExitStatus::Exited(0).into());
    let killed = Some(ExitStatus::Signalled(Signal::KILL));
    assert_eq!([&worker, &nested, &child].map(|process| status(process)), [killed, killed, None]);
    assert_eq!(world.in_use()[1], 1);
}

#[test]
fn exec_keeps_the_identity_and_needs_no_second_place() {
    let world = World::with(1 << 20, 2, 100);
    let parent = world.start("node");
    let (old, exit) = world.child(&parent, command("sh"));
    assert_eq!(parent.spawn(command("cat")), Err(Errno::EAGAIN));
    old.set_disposition(1, Disposition::Ignore).unwrap();
    old.set_disposition(15, Disposition::Catch).unwrap();
    assert_eq!((old.exec(command("missing")), old.has_ended()), (Err(Errno::ENOENT), false));
    old.exec(command("cat")).unwrap();
    let new = world.kernel.process(old.pid()).unwrap();
    old.end(ExitStatus::Exited(1).into());
    assert_eq!((new.program(), new.identity(), world.in_use()[1]), ("cat", old.identity(), 2));
    new.signal(Signal::HUP);
    assert_eq!(parent.wait(exit), Err(Errno::EAGAIN));
    new.signal(Signal::TERM);
    assert_eq!(parent.wait(exit), Ok(ExitStatus::Signalled(Signal::TERM)));
}

#[test]
fn only_the_embedder_and_its_shell_speak_for_the_user() {
    let world = World::new();
    let (shell, node) = (world.start("sh"), world.start("node"));
    let (script, _) = world.child(&shell, command("sh"));
    let started_by = |parent: &Process| world.child(parent, command("npm")).0.started_by_user();
    assert_eq!([started_by(&shell), started_by(&script), started_by(&node)], [true, false, false]);
    // Becoming a shell does not make a program the user's shell.
    node.exec(command("sh")).unwrap();
    assert!(!started_by(&world.kernel.process(node.pid()).unwrap()));
}

#[test]
fn children_inherit_the_working_directory_and_umask() {
    let world = World::new();
    let parent = world.start("sh");
    parent.change_directory("/usr").unwrap();
    parent.umask(Some(0o077));
    let (child, _) = world.child(&parent, Command { cwd: Some("local".into()), ..command("cat") });
    assert_eq!((child.current_directory(), child.umask(None)), ("/usr/local".into(), 0o077));
    assert_eq!(parent.spawn(Command { cwd: Some("/etc/hosts".into()), ..command("cat") }), Err(Errno::ENOTDIR));
    assert_eq!(parent.spawn(Command { args: vec!["x".repeat(9 << 20)], ..command("cat") }), Err(Errno::E2BIG));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn whatever_processes_do_their_end_refunds_everything(
        calls in prop::collection::vec((0..14u8, 0..8usize, 0..10u32, 0..10u32), 0..300),
    ) {
        let world = World::with(2 << 20, 8, 60);
        let (before, root) = (world.in_use(), world.start("sh"));
        let port = |number: u32| net::inet("127.0.0.1", 1 + number as u16 % 2);
        for (call, who, a, b) in calls {
            let running = world.kernel.processes();
            let Some(process) = running.get(who % running.len().max(1)) else { break };
            let inheriting = || Command { descriptors: vec![process.get(a).ok(), process.get(b).ok()], ..command("cat") };
            let _ = match call {
                0 => process.spawn(Command { grouping: Grouping::Lead, ..inheriting() }).map(drop),
                1 => process.exec(inheriting()),
                2 => process.pipe().map(drop),
                3 => process.socket_pair().map(drop),
                4 => process.open_terminal(terminal::WindowSize { columns: 1, rows: 1 }).map(drop),
                5 => process.close(a),
                6 => send(process, a, [b as u8; 5000]).map(drop),
                7 => process.send_descriptor(a, b),
                8 => process.receive_descriptor(a).map(drop),
                9 => process.arm(readable(a)).map(|()| drop(process.take_events())),
                10 => process.listen(port(a), false).map(drop),
                11 => process.connect(port(a), None).map(drop),
                12 => process.accept(a).map(drop),
                _ => process.kill(a as i32 + 3, 15),
            };
        }
        world.kernel.shut_down("done");
        prop_assert!(root.has_ended());
        prop_assert_eq!(world.in_use(), before);
    }
}
