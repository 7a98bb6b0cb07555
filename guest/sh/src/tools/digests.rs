//! `base64` and the checksums.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::digest::DynDigest;
use syntax::text::decode;

use super::{Outcome, Tool};

pub async fn base64(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.arguments("d|decode i|ignore-garbage w|wrap:")?;
    arguments.at_most(1)?;
    let (decoding, lenient) = (arguments.has("d"), arguments.has("i"));
    let width = arguments.number::<usize>("w")?.unwrap_or(76);
    let (mut held, mut column) = (Vec::new(), 0);
    // An empty chunk is the end.
    let mut convert = |tool: &mut Tool, chunk: &[u8]| -> Outcome {
        let counts =
            |b: &&u8| !decoding || **b != b'\n' && (!lenient || b.is_ascii_alphanumeric() || b"+/=".contains(b));
        held.extend(chunk.iter().filter(counts));
        let whole = held.len() - if chunk.is_empty() { 0 } else { held.len() % if decoding { 4 } else { 3 } };
        let ready: Vec<u8> = held.drain(..whole).collect();
        if decoding {
            // Padding may also stand in the middle, where two encodings were joined.
            for piece in ready.chunk_by(|a, b| *a != b'=' || *b == b'=') {
                tool.put(&STANDARD.decode(piece).map_err(|_| "invalid input")?);
            }
            return Ok(());
        }
        let text = STANDARD.encode(ready);
        let mut rest = text.as_bytes();
        while width > 0 && column + rest.len() >= width {
            tool.put_line(rest.split_off(..width - std::mem::take(&mut column)).unwrap_or_default(), b'\n');
        }
        tool.put(rest);
        column += if width > 0 { rest.len() } else { 0 };
        tool.print(if chunk.is_empty() && column > 0 { "\n" } else { "" });
        Ok(())
    };
    tool.each_chunk(arguments.inputs(), &mut convert).await?;
    convert(tool, &[])
}

/// The file's checksum in hexadecimal, or `None` once an error is reported.
async fn checksum(tool: &mut Tool<'_>, name: &str) -> Outcome<Option<String>> {
    let mut digest: Box<dyn DynDigest> = match tool.name {
        "md5sum" => Box::new(md5::Md5::default()),
        "sha1sum" => Box::new(sha1::Sha1::default()),
        "sha256sum" => Box::new(sha2::Sha256::default()),
        _ => Box::new(sha2::Sha512::default()),
    };
    let earlier = std::mem::take(&mut tool.status);
    let mut update = |_: &mut Tool, chunk: &[u8]| {
        digest.update(chunk);
        Ok(())
    };
    tool.each_chunk(&[name], &mut update).await?;
    let failed = tool.status != 0;
    tool.status |= earlier;
    let mut bytes = vec![0; digest.output_size()];
    digest.finalize_into_reset(&mut bytes).map_err(|error| error.to_string())?;
    Ok((!failed).then(|| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().concat()))
}

pub async fn sum(tool: &mut Tool<'_>) -> Outcome {
    let arguments = tool.arguments("b|binary c|check ignore-missing quiet status strict t|text")?;
    for name in arguments.inputs() {
        if !arguments.has("c") {
            if let Some(sum) = checksum(tool, name).await? {
                tool.println(&format!("{sum} {}{name}", if arguments.has("b") { '*' } else { ' ' }));
            }
            continue;
        }
        let list = tool.read_all(name).await?;
        let (mut checked, mut wrong) = (0, 0);
        for (expected, file) in decode(&list).lines().filter_map(|line| line.split_once(' ')) {
            let file = file.strip_prefix([' ', '*']).unwrap_or(file);
            if !expected.bytes().all(|b| b.is_ascii_hexdigit())
                || arguments.has("ignore-missing") && tool.stat(file).is_err()
            {
                continue;
            }
            let verdict = match checksum(tool, file).await? {
                Some(sum) if sum.eq_ignore_ascii_case(expected) => "OK",
                Some(_) => "FAILED",
                None => "FAILED open or read",
            };
            (checked, wrong) = (checked + 1, wrong + u32::from(verdict == "FAILED"));
            if !(arguments.has("status") || verdict == "OK" && arguments.has("quiet")) {
                tool.println(&format!("{file}: {verdict}"));
            }
        }
        match wrong {
            0 if checked == 0 => tool.warn(format!("{name}: no properly formatted checksum lines found")),
            0 => {}
            _ if arguments.has("status") => tool.status = 1,
            _ => tool
                .warn(format!("WARNING: {wrong} computed checksum{} did NOT match", if wrong > 1 { "s" } else { "" })),
        }
    }
    Ok(())
}
