//! The small filters: `cat`, `tac`, `rev`, `nl`, `tee`, `uniq` and `wc`.

use syntax::text::decode;
use sys::vfs::{self, FileType, Target};

use super::input::{chomp, lines};
use super::tool::Explain;
use super::{Outcome, Tool};
use crate::os::File;

/// The identity and size of `file`, if it is a regular one.
fn regular(file: &File) -> Option<((u64, u64), u64)> {
    let found = vfs::stat(&Target::Descriptor(file.fd())).ok().filter(|found| found.file_type == FileType::File)?;
    Some(((found.device, found.inode), found.size))
}

fn put_visibly(byte: u8, out: &mut Vec<u8>) {
    out.extend_from_slice(if byte >= 0x80 { b"M-" } else { b"" });
    match byte & 0x7F {
        control @ (..0x20 | 0x7F) => out.extend([b'^', control ^ 0x40]),
        plain => out.push(plain),
    }
}

pub async fn cat(tool: &mut Tool<'_>) -> Outcome {
    let arguments =
        tool.arguments("A|show-all b|number-nonblank e E|show-ends n|number s|squeeze-blank t T|show-tabs u v")?;
    if arguments.options.is_empty() {
        let output = tool.file(1).ok().and_then(|file| regular(&file)).filter(|(_, size)| *size > 0);
        for name in arguments.inputs() {
            let Some(mut input) = tool.input(name) else { continue };
            if output.is_some() && regular(&input.file) == output {
                tool.warn(format!("{name}: input file is output file"));
                continue;
            }
            while let Some(chunk) = input.chunk(tool).await? {
                tool.write(&chunk).await?;
            }
        }
        return Ok(());
    }
    let any = |keys: &[&str]| arguments.last_of(keys).is_some();
    let (ends, tabs, controls) = (any(&["A", "e", "E"]), any(&["A", "t", "T"]), any(&["A", "e", "t", "v"]));
    let (mut number, mut after_blank, mut at_start) = (0, false, true);
    let mut show = |tool: &mut Tool, line: &[u8]| {
        let blank = line == b"\n" && at_start;
        if std::mem::replace(&mut after_blank, blank) && blank && arguments.has("s") {
            return;
        }
        if at_start && if arguments.has("b") { !blank } else { arguments.has("n") } {
            number += 1;
            tool.print(&format!("{number:6}\t"));
        }
        at_start = line.ends_with(b"\n");
        for &byte in line {
            match byte {
                b'\n' => tool.put(if ends { b"$\n" } else { b"\n" }),
                _ if (byte == b'\t' && tabs) || (byte != b'\t' && controls) => put_visibly(byte, &mut tool.out),
                _ => tool.out.push(byte),
            }
        }
    };
    tool.each_line(arguments.inputs(), b'\n', &mut show).await
}

pub async fn tac(tool: &mut Tool<'_>) -> Outcome {
    for name in tool.arguments("")?.inputs() {
        let bytes = tool.read_all(name).await?;
        lines(&bytes, b'\n').collect::<Vec<_>>().into_iter().rev().for_each(|line| tool.put(line));
    }
    Ok(())
}

pub async fn rev(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.arguments("")?;
    let mut reverse = |tool: &mut Tool, line: &[u8]| {
        let text = chomp(line, b'\n');
        tool.print(&decode(text).chars().rev().collect::<String>());
        tool.put(&line[text.len()..]);
    };
    tool.each_line(arguments.inputs(), b'\n', &mut reverse).await
}

pub async fn nl(tool: &mut Tool<'_>) -> Outcome {
    let spec = "b|body-numbering: i|line-increment: n|number-format: s|number-separator: v|starting-line-number: w|number-width:";
    let arguments = tool.arguments(spec)?;
    let (mut number, step) = (arguments.number::<i64>("v")?.unwrap_or(1), arguments.number::<i64>("i")?.unwrap_or(1));
    let (width, separator) =
        (usize::from(arguments.number::<u8>("w")?.unwrap_or(6)), arguments.value("s").unwrap_or("\t"));
    let style = arguments.value("b").unwrap_or("t");
    if !matches!(style, "a" | "t" | "n") {
        return Err(format!("invalid body numbering style: '{style}'").into());
    }
    let mut show = |tool: &mut Tool, line: &[u8]| {
        let counts = style == "a" || style == "t" && line != b"\n";
        tool.print(&match arguments.value("n") {
            _ if !counts => " ".repeat(width + separator.len()),
            Some("ln") => format!("{number:<width$}{separator}"),
            Some("rz") => format!("{number:0width$}{separator}"),
            _ => format!("{number:width$}{separator}"),
        });
        number = number.wrapping_add(if counts { step } else { 0 });
        tool.put_line(chomp(line, b'\n'), b'\n');
    };
    tool.each_line(arguments.inputs(), b'\n', &mut show).await
}

pub async fn tee(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.arguments("a|append i|ignore-interrupts")?;
    let mut outputs = Vec::new();
    for name in &arguments.operands {
        outputs.push((name, tool.check(tool.create(name, arguments.has("a")).about(name))));
    }
    let Some(mut input) = tool.input("-") else { return Ok(()) };
    while let Some(chunk) = input.chunk(tool).await? {
        tool.write(&chunk).await?;
        for (name, output) in &mut outputs {
            if let Some(file) = output.take() {
                *output = tool.check(file.write(&chunk).await.about(name)).map(|()| file);
            }
        }
    }
    Ok(())
}

pub async fn uniq(tool: &mut Tool<'_>) -> Outcome {
    let spec =
        "c|count d|repeated D f|skip-fields: i|ignore-case s|skip-chars: u|unique w|check-chars: z|zero-terminated";
    let arguments = tool.arguments(spec)?;
    arguments.at_most(2)?;
    let (fields, skipped) = (arguments.number("f")?.unwrap_or(0usize), arguments.number("s")?.unwrap_or(0usize));
    let (checked, end) = (arguments.number("w")?.unwrap_or(usize::MAX), arguments.terminator());
    let [counts, repeated, all, any_case, unique] = ["c", "d", "D", "i", "u"].map(|key| arguments.has(key));
    let key = |line: &[u8]| {
        let start = super::sort::skip_fields(line, fields, None).saturating_add(skipped).min(line.len());
        start..start.saturating_add(checked).min(line.len())
    };
    let report = |tool: &mut Tool, line: &[u8], count: u64| {
        if count == 1 && !repeated && !all || count > 1 && !unique {
            if counts {
                tool.print(&format!("{count:7} "));
            }
            tool.put_line(line, end);
        }
    };
    let output =
        arguments.operands.get(1).filter(|name| **name != "-").map(|name| tool.create(name, false).about(name));
    let outer = output.transpose()?.map(|file| tool.set_file(1, Some(file)));
    let (mut held, mut count) = (Vec::new(), 0);
    let mut compare = |tool: &mut Tool, line: &[u8]| {
        let line = chomp(line, end);
        let (old, new) = (&held[key(&held)], &line[key(line)]);
        let same = count > 0 && if any_case { old.eq_ignore_ascii_case(new) } else { old == new };
        if !same || all {
            report(tool, &held, count + u64::from(same));
            line.clone_into(&mut held);
        }
        count = if same { count + 1 } else { 1 };
    };
    let outcome = tool.each_line(&arguments.inputs()[..1], end, &mut compare).await;
    report(tool, &held, count);
    let outcome = outcome.and(tool.flush().await);
    outer.into_iter().for_each(|outer| _ = tool.set_file(1, outer));
    outcome
}

pub async fn wc(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.arguments("c|bytes l|lines L|max-line-length m|chars w|words")?;
    let keys = ["l", "w", "m", "c", "L"];
    let wanted = keys.map(|key| arguments.has(key) || arguments.options.is_empty() && "lwc".contains(key));
    let (mut rows, mut totals) = (Vec::new(), [0u64; 5]);
    let (mut known_size, mut least_width) = (0, 1);
    for name in arguments.inputs() {
        let Some(mut input) = tool.input(name) else { continue };
        match regular(&input.file) {
            Some((_, size)) => known_size += size,
            None => least_width = 7,
        }
        let (mut counts, mut in_word, mut column) = ([0u64; 5], false, 0);
        while let Some(chunk) = input.chunk(tool).await? {
            counts[0] += if wanted[0] { memchr::memchr_iter(b'\n', &chunk).count() as u64 } else { 0 };
            counts[2] += if wanted[2] { chunk.iter().filter(|byte| **byte & 0xC0 != 0x80).count() as u64 } else { 0 };
            counts[3] += chunk.len() as u64;
            for byte in chunk.iter().take_while(|_| wanted[1] || wanted[4]) {
                let is_word = !matches!(byte, b' ' | b'\t'..=b'\r');
                counts[1] += u64::from(!std::mem::replace(&mut in_word, is_word) && is_word);
                column = match byte {
                    b'\n' | b'\r' => 0,
                    b'\t' => column + 8 - column % 8,
                    _ => column + u64::from(byte.leading_ones() != 1),
                };
                counts[4] = counts[4].max(column);
            }
        }
        (0..5).for_each(|at| totals[at] = if at == 4 { totals[at].max(counts[at]) } else { totals[at] + counts[at] });
        rows.push((counts, if arguments.operands.is_empty() { String::new() } else { format!(" {name}") }));
    }
    let several = arguments.operands.len() > 1;
    rows.extend(several.then(|| (totals, " total".into())));
    let aligned = several || wanted.iter().filter(|wanted| **wanted).count() > 1;
    let width = if aligned { known_size.to_string().len().max(least_width) } else { 1 };
    for (counts, name) in rows {
        let cells: Vec<_> = (0..5).filter(|at| wanted[*at]).map(|at| format!("{:width$}", counts[at])).collect();
        tool.println(&(cells.join(" ") + &name));
    }
    Ok(())
}
