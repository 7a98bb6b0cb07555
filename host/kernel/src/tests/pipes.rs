use std::collections::VecDeque;

use proptest::prelude::*;

use super::*;

#[test]
fn descriptors_take_the_lowest_free_number() {
    let world = World::with(1 << 20, 1, 5);
    let process = world.start("cat");
    assert_eq!((process.pipe(), process.pipe()), (Ok((0, 1)), Ok((2, 3))));
    assert_eq!(process.pipe(), Err(Errno::EMFILE));
    process.close(1).unwrap();
    assert_eq!(process.close(1), Err(Errno::EBADF));
    assert_eq!((process.duplicate(3), process.duplicate(3)), (Ok(1), Ok(4)));
}

#[test]
fn a_pipe_ends_with_its_last_writer() {
    let world = World::new();
    let process = world.start("cat");
    let (reader, writer) = process.pipe().unwrap();
    let second = process.duplicate(writer).unwrap();
    assert_eq!((send(&process, reader, "x"), receive(&process, writer)), (Err(Errno::EBADF), Err(Errno::EBADF)));
    process.close(writer).unwrap();
    assert_eq!(receive(&process, reader), Err(Errno::EAGAIN));
    send(&process, second, "last").unwrap();
    process.close(second).unwrap();
    assert_eq!((receive(&process, reader).unwrap(), receive(&process, reader).unwrap()), ("last".into(), "".into()));
}

#[test]
fn writing_to_nobody_raises_sigpipe() {
    let world = World::new();
    let process = world.start("cat");
    let (reader, writer) = process.pipe().unwrap();
    process.close(reader).unwrap();
    process.set_disposition(13, Disposition::Ignore).unwrap();
    assert_eq!((send(&process, writer, "x"), status(&process)), (Err(Errno::EPIPE), None));
    process.set_disposition(13, Disposition::Default).unwrap();
    let _ = send(&process, writer, "x");
    assert_eq!(status(&process), Some(ExitStatus::Signalled(Signal::PIPE)));
}

#[test]
fn a_message_pair_takes_whole_writes_until_memory_is_spent() {
    let world = World::with(10 << 20, 1, 2);
    let process = world.start("node");
    let (near, far) = process.message_pair().unwrap();
    let writes = [(); 3].map(|()| send(&process, near, vec![b'x'; 4 << 20]));
    assert_eq!(writes, [Ok(4 << 20), Ok(4 << 20), Err(Errno::ENOMEM)]);
    assert_eq!(receive(&process, far).unwrap().len(), 8 << 20);
}

#[test]
fn an_armed_descriptor_gives_one_event() {
    let world = World::new();
    let process = world.start("cat");
    let wakes = Wakes::of(&process);
    let (near, far) = process.socket_pair().unwrap();
    process.arm(readable(near)).unwrap();
    process.arm(writable(near)).unwrap();
    assert_eq!(process.take_events(), [writable(near)]);
    assert_eq!((process.take_events(), wakes.take()), (vec![], 0));
    send(&process, far, "x").unwrap();
    assert_eq!((wakes.take(), process.take_events()), (1, vec![readable(near)]));
    send(&process, far, "y").unwrap();
    assert_eq!((wakes.take(), process.take_events()), (0, vec![]));
}

#[test]
fn closing_disarms_and_counts_as_ready_for_poll() {
    let world = World::new();
    let process = world.start("cat");
    let (reader, writer) = process.pipe().unwrap();
    process.arm(readable(reader)).unwrap();
    assert_eq!(process.poll(&[readable(reader), readable(9)]), [readable(9)]);
    process.close(reader).unwrap();
    assert_eq!(process.duplicate(writer), Ok(reader));
    assert_eq!(process.take_events(), []);
}

proptest! {
    #![proptest_config(seeded())]

    /// A size is written if positive, and read if not.
    #[test]
    fn a_pipe_is_a_bounded_queue_that_loses_no_wake_up(
        sizes in prop::collection::vec(prop_oneof![-5000..5000, -300_000..300_000], 0..40),
    ) {
        let world = World::new();
        let process = world.start("cat");
        let wakes = Wakes::of(&process);
        let (reader, writer) = process.pipe().unwrap();
        let [idle, ..] = world.in_use();
        let (mut model, mut counter) = (VecDeque::new(), (0..251u8).cycle());
        for size in sizes {
            let length = i32::unsigned_abs(size);
            let ready_before = process.poll(&[readable(reader), writable(writer)]);
            wakes.take();
            if size > 0 {
                let bytes: Vec<u8> = counter.by_ref().take(length as usize).collect();
                let written = process.write(writer, if size % 2 == 0 { bytes.clone().into() } else { bytes[..].into() });
                prop_assert!(written.is_ok() || !ready_before.contains(&writable(writer)));
                prop_assert!(length > 4096 || matches!(written, Err(Errno::EAGAIN)) || written == Ok(length));
                model.extend(&bytes[..written.unwrap_or(0) as usize]);
            } else if size < 0 {
                let expected: Vec<u8> = model.drain(..model.len().min(length as usize)).collect();
                let expected = if expected.is_empty() { Err(Errno::EAGAIN) } else { Ok(expected) };
                prop_assert_eq!(process.read(reader, length), expected);
            }
            let woken = wakes.take() > 0;
            let ready = process.poll(&[readable(reader), writable(writer)]);
            prop_assert!(woken || ready.iter().all(|event| ready_before.contains(event)));
            let held = world.in_use()[0] - idle;
            prop_assert!(model.len() as u64 <= held && held <= 256 << 10 && (held == 0) == model.is_empty());
        }
    }
}
