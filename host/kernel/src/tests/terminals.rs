use super::*;
use crate::terminal::{TerminalMode, WindowSize};

const SIZE: WindowSize = WindowSize { columns: 80, rows: 24 };

/// A process with a terminal's controlling end, then its other end.
fn session(world: &World) -> (Arc<Process>, Fd, Fd) {
    let process = world.start("node");
    let (keyboard, program) = process.open_terminal(SIZE).unwrap();
    (process, keyboard, program)
}

#[test]
fn lines_are_edited_and_echoed() {
    let world = World::new();
    let (process, keyboard, program) = session(&world);
    send(&process, keyboard, "aé\x7f").unwrap();
    assert_eq!(receive(&process, program), Err(Errno::EAGAIN));
    assert_eq!(receive(&process, keyboard).unwrap(), "aé\x08 \x08");
    send(&process, keyboard, "b wrong \x17c\rgone\x15two\npart\x04\x04").unwrap();
    let reads = [(); 4].map(|()| receive(&process, program).unwrap());
    assert_eq!(reads, ["ab c\n", "two\n", "part", ""]);
    assert_eq!(receive(&process, program), Err(Errno::EAGAIN));
}

#[test]
fn raw_mode_passes_keys_through_and_keeps_what_was_typed_ahead() {
    let world = World::new();
    let (process, keyboard, program) = session(&world);
    send(&process, keyboard, "ahead").unwrap();
    process.with_terminal(program, |terminal| terminal.set_mode(TerminalMode::TRANSLATE_OUTPUT)).unwrap();
    send(&process, keyboard, "\x03\r\x7f").unwrap();
    assert_eq!(receive(&process, program).unwrap(), "ahead\x03\r\x7f");
    send(&process, program, "\n").unwrap();
    assert_eq!(receive(&process, keyboard).unwrap(), "ahead\r\n");
}

#[test]
fn keys_resizes_and_hang_ups_signal_the_foreground_group() {
    let world = World::new();
    let (process, keyboard, program) = session(&world);
    let on_terminal =
        || Command { descriptors: vec![process.get(program).ok()], grouping: Grouping::Lead, ..command("sh") };
    let [(shell, _), (job, _)] = [(); 2].map(|()| world.child(&process, on_terminal()));
    shell.set_disposition(28, Disposition::Catch).unwrap();
    process.with_terminal(keyboard, |terminal| terminal.set_window_size(WindowSize { rows: 9, ..SIZE })).unwrap();
    assert_eq!(shell.take_signals(), [Signal::WINCH]);

    let give_to = |group: &Process| shell.get(0).unwrap().terminal().unwrap().set_foreground(group.pid());
    give_to(&job);
    send(&process, keyboard, "\x03").unwrap();
    assert_eq!((status(&job), status(&shell)), (Some(ExitStatus::Signalled(Signal::INT)), None));
    give_to(&shell);
    process.close(keyboard).unwrap();
    assert_eq!(status(&shell), Some(ExitStatus::Signalled(Signal::HUP)));
    assert_eq!((receive(&process, program), send(&process, program, "x")), (Ok("".into()), Err(Errno::EIO)));
}

#[test]
fn both_directions_are_bounded_but_ctrl_c_gets_through() {
    let world = World::new();
    let (process, keyboard, program) = session(&world);
    for fd in [keyboard, program] {
        assert!(send(&process, fd, "x\n".repeat(100_000)).unwrap() < 100_000);
        assert_eq!((send(&process, fd, "x"), process.poll(&[writable(fd)])), (Err(Errno::EAGAIN), vec![]));
    }
    assert_eq!(send(&process, keyboard, "\x03"), Ok(1));
}
