//! TLS contexts and sessions. A failure is thrown, with Node's `code`.

use nodecell_tls::{Certificate, Context, Failure, Session, Settings};
use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::{Ctx, Error, Exception, Object, Result};

use crate::convert::{Bytes, Data, OwnedBytes};
use crate::native::{Handle, wrap};

type ContextHandle<'js> = Handle<'js, Context>;
type SessionHandle<'js> = Handle<'js, Session>;

fn throw(ctx: &Ctx<'_>, Failure(code, message): Failure) -> Error {
    let error =
        Exception::from_message(ctx.clone(), &message).and_then(|error| error.set("code", code).map(|()| error));
    error.map_or_else(|failed| failed, Exception::throw)
}

fn owned(items: Vec<Data<'_>>) -> Vec<Vec<u8>> {
    items.iter().map(|item| item.to_bytes().into_owned()).collect()
}

fn arrays(items: Vec<Vec<u8>>) -> Vec<OwnedBytes> {
    items.into_iter().map(OwnedBytes).collect()
}

fn settings(from: &Object<'_>) -> Result<Settings> {
    Ok(Settings {
        server_name: from.get("serverName")?,
        protocols: owned(from.get("protocols")?),
        ciphers: from.get("ciphers")?,
        client_certificate: from.get("clientCertificate")?,
    })
}

fn create_context<'js>(
    ctx: Ctx<'js>,
    keys: Vec<Data<'js>>,
    chains: Vec<Data<'js>>,
    roots: Vec<Data<'js>>,
) -> Result<ContextHandle<'js>> {
    wrap(&ctx, Context::new(&owned(keys), &owned(chains), &owned(roots)).map_err(|failure| throw(&ctx, failure))?)
}

fn host_roots(trusts_host: bool) -> Vec<Vec<u8>> {
    if trusts_host { sys::net::trusted_roots() } else { Vec::new() }
}

fn verify(
    ctx: Ctx<'_>,
    context: ContextHandle<'_>,
    chain: Vec<Data<'_>>,
    trusts_host: bool,
    is_server: bool,
) -> Result<()> {
    context
        .borrow()
        .0
        .verify(&owned(chain), &host_roots(trusts_host), is_server)
        .map_err(|failure| throw(&ctx, failure))
}

fn trusted_issuer(context: ContextHandle<'_>, cert: Bytes<'_>, trusts_host: bool) -> Option<OwnedBytes> {
    context.borrow().0.trusted_issuer(cert.as_slice(), &host_roots(trusts_host)).map(OwnedBytes)
}

fn connect<'js>(ctx: Ctx<'js>, context: ContextHandle<'js>, options: Object<'js>) -> Result<SessionHandle<'js>> {
    wrap(&ctx, Session::client(&context.borrow().0, settings(&options)?).map_err(|failure| throw(&ctx, failure))?)
}

fn accept(ctx: Ctx<'_>) -> Result<SessionHandle<'_>> {
    wrap(&ctx, Session::server())
}

fn answer(ctx: Ctx<'_>, session: SessionHandle<'_>, context: ContextHandle<'_>, options: Object<'_>) -> Result<()> {
    let settings = settings(&options)?;
    session.borrow_mut().0.answer(&context.borrow().0, settings).map_err(|failure| throw(&ctx, failure))
}

fn receive(ctx: Ctx<'_>, session: SessionHandle<'_>, bytes: Bytes<'_>) -> Result<OwnedBytes> {
    session.borrow_mut().0.receive(bytes.as_slice()).map(OwnedBytes).map_err(|failure| throw(&ctx, failure))
}

fn agreement<'js>(ctx: Ctx<'js>, session: SessionHandle<'js>) -> Result<Option<Object<'js>>> {
    let Some(agreement) = session.borrow().0.agreement() else { return Ok(None) };
    let object = Object::new(ctx)?;
    object.set("version", if agreement.is_tls13 { "TLSv1.3" } else { "TLSv1.2" })?;
    object.set("cipher", agreement.cipher)?;
    object.set("protocol", agreement.protocol.map(OwnedBytes))?;
    object.set("peerChain", arrays(agreement.peer_chain))?;
    Ok(Some(object))
}

fn export_keying_material(
    session: SessionHandle<'_>,
    length: usize,
    label: Data<'_>,
    context: Option<Data<'_>>,
) -> Option<OwnedBytes> {
    let context = context.as_ref().map(Data::to_bytes);
    session.borrow().0.export_keying_material(length, &label.to_bytes(), context.as_deref()).map(OwnedBytes)
}

fn parse_certificate<'js>(ctx: Ctx<'js>, der: Bytes<'js>) -> Result<Option<Object<'js>>> {
    let Some(cert) = Certificate::parse(der.as_slice()) else { return Ok(None) };
    let object = Object::new(ctx)?;
    object.set("subject", cert.subject.into_iter().map(List).collect::<Vec<_>>())?;
    object.set("issuer", cert.issuer.into_iter().map(List).collect::<Vec<_>>())?;
    object.set("alternativeNames", cert.alternative_names.into_iter().map(List).collect::<Vec<_>>())?;
    object.set("isAuthority", cert.is_authority)?;
    object.set("isSelfIssued", cert.is_self_issued)?;
    object.set("notBefore", cert.not_before as f64)?;
    object.set("notAfter", cert.not_after as f64)?;
    object.set("serial", cert.serial)?;
    object.set("publicKey", OwnedBytes(cert.public_key))?;
    Ok(Some(object))
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    binding.set("CIPHERS", nodecell_tls::cipher_names())?;
    binding.set("hostRoots", Func::from(|| arrays(sys::net::trusted_roots())))?;
    binding.set("parseCertificate", Func::from(parse_certificate))?;
    binding.set("createContext", Func::from(create_context))?;
    binding.set(
        "ownCertificate",
        Func::from(|context: ContextHandle| context.borrow().0.own_certificate().map(OwnedBytes)),
    )?;
    binding.set("verify", Func::from(verify))?;
    binding.set("trustedIssuer", Func::from(trusted_issuer))?;
    binding.set("connect", Func::from(connect))?;
    binding.set("accept", Func::from(accept))?;
    binding.set(
        "hello",
        Func::from(|session: SessionHandle| {
            session.borrow().0.hello().map(|(name, protocols)| List((name, arrays(protocols))))
        }),
    )?;
    binding.set("answer", Func::from(answer))?;
    binding.set("receive", Func::from(receive))?;
    binding
        .set("send", Func::from(|session: SessionHandle, data: Data| session.borrow_mut().0.send(&data.to_bytes())))?;
    binding.set("sendClose", Func::from(|session: SessionHandle| session.borrow_mut().0.send_close()))?;
    binding.set("takeOutput", Func::from(|session: SessionHandle| OwnedBytes(session.borrow_mut().0.take_output())))?;
    binding.set("peerHasClosed", Func::from(|session: SessionHandle| session.borrow().0.peer_has_closed()))?;
    binding.set("agreement", Func::from(agreement))?;
    binding.set("exportKeyingMaterial", Func::from(export_keying_material))
}
