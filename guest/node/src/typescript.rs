//! Turns TypeScript into JavaScript by blanking its types, so that positions stay the same.

use std::sync::{Arc, Mutex};

use swc_common::errors::{DiagnosticBuilder, Emitter, HANDLER, Handler};
use swc_common::sync::Lrc;
use swc_common::{GLOBALS, Globals, SourceMap, Span};
use swc_ts_fast_strip::{Options, operate};

/// Keeps the first diagnostic.
#[derive(Clone, Default)]
struct FirstProblem(Arc<Mutex<Option<(String, Option<Span>)>>>);

impl Emitter for FirstProblem {
    fn emit(&mut self, diagnostic: &mut DiagnosticBuilder<'_>) {
        self.0.lock().unwrap().get_or_insert_with(|| (diagnostic.message(), diagnostic.span.primary_span()));
    }
}

pub fn strip(name: &str, source: String) -> Result<String, String> {
    let files = Lrc::new(SourceMap::default());
    let problem = FirstProblem::default();
    let handler = Handler::with_emitter(false, false, Box::new(problem.clone()));
    let options = Options { module: Some(true), ..Options::default() };
    let stripped =
        GLOBALS.set(&Globals::new(), || HANDLER.set(&handler, || operate(&files, &handler, source, options)));
    stripped.map(|output| output.code).map_err(|error| match problem.0.lock().unwrap().take() {
        Some((message, Some(span))) => format!("{name}:{}: {message}", files.lookup_char_pos(span.lo).line),
        _ => format!("{name}: {error}"),
    })
}
