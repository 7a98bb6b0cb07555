//! Carries out `wasm.action`.

use std::future::poll_fn;
use std::task::Poll;

use wasmtime::{
    AsContextMut, Extern, Func, FuncType, Global, GlobalType, Instance, Module, Mutability, Ref, RootScope, Table,
    TableType, Trap, Val, ValType,
};

use super::compile::FIBER_BYTES;
use super::values::{Store, declare, from_word, from_words, item, number, parse, to_word, to_words};
use super::{Action, Answer, Failure, Fault, OVERHEAD, Order, Outcome, failure, over_budget};

/// What the host keeps for a module with no code.
const MODULE_OVERHEAD: u64 = 16 << 10;

/// As in JavaScript's API.
const PARAMETER_LIMIT: usize = 1000;

fn done(words: Vec<u64>) -> Outcome {
    Outcome { callback: None, words, signature: String::new(), grew: false }
}

/// Obeys orders until one ends the callback that it runs in. Returns its results, unless it threw.
pub(super) async fn serve(mut store: Store<'_>) -> Option<Vec<u64>> {
    let mailbox = store.data().mailbox.clone();
    loop {
        let order = poll_fn(|_| mailbox.lock().order.take().map_or(Poll::Pending, Poll::Ready)).await;
        let mut scope = RootScope::new(&mut store);
        let mut store = scope.as_context_mut();
        let reply = match order.action {
            Action::Answer => return Some(order.words),
            Action::Throw => return None,
            Action::Instantiate | Action::Call => run(&mut store, &order).await.map(done),
            Action::Describe => order
                .word(0)
                .and_then(|word| item(&store, word))
                .map(|item| Outcome { signature: declare("", "", &item.ty(&store)).signature, ..done(Vec::new()) }),
            Action::NewMemory => new_memory(&mut store, &order).await.map(|word| done(vec![word])),
            Action::NewFunction | Action::NewTable | Action::NewGlobal => {
                create(&mut store, &order).and_then(|item| number(&mut store, item)).map(|word| done(vec![word]))
            }
            Action::Size | Action::Grow | Action::Get | Action::Set => {
                access(&mut store, &order).map(|word| done(vec![word]))
            }
        };
        mailbox.lock().reply = Some(reply);
    }
}

impl Order {
    fn word(&self, index: usize) -> Answer<u64> {
        self.words.get(index).copied().ok_or_else(|| failure(Fault::Type, "too few words"))
    }

    fn count(&self, index: usize) -> Answer<u32> {
        self.word(index).map(|word| word as u32)
    }

    fn maximum(&self) -> Answer<Option<u32>> {
        let (initial, maximum) = (self.count(0)?, self.count(1)?);
        if initial > maximum {
            return Err(failure(Fault::Range, "the maximum is below the initial size"));
        }
        Ok((maximum != u32::MAX).then_some(maximum))
    }

    fn value_type(&self) -> Answer<ValType> {
        parse(self.signature.chars().next().unwrap_or('?'))
    }
}

fn as_fault(fault: Fault) -> impl Fn(wasmtime::Error) -> Failure {
    move |error| failure(fault, format_args!("{error:#}"))
}

/// A callback's failure, on its way through the module's frames.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.message)]
struct Unwinding(Failure);

fn explain(error: &wasmtime::Error, otherwise: Fault) -> Failure {
    match (error.downcast_ref::<Unwinding>(), error.downcast_ref::<Trap>()) {
        (Some(Unwinding(cause)), _) => cause.clone(),
        (_, Some(Trap::StackOverflow)) => failure(Fault::Range, "Maximum call stack size exceeded"),
        (_, Some(Trap::UnreachableCodeReached)) => failure(Fault::Trap, "unreachable"),
        (_, Some(Trap::MemoryOutOfBounds)) => failure(Fault::Trap, "memory access out of bounds"),
        (_, Some(Trap::IntegerDivisionByZero)) => failure(Fault::Trap, "divide by zero"),
        (_, Some(trap)) => failure(Fault::Trap, trap.to_string().trim_start_matches("wasm trap: ")),
        _ => failure(otherwise, format_args!("{error:#}")),
    }
}

/// The actions that run a module's code, on a new fiber.
async fn run(store: &mut Store<'_>, order: &Order) -> Answer<Vec<u64>> {
    let (subject, rest) = (order.word(0)?, &order.words[1..]);
    let _fiber = store.data().budget.charge(FIBER_BYTES as u64).map_err(over_budget)?;
    store.set_epoch_deadline(1);
    if matches!(order.action, Action::Call) {
        let function = item(store, subject)?.into_func().ok_or_else(|| failure(Fault::Type, "not a function"))?;
        let of = function.ty(&*store);
        let arguments = from_words(store, of.params(), rest)?;
        let mut results = vec![Val::I32(0); of.results().len()];
        function
            .call_async(&mut *store, &arguments, &mut results)
            .await
            .map_err(|error| explain(&error, Fault::Trap))?;
        return to_words(store, &results);
    }
    let module = store.data().mailbox.lock().modules.get(subject as u32 as usize).map(|(module, _)| module.clone());
    let module = module.ok_or_else(|| failure(Fault::Type, "no such module"))?;
    let imports = rest.iter().map(|&word| item(store, word)).collect::<Answer<Vec<_>>>()?;
    // An instance's own tables grow with its code.
    store.data_mut().charge.grow(OVERHEAD + module.text().len() as u64 / 8).map_err(over_budget)?;
    let instance =
        Instance::new_async(&mut *store, &module, &imports).await.map_err(|error| explain(&error, Fault::Link))?;
    let exports: Vec<_> = instance.exports(&mut *store).map(|export| export.into_extern()).collect();
    exports.into_iter().map(|export| number(store, export)).collect()
}

/// `Memory::new` would pass over the engine's memory creator, so this instantiates a module that
/// defines the memory and exports it.
async fn new_memory(store: &mut Store<'_>, order: &Order) -> Answer<u64> {
    // LEB128 may be padded, so any number is five bytes.
    let encode =
        |pages: u32| [0, 1, 2, 3, 4].map(|at| ((pages >> (7 * at)) as u8 & 0x7f) | if at < 4 { 0x80 } else { 0 });
    let limits: Vec<u8> = [order.count(0)?].into_iter().chain(order.maximum()?).flat_map(encode).collect();
    let memory_section = [5, limits.len() as u8 + 2, 1, order.maximum()?.is_some().into()];
    let export_section = [7, 5, 1, 1, b'm', 2, 0];
    let bytes = [b"\0asm\x01\0\0\0".as_slice(), &memory_section, &limits, &export_section].concat();
    let module = Module::from_binary(store.engine(), &bytes).map_err(as_fault(Fault::Range))?;
    store.data_mut().charge.grow(MODULE_OVERHEAD).map_err(over_budget)?;
    store.set_epoch_deadline(1);
    let instance = Instance::new_async(&mut *store, &module, &[]).await.map_err(as_fault(Fault::Range))?;
    let memory = instance.get_export(&mut *store, "m").ok_or_else(|| failure(Fault::Link, "no memory was made"))?;
    number(store, memory)
}

fn reference(store: &mut Store, of: ValType, word: u64) -> Answer<Ref> {
    from_word(store, &of, word)?.ref_().ok_or_else(|| failure(Fault::Type, "not a reference"))
}

fn create(store: &mut Store, order: &Order) -> Answer<Extern> {
    Ok(match order.action {
        Action::NewTable => {
            let initial = reference(store, order.value_type()?, order.word(2)?)?;
            let element =
                order.value_type()?.as_ref().cloned().ok_or_else(|| failure(Fault::Type, "not a reference"))?;
            let of = TableType::new(element, order.count(0)?, order.maximum()?);
            Table::new(store, of, initial).map_err(as_fault(Fault::Range))?.into()
        }
        Action::NewGlobal => {
            let value = from_word(store, &order.value_type()?, order.word(0)?)?;
            let mutability = if order.signature.ends_with('!') { Mutability::Var } else { Mutability::Const };
            Global::new(store, GlobalType::new(order.value_type()?, mutability), value)
                .map_err(as_fault(Fault::Type))?
                .into()
        }
        _ => new_function(store, order.count(0)?, &order.signature)?.into(),
    })
}

fn new_function(store: &mut Store, callback: u32, signature: &str) -> Answer<Func> {
    let halves = signature.split_once(':').filter(|_| signature.len() <= 2 * PARAMETER_LIMIT);
    let (parameters, results) = halves.ok_or_else(|| failure(Fault::Type, "not a signature"))?;
    let types = |letters: &str| letters.chars().map(parse).collect::<Answer<Vec<_>>>();
    let of = FuncType::new(store.engine(), types(parameters)?, types(results)?);
    store.data_mut().charge.grow(signature.len() as u64 * 64).map_err(over_budget)?;
    Ok(Func::new_async(store, of.clone(), move |mut caller, arguments, results| {
        let of = of.clone();
        Box::new(async move {
            let mut store = caller.as_context_mut();
            let words = to_words(&mut store, arguments).map_err(Unwinding)?;
            store.data().mailbox.lock().reply = Some(Ok(Outcome { callback: Some(callback), ..done(words) }));
            let answer = serve(store.as_context_mut()).await.ok_or_else(|| Unwinding(failure(Fault::Thrown, "")))?;
            results.clone_from_slice(&from_words(&mut store, of.results(), &answer).map_err(Unwinding)?);
            Ok(())
        })
    }))
}

fn access(store: &mut Store, order: &Order) -> Answer<u64> {
    let range = as_fault(Fault::Range);
    let element = |store: &mut Store, table: Table| {
        let of = ValType::Ref(table.ty(&*store).element().clone());
        reference(store, of, order.word(2)?)
    };
    match (item(store, order.word(0)?)?, order.action) {
        (Extern::Memory(memory), Action::Size) => Ok(memory.size(&*store)),
        (Extern::Memory(memory), Action::Grow) => memory.grow(store, order.count(1)?.into()).map_err(range),
        (Extern::Table(table), Action::Size) => Ok(table.size(&*store)),
        (Extern::Table(table), Action::Grow) => {
            let value = element(store, table)?;
            table.grow(store, order.count(1)?.into(), value).map_err(range)
        }
        (Extern::Table(table), Action::Get) => {
            let value = table.get(&mut *store, order.count(1)?.into());
            to_word(store, &value.ok_or_else(|| failure(Fault::Range, "invalid index into the table"))?.into())
        }
        (Extern::Table(table), Action::Set) => {
            let value = element(store, table)?;
            table.set(store, order.count(1)?.into(), value).map(|()| 0).map_err(range)
        }
        (Extern::Global(global), Action::Get) => {
            let value = global.get(&mut *store);
            to_word(store, &value)
        }
        (Extern::Global(global), Action::Set) => {
            let of = global.ty(&*store);
            let value = from_word(store, of.content(), order.word(2)?)?;
            global.set(store, value).map(|()| 0).map_err(as_fault(Fault::Type))
        }
        _ => Err(failure(Fault::Type, "the wrong kind of item")),
    }
}
