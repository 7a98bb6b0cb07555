//! DNS messages. The shim carries them.

use std::net::{Ipv4Addr, Ipv6Addr};

use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::{Ctx, IntoJs, Object, Result, Value};
use simple_dns::rdata::RData;
use simple_dns::{CLASS, Label, Name, Packet, PacketFlag, QTYPE, Question, ResourceRecord, TYPE};

use crate::convert::{Bytes, OwnedBytes, Text};

const LONGEST_NAME: usize = 253;
const LONGEST_LABEL: usize = 63;

fn encode_query(id: u16, name: Text<'_>, kind: u16) -> Option<OwnedBytes> {
    let name = idna::domain_to_ascii(&name.to_str()).ok()?;
    let name = name.strip_suffix('.').unwrap_or(&name);
    let labels: Vec<&str> = if name.is_empty() { Vec::new() } else { name.split('.').collect() };
    if name.len() > LONGEST_NAME || labels.iter().any(|label| label.is_empty() || label.len() > LONGEST_LABEL) {
        return None;
    }
    // Unchecked, since a record's name need not be a host's (`*`, `_sip`).
    let labels: Vec<Label<'_>> = labels.iter().map(|label| Label::new_unchecked(label.as_bytes())).collect();
    let mut packet = Packet::new_query(id);
    packet.set_flags(PacketFlag::RECURSION_DESIRED);
    let kind = QTYPE::TYPE(TYPE::from(kind));
    packet.questions.push(Question::new(Name::new_with_labels(&labels), kind, CLASS::IN.into(), false));
    packet.build_bytes_vec().ok().map(OwnedBytes)
}

fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// The library gives a TXT record only as attributes, which loses some strings, so this reads its wire form.
fn text_strings(data: &RData<'_>) -> Vec<String> {
    /// The header, an empty name, and a record's fixed fields.
    const DATA_OFFSET: usize = 12 + 1 + 10;
    let mut packet = Packet::new_reply(0);
    packet.answers.push(ResourceRecord::new(Name::new_with_labels(&[]), CLASS::IN, 0, data.clone()));
    let wire = packet.build_bytes_vec().unwrap_or_default();
    let mut bytes = wire.into_iter().skip(DATA_OFFSET);
    std::iter::from_fn(|| bytes.next().map(|length| bytes.by_ref().take(length.into()).map(char::from).collect()))
        .collect()
}

/// A record's fields, in the order of the wire.
fn fields<'js>(ctx: &Ctx<'js>, data: &RData<'_>) -> Result<Value<'js>> {
    match data {
        RData::A(a) => vec![Ipv4Addr::from(a.address).to_string()].into_js(ctx),
        RData::AAAA(aaaa) => vec![Ipv6Addr::from(aaaa.address).to_string()].into_js(ctx),
        RData::NS(name) => vec![name.0.to_string()].into_js(ctx),
        RData::CNAME(name) => vec![name.0.to_string()].into_js(ctx),
        RData::PTR(name) => vec![name.0.to_string()].into_js(ctx),
        RData::MX(mx) => List((mx.preference, mx.exchange.to_string())).into_js(ctx),
        RData::SRV(srv) => List((srv.priority, srv.weight, srv.port, srv.target.to_string())).into_js(ctx),
        RData::CAA(caa) => List((caa.flag, caa.tag.to_string(), latin1(&caa.value))).into_js(ctx),
        RData::SOA(soa) => {
            let (server, keeper) = (soa.mname.to_string(), soa.rname.to_string());
            let (serial, minimum) = (f64::from(soa.serial), f64::from(soa.minimum));
            List((server, keeper, serial, soa.refresh, soa.retry, soa.expire, minimum)).into_js(ctx)
        }
        RData::NAPTR(rule) => {
            let [flags, services, regexp] = [&rule.flags, &rule.services, &rule.regexp].map(ToString::to_string);
            List((rule.order, rule.preference, flags, services, regexp, rule.replacement.to_string())).into_js(ctx)
        }
        RData::TXT(_) => text_strings(data).into_js(ctx),
        RData::NULL(_, unknown) => vec![OwnedBytes(unknown.get_data().to_vec())].into_js(ctx),
        _ => Ok(Value::new_undefined(ctx.clone())),
    }
}

fn decode_answers<'js>(ctx: Ctx<'js>, reply: Bytes<'js>, query_length: usize) -> Result<Option<Vec<Value<'js>>>> {
    let mut reply = reply.as_slice().to_vec();
    // The library refuses a question of a type that it does not know, such as TLSA.
    let Some(kind) = reply.get_mut(query_length - 4..query_length - 2) else { return Ok(None) };
    kind.copy_from_slice(&u16::from(QTYPE::ANY).to_be_bytes());
    let Ok(packet) = Packet::parse(&reply) else { return Ok(None) };
    let answers = packet.answers.iter().map(|record| {
        List((u16::from(record.rdata.type_code()), f64::from(record.ttl), fields(&ctx, &record.rdata)?)).into_js(&ctx)
    });
    answers.collect::<Result<_>>().map(Some)
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    binding.set("encodeQuery", Func::from(encode_query))?;
    binding.set("decodeAnswers", Func::from(decode_answers))
}
