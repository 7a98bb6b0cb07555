//! Types as letters, values as words, and items as numbers.

use wasmtime::{Extern, ExternRef, ExternType, HeapType, Mutability, StoreContextMut, Val, ValType};

use super::{Answer, Fault, OVERHEAD, Realm, failure, over_budget, wit};

pub(super) type Store<'a> = StoreContextMut<'a, Realm>;

fn letter(of: &ValType) -> char {
    match of {
        ValType::I32 => 'i',
        ValType::I64 => 'I',
        ValType::F32 => 'f',
        ValType::F64 => 'F',
        ValType::Ref(reference) if HeapType::matches(reference.heap_type(), &HeapType::Func) => 'r',
        ValType::Ref(reference) if HeapType::matches(reference.heap_type(), &HeapType::Extern) => 'e',
        _ => '?',
    }
}

fn cannot_cross() -> super::Failure {
    failure(Fault::Type, "type incompatibility when transforming from/to JS")
}

pub(super) fn parse(letter: char) -> Answer<ValType> {
    Ok(match letter {
        'i' => ValType::I32,
        'I' => ValType::I64,
        'f' => ValType::F32,
        'F' => ValType::F64,
        'r' => ValType::FUNCREF,
        'e' => ValType::EXTERNREF,
        _ => return Err(cannot_cross()),
    })
}

pub(super) fn declare(module: &str, name: &str, of: &ExternType) -> wit::Declaration {
    let (kind, signature) = match of {
        ExternType::Func(of) => (
            "function",
            of.params().map(|of| letter(&of)).chain([':']).chain(of.results().map(|of| letter(&of))).collect(),
        ),
        ExternType::Global(of) => {
            ("global", format!("{}{}", letter(of.content()), if of.mutability() == Mutability::Var { "!" } else { "" }))
        }
        ExternType::Table(of) => ("table", letter(&ValType::Ref(of.element().clone())).to_string()),
        ExternType::Memory(_) => ("memory", String::new()),
        ExternType::Tag(_) => ("tag", String::new()),
    };
    wit::Declaration { module: module.into(), name: name.into(), kind: kind.into(), signature }
}

pub(super) fn item(store: &Store, number: u64) -> Answer<Extern> {
    let found = store.data().items.get((number as u32).wrapping_sub(1) as usize);
    found.cloned().ok_or_else(|| failure(Fault::Type, "no such item"))
}

/// A function or memory always gets the same number, as it is always the same object in JavaScript.
pub(super) fn number(store: &mut Store, item: Extern) -> Answer<u64> {
    let address = match &item {
        Extern::Func(function) => Some(function.to_raw(&mut *store).addr()),
        Extern::Memory(memory) => Some(memory.data_ptr(&*store).addr()),
        _ => None,
    };
    let realm = store.data_mut();
    if let Some(&known) = address.and_then(|address| realm.known.get(&address)) {
        return Ok(known.into());
    }
    realm.charge.grow(OVERHEAD).map_err(over_budget)?;
    let number = realm.items.len() as u32 + 1;
    if let (Extern::Memory(_), Some(address)) = (&item, address) {
        realm.mailbox.lock().memories.insert(number, address);
    }
    realm.known.extend(address.map(|address| (address, number)));
    realm.items.push(item);
    Ok(number.into())
}

pub(super) fn from_word(store: &mut Store, of: &ValType, word: u64) -> Answer<Val> {
    let low = word as u32;
    Ok(match letter(of) {
        'i' => Val::I32(low as i32),
        'I' => Val::I64(word as i64),
        'f' => Val::F32(low),
        'F' => Val::F64(word),
        'r' if low == 0 => Val::FuncRef(None),
        'r' => Val::FuncRef(Some(item(store, word)?.into_func().ok_or_else(cannot_cross)?)),
        'e' if low == 0 => Val::ExternRef(None),
        'e' => Val::ExternRef(Some(ExternRef::new(&mut *store, low).map_err(over_budget)?)),
        _ => return Err(cannot_cross()),
    })
}

pub(super) fn from_words(
    store: &mut Store,
    types: impl ExactSizeIterator<Item = ValType>,
    words: &[u64],
) -> Answer<Vec<Val>> {
    if types.len() != words.len() {
        return Err(failure(Fault::Type, "wrong number of values"));
    }
    types.zip(words).map(|(of, &word)| from_word(store, &of, word)).collect()
}

pub(super) fn to_word(store: &mut Store, value: &Val) -> Answer<u64> {
    Ok(match value {
        Val::I32(value) => u64::from(*value as u32),
        Val::I64(value) => *value as u64,
        Val::F32(bits) => u64::from(*bits),
        Val::F64(bits) => *bits,
        Val::FuncRef(None) | Val::ExternRef(None) => 0,
        Val::FuncRef(Some(function)) => number(store, Extern::Func(*function))?,
        Val::ExternRef(Some(reference)) => {
            let chosen = reference.data(&*store).ok().flatten().and_then(|data| data.downcast_ref::<u32>());
            u64::from(*chosen.ok_or_else(cannot_cross)?)
        }
        _ => return Err(cannot_cross()),
    })
}

pub(super) fn to_words(store: &mut Store, values: &[Val]) -> Answer<Vec<u64>> {
    values.iter().map(|value| to_word(store, value)).collect()
}
