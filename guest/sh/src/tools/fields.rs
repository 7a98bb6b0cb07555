//! `cut` and `paste`.

use syntax::escapes::unescape;
use syntax::text::{decode, encode};

use super::input::chomp;
use super::tool::Explain;
use super::{Failure, Outcome, Tool};

fn ranges(list: &str) -> Outcome<Vec<(usize, usize)>> {
    let range = |item: &str| {
        let (low, high) = item.split_once('-').unwrap_or((item, item));
        let bound = |text: &str, open| if text.is_empty() && item.len() > 1 { Some(open) } else { text.parse().ok() };
        let range = bound(low, 1).zip(bound(high, usize::MAX)).filter(|(low, high)| 0 < *low && low <= high);
        range.ok_or_else(|| Failure::Usage(format!("invalid field or position '{item}'")))
    };
    list.split([',', ' ']).map(range).collect()
}

pub async fn cut(tool: &mut Tool<'_>) -> Outcome {
    let spec = "b|bytes: c|characters: complement d|delimiter: f|fields: n output-delimiter: s|only-delimited z|zero-terminated";
    let arguments = tool.arguments(spec)?;
    let missing = || Failure::Usage("you must specify a list of bytes, characters, or fields".into());
    let unit = arguments.last_of(&["b", "c", "f"]).ok_or_else(missing)?;
    let ranges = ranges(arguments.value(unit).unwrap_or_default())?;
    let (complement, only_delimited, end) = (arguments.has("complement"), arguments.has("s"), arguments.terminator());
    let wanted = |at: usize| ranges.iter().any(|(low, high)| (*low..=*high).contains(&(at + 1))) != complement;
    let delimiter = match *encode(arguments.value("d").unwrap_or("\t")) {
        [] => 0,
        [byte] => byte,
        _ => return Err(Failure::Usage("the delimiter must be a single character".into())),
    };
    let glue = arguments.value("output-delimiter").map_or(vec![delimiter], |text| encode(text).into_owned());
    let mut select = |tool: &mut Tool, line: &[u8]| {
        let line = chomp(line, end);
        match unit {
            "c" if !line.is_ascii() => {
                tool.print(
                    &decode(line).chars().enumerate().filter(|(at, _)| wanted(*at)).map(|(_, c)| c).collect::<String>(),
                );
            }
            "b" | "c" => tool.out.extend(line.iter().enumerate().filter(|(at, _)| wanted(*at)).map(|(_, byte)| byte)),
            _ if line.contains(&delimiter) => {
                let fields = line.split(|byte| *byte == delimiter).enumerate().filter(|(at, _)| wanted(*at));
                for (printed, (_, field)) in fields.enumerate() {
                    tool.put(if printed > 0 { &glue } else { &[] });
                    tool.put(field);
                }
            }
            _ if only_delimited => return,
            _ => tool.put(line),
        }
        tool.out.push(end);
    };
    tool.each_line(arguments.inputs(), end, &mut select).await
}

pub async fn paste(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.arguments("d|delimiters: s|serial z|zero-terminated")?;
    let delimiters: Vec<char> = unescape(arguments.value("d").unwrap_or("\t")).chars().collect();
    // `\0` stands for no delimiter.
    let glue = |after: usize| {
        delimiters.get(after % delimiters.len().max(1)).into_iter().filter(|c| **c != '\0').collect::<String>()
    };
    let (names, end) = (arguments.inputs(), arguments.terminator());
    if arguments.has("s") {
        for name in names {
            let mut count = 0usize;
            let mut join = |tool: &mut Tool, line: &[u8]| {
                tool.print(&count.checked_sub(1).map(glue).unwrap_or_default());
                tool.put(chomp(line, end));
                count += 1;
            };
            tool.each_line(&[name], end, &mut join).await?;
            tool.out.push(end);
        }
        return Ok(());
    }
    let mut inputs = names.iter().map(|name| tool.try_input(name).about(name)).collect::<Result<Vec<_>, _>>()?;
    // Every `-` takes its turn at the same input.
    let standard = names.iter().position(|name| *name == "-");
    loop {
        let (mut row, mut any) = (Vec::new(), false);
        for (at, name) in names.iter().enumerate() {
            row.extend(encode(&at.checked_sub(1).map(glue).unwrap_or_default()).iter());
            if let Some(line) = inputs[standard.filter(|_| *name == "-").unwrap_or(at)].line(tool, end).await? {
                row.extend_from_slice(chomp(line, end));
                any = true;
            }
        }
        if !any {
            return Ok(());
        }
        tool.put_line(&row, end);
    }
}
