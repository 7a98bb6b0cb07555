//! `dd`, for taking a part of a file or device.

use super::arguments::size;
use super::tool::Explain;
use super::{Failure, Outcome, Tool};

pub async fn dd(tool: &mut Tool<'_>) -> Outcome {
    let (mut source, mut target, mut quiet) = ("-", None, false);
    let (mut block, mut count, mut skip) = (512, u64::MAX, 0);
    for operand in tool.args {
        let number = |text| size(text).ok_or(format!("invalid number: '{text}'"));
        match operand.split_once('=') {
            Some(("if", name)) => source = name,
            Some(("of", name)) => target = Some(name),
            Some(("bs", text)) => block = number(text)?.max(1),
            Some(("count", text)) => count = number(text)?,
            Some(("skip", text)) => skip = number(text)?,
            Some(("status", level)) => quiet = level == "none",
            // Blocks are always filled.
            Some(("iflag", "fullblock")) => {}
            _ => return Err(Failure::Usage(format!("unrecognized operand '{operand}'"))),
        }
    }
    let mut input = tool.try_input(source).about(format_args!("failed to open '{source}'"))?;
    let output = target.map_or_else(|| tool.file(1), |name| tool.create(name, false));
    let output = output.about(format_args!("failed to open '{}'", target.unwrap_or("standard output")))?;
    let (start, mut at) = (skip.saturating_mul(block), 0);
    let end = start.saturating_add(count.saturating_mul(block));
    while at < end
        && let Some(chunk) = input.up_to(tool, if at < start { start } else { end } - at).await?
    {
        output.write(if at < start { &[] } else { &chunk }).await.map_err(Failure::Write)?;
        at += chunk.len() as u64;
    }
    if !quiet {
        let copied = at.saturating_sub(start);
        let records = format!("{}+{} records", copied / block, u8::from(copied % block > 0));
        tool.eprint(&format!("{records} in\n{records} out\n{copied} bytes copied\n"));
    }
    Ok(())
}
