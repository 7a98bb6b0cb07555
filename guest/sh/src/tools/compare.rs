//! `cmp` and `comm`.

use std::cmp::Ordering;

use super::input::{chomp, lines};
use super::tool::Explain;
use super::{Failure, Outcome, Tool};

pub async fn cmp(tool: &mut Tool<'_>) -> Outcome {
    let mut arguments = tool.arguments("l|verbose s|quiet|silent")?;
    arguments.operands.extend((arguments.operands.len() == 1).then_some("-"));
    let (names, silent) = (arguments.pair()?, arguments.has("s"));
    let open = |name| {
        tool.try_input(name).about(name).map_err(|message| if silent { Failure::Status(2) } else { message.into() })
    };
    let mut inputs = [open(names[0])?, open(names[1])?];
    let mut held = [Vec::new(), Vec::new()];
    let (mut offset, mut line) = (0u64, 1);
    loop {
        for (input, held) in inputs.iter_mut().zip(&mut held).filter(|(_, held)| held.is_empty()) {
            *held = input.chunk(tool).await?.unwrap_or_default();
        }
        let length = held[0].len().min(held[1].len());
        if length == 0 {
            if held[0] != held[1] && !silent {
                let place = if offset == 0 { "which is empty".into() } else { format!("after byte {offset}") };
                tool.note(format!("EOF on {} {place}", names[usize::from(held[1].is_empty())]));
            }
            tool.status = tool.status.max(u8::from(held[0] != held[1]));
            return Ok(());
        }
        let (left, right) = (&held[0][..length], &held[1][..length]);
        let line_at = |at| line + memchr::memchr_iter(b'\n', &left[..at]).count();
        for at in (0..if left == right { 0 } else { length }).filter(|at| left[*at] != right[*at]) {
            let position = offset + at as u64 + 1;
            tool.status = 1;
            if !arguments.has("l") {
                let report = format!("{} {} differ: byte {position}, line {}\n", names[0], names[1], line_at(at));
                tool.print(if silent { "" } else { &report });
                return Ok(());
            }
            tool.println(&format!("{position} {:3o} {:3o}", left[at], right[at]));
        }
        (offset, line) = (offset + length as u64, line_at(length));
        held.iter_mut().for_each(|held| _ = held.drain(..length));
    }
}

pub async fn comm(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.arguments("1 2 3 nocheck-order output-delimiter: z|zero-terminated")?;
    let ([left, right], end) = (arguments.pair()?, arguments.terminator());
    let (left, right) = (tool.read_all(left).await?, tool.read_all(right).await?);
    let [mut left, mut right] =
        [&left, &right].map(|bytes| lines(bytes, end).map(move |line| chomp(line, end)).peekable());
    let shown = ["1", "2", "3"].map(|key| !arguments.has(key));
    loop {
        let ordering = match (left.peek(), right.peek()) {
            (Some(left), Some(right)) => left.cmp(right),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => return Ok(()),
        };
        let (column, line) = match ordering {
            Ordering::Less => (0, left.next()),
            Ordering::Greater => (1, right.next()),
            Ordering::Equal => (2, left.next().and(right.next())),
        };
        if shown[column] {
            let indent = shown[..column].iter().filter(|shown| **shown).count();
            tool.print(&arguments.value("output-delimiter").unwrap_or("\t").repeat(indent));
            tool.put_line(line.unwrap_or_default(), end);
        }
    }
}
