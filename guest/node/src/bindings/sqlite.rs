//! SQLite. Its failures are not errnos, so these calls throw, with Node's codes.

use std::rc::Rc;

use rquickjs::convert::List;
use rquickjs::object::Property;
use rquickjs::prelude::{Func, Rest};
use rquickjs::{Atom, BigInt, Ctx, Error, Exception, FromJs, Function, IntoJs, Object, Persistent, Result, Value};
use sqlite::{Backup, Callback, Connection, Session, Statement};

use crate::convert::{Bytes, OwnedBytes, Text};
use crate::native::{Handle, wrap};

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

type Database<'js> = Handle<'js, Rc<Connection>>;
type Prepared<'js> = Handle<'js, Statement>;
type Progress = List<(i32, Option<i32>)>;

/// Unlike `Exception::throw_message`, it leaves the message out of the error's keys.
fn throw_plain(ctx: &Ctx<'_>, message: &str) -> Error {
    let error = Exception::from_message(ctx.clone(), "").and_then(|error| {
        error.as_object().remove("message")?;
        error.as_object().prop("message", Property::from(message).writable().configurable())?;
        Ok(error)
    });
    error.map_or_else(|failure| failure, Exception::throw)
}

/// Gives the exception that has just been thrown more properties.
fn coded<'js>(ctx: &Ctx<'js>, _thrown: Error, code: &str, result_code: Option<i32>) -> Error {
    let error = ctx.catch();
    if let Some(error) = error.as_object() {
        let _ = error.set("code", code);
        if let Some(result_code) = result_code {
            let _ = error.set("errcode", result_code).and_then(|()| error.set("errstr", sqlite::describe(result_code)));
        }
    }
    ctx.throw(error)
}

/// A result that throws. What a callback threw meanwhile comes first.
struct Outcome<T>(sqlite::Result<T>);

impl<T> Outcome<T> {
    fn get(self, ctx: &Ctx<'_>) -> Result<T> {
        if ctx.has_exception() {
            return Err(Error::Exception);
        }
        self.0.map_err(|error| match error {
            sqlite::Error::Sqlite { code, message } => {
                coded(ctx, throw_plain(ctx, &message), "ERR_SQLITE_ERROR", Some(code))
            }
            sqlite::Error::State(message) => coded(ctx, throw_plain(ctx, message), "ERR_INVALID_STATE", None),
        })
    }
}

impl<'js, T: IntoJs<'js>> IntoJs<'js> for Outcome<T> {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        self.get(ctx)?.into_js(ctx)
    }
}

fn to_js<'js>(ctx: &Ctx<'js>, value: &sqlite::Value, as_bigint: bool) -> Result<Value<'js>> {
    match value {
        sqlite::Value::Null => Ok(Value::new_null(ctx.clone())),
        sqlite::Value::Integer(number) if as_bigint => BigInt::from_i64(ctx.clone(), *number).map(BigInt::into_value),
        sqlite::Value::Integer(number) if number.unsigned_abs() > MAX_SAFE_INTEGER => {
            let message = format!("Value is too large to be represented as a JavaScript number: {number}");
            Err(coded(ctx, Exception::throw_range(ctx, &message), "ERR_OUT_OF_RANGE", None))
        }
        sqlite::Value::Integer(number) => Ok(Value::new_number(ctx.clone(), *number as f64)),
        sqlite::Value::Real(number) => number.into_js(ctx),
        sqlite::Value::Text(text) => (&**text).into_js(ctx),
        sqlite::Value::Blob(bytes) => OwnedBytes(bytes.to_vec()).into_js(ctx),
    }
}

/// The shim has checked that SQL has such a value.
fn from_js<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<sqlite::Value<'static>> {
    Ok(if let Some(number) = value.as_number() {
        sqlite::Value::Real(number)
    } else if value.is_string() {
        sqlite::Value::Text(Text::from_js(ctx, value)?.to_str().into_owned().into())
    } else if value.is_null() || value.is_undefined() {
        sqlite::Value::Null
    } else if let Some(number) = value.as_big_int() {
        sqlite::Value::Integer(number.clone().to_i64()?)
    } else {
        sqlite::Value::Blob(Bytes::from_js(ctx, value)?.as_slice().to_vec().into())
    })
}

/// An exception stays pending for `Outcome`, and no callback runs until then.
fn callback(function: Function<'_>, as_bigint: bool) -> Callback {
    let ctx = function.ctx().clone();
    let (context, function) = (ctx.as_raw(), Persistent::save(&ctx, function));
    Rc::new(move |arguments: &[sqlite::Value]| {
        // SAFETY: the shims' context lasts as long as the process, and its runtime is the one running.
        let ctx = unsafe { Ctx::from_raw(context) };
        if ctx.has_exception() {
            return None;
        }
        let arguments = arguments.iter().map(|value| to_js(&ctx, value, as_bigint)).collect::<Result<Vec<_>>>().ok()?;
        let answer: Value = function.clone().restore(&ctx).ok()?.call((Rest(arguments),)).ok()?;
        from_js(&ctx, answer).ok()
    })
}

fn open<'js>(ctx: Ctx<'js>, location: Text<'js>, read_only: bool) -> Result<Database<'js>> {
    wrap(&ctx, Outcome(Connection::open(&location.to_str(), read_only)).get(&ctx)?)
}

fn prepare<'js>(ctx: Ctx<'js>, database: Database<'js>, sql: Text<'js>) -> Result<Prepared<'js>> {
    wrap(&ctx, Outcome(Statement::prepare(&database.borrow().0, &sql.to_str())).get(&ctx)?)
}

fn bind<'js>(ctx: Ctx<'js>, statement: Prepared<'js>, index: i32, value: Value<'js>) -> Result<()> {
    Outcome(statement.borrow().0.bind(index, &from_js(&ctx, value)?)).get(&ctx)
}

fn run<'js>(ctx: Ctx<'js>, statement: Prepared<'js>, as_bigint: bool) -> Result<Object<'js>> {
    let statement = &statement.borrow().0;
    let changes = statement.step(|_| ()).and_then(|_| statement.reset()).and_then(|()| statement.changes());
    let summary = Object::new(ctx.clone())?;
    for (key, count) in ["changes", "lastInsertRowid"].into_iter().zip(Outcome(changes).get(&ctx)?) {
        let count = if as_bigint { sqlite::Value::Integer(count) } else { sqlite::Value::Real(count as f64) };
        summary.set(key, to_js(&ctx, &count, as_bigint)?)?;
    }
    Ok(summary)
}

fn read_rows<'js>(
    ctx: Ctx<'js>,
    statement: Prepared<'js>,
    most: f64,
    as_bigint: bool,
    as_arrays: bool,
) -> Result<Vec<Value<'js>>> {
    let statement = &statement.borrow().0;
    let (mut rows, mut keys) = (Vec::new(), Vec::new());
    while (rows.len() as f64) < most {
        let row = statement.step(|row| row.map(|value| to_js(&ctx, &value, as_bigint)).collect::<Result<Vec<_>>>());
        let Some(values) = Outcome(row).get(&ctx)?.transpose()? else { break };
        if as_arrays {
            rows.push(values.into_js(&ctx)?);
            continue;
        }
        // The first step may have prepared the statement anew, with other columns.
        if keys.is_empty() {
            for name in Outcome(statement.column_names()).get(&ctx)? {
                keys.push(Atom::from_str(ctx.clone(), &name.unwrap_or_default())?);
            }
        }
        let row = Object::new_proto(ctx.clone(), None)?;
        keys.iter().zip(values).try_for_each(|(key, value)| row.set(key.clone(), value))?;
        rows.push(row.into_value());
    }
    Ok(rows)
}

fn define<'js>(
    database: Database<'js>,
    name: Text<'js>,
    traits: Object<'js>,
    function: Function<'js>,
) -> Result<Outcome<()>> {
    let (arity, flags, callback) =
        (traits.get("arity")?, traits.get("flags")?, callback(function, traits.get("asBigInt")?));
    let connection = &database.borrow().0;
    Ok(Outcome(match traits.get::<_, Option<bool>>("isWindow")? {
        Some(is_window) => connection.define_aggregate(&name.to_str(), arity, flags, is_window, callback),
        None => connection.define_function(&name.to_str(), arity, flags, callback),
    }))
}

fn start_session<'js>(
    ctx: Ctx<'js>,
    database: Database<'js>,
    schema: String,
    table: Option<String>,
) -> Result<Handle<'js, Option<Session>>> {
    wrap(&ctx, Some(Outcome(Session::start(&database.borrow().0, &schema, table.as_deref())).get(&ctx)?))
}

fn session_changes(session: Handle<'_, Option<Session>>, as_patchset: bool) -> Outcome<OwnedBytes> {
    let session = session.borrow();
    Outcome(
        session
            .0
            .as_ref()
            .ok_or(sqlite::Error::State("session is not open"))
            .and_then(|session| session.changes(as_patchset))
            .map(OwnedBytes),
    )
}

fn apply_changes<'js>(database: Database<'js>, changes: Bytes<'js>, decide: Function<'js>) -> Outcome<bool> {
    Outcome(database.borrow().0.apply_changes(changes.as_slice().to_vec(), callback(decide, false)))
}

fn start_backup<'js>(
    ctx: Ctx<'js>,
    database: Database<'js>,
    source: String,
    location: String,
    target: String,
) -> Result<Handle<'js, Option<Backup>>> {
    wrap(&ctx, Some(Outcome(Backup::start(&database.borrow().0, &source, &location, &target)).get(&ctx)?))
}

fn step_backup(backup: Handle<'_, Option<Backup>>, pages: i32) -> Outcome<Option<Progress>> {
    Outcome(backup.borrow().0.as_ref().map(|backup| backup.step(pages).map(List)).transpose())
}

fn end<T: 'static>(handle: Handle<'_, Option<T>>) -> Result<()> {
    handle.try_borrow_mut()?.0 = None;
    Ok(())
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    binding.set("version", &*sqlite::VERSION.to_string_lossy())?;
    binding.set("open", Func::from(open))?;
    binding.set("close", Func::from(|db: Database| Outcome(db.borrow().0.close())))?;
    binding.set("execute", Func::from(|db: Database, sql: Text| Outcome(db.borrow().0.execute(&sql.to_str()))))?;
    binding.set(
        "setSwitch",
        Func::from(|db: Database, option: i32, is_on: bool| Outcome(db.borrow().0.switch(option, is_on))),
    )?;
    binding.set(
        "setBusyTimeout",
        Func::from(|db: Database, timeout: i32| Outcome(db.borrow().0.set_busy_timeout(timeout))),
    )?;
    binding
        .set("limit", Func::from(|db: Database, which: i32, value: i32| Outcome(db.borrow().0.limit(which, value))))?;
    binding.set("isInTransaction", Func::from(|db: Database| Outcome(db.borrow().0.is_in_transaction())))?;
    binding.set("location", Func::from(|db: Database, schema: String| Outcome(db.borrow().0.location(&schema))))?;
    binding.set("define", Func::from(define))?;
    binding.set(
        "setAuthorizer",
        Func::from(|db: Database, decide: Option<Function>| {
            Outcome(db.borrow().0.set_authorizer(decide.map(|decide| callback(decide, false))))
        }),
    )?;

    binding.set("prepare", Func::from(prepare))?;
    binding.set("clear", Func::from(|statement: Prepared| Outcome(statement.borrow().0.clear())))?;
    binding.set("reset", Func::from(|statement: Prepared| Outcome(statement.borrow().0.reset())))?;
    binding.set("bind", Func::from(bind))?;
    binding.set("run", Func::from(run))?;
    binding.set("readRows", Func::from(read_rows))?;
    binding.set("parameterNames", Func::from(|statement: Prepared| Outcome(statement.borrow().0.parameter_names())))?;
    binding.set("columnNames", Func::from(|statement: Prepared| Outcome(statement.borrow().0.column_names())))?;
    binding.set("columnOrigins", Func::from(|statement: Prepared| Outcome(statement.borrow().0.column_origins())))?;
    binding.set(
        "sql",
        Func::from(|statement: Prepared, is_expanded: bool| Outcome(statement.borrow().0.sql(is_expanded))),
    )?;

    binding.set("startSession", Func::from(start_session))?;
    binding.set("sessionChanges", Func::from(session_changes))?;
    binding.set("endSession", Func::from(end::<Session>))?;
    binding.set("applyChanges", Func::from(apply_changes))?;
    binding.set(
        "serialize",
        Func::from(|db: Database, schema: String| Outcome(db.borrow().0.serialize(&schema).map(OwnedBytes))),
    )?;
    binding.set(
        "deserialize",
        Func::from(|db: Database, schema: String, image: Bytes| {
            Outcome(db.borrow().0.deserialize(&schema, image.as_slice()))
        }),
    )?;
    binding.set("startBackup", Func::from(start_backup))?;
    binding.set("stepBackup", Func::from(step_backup))?;
    binding.set("endBackup", Func::from(end::<Backup>))
}
