//! `awk`, as POSIX has it.

mod functions;
mod interpreter;
mod lexer;
mod parser;
mod record;
mod storage;
mod streams;
mod tree;
mod value;

use syntax::text::decode;

use super::{Failure, Outcome, Tool};
use crate::os::executor::block_on;
use interpreter::Interpreter;

pub fn awk(tool: &mut Tool) -> Outcome {
    let mut arguments = tool.leading_arguments("f|file: F|field-separator: v|assign:")?;
    let mut source = String::new();
    for name in arguments.values("f") {
        source.extend([&decode(&block_on(tool.read_all(name))?), "\n"]);
    }
    if !arguments.has("f") {
        arguments.required().map_err(|_| Failure::Usage("no program given".into()))?;
        source = arguments.operands.remove(0).to_owned();
    }
    let program = parser::parse(&source)?;
    let mut interpreter = Interpreter::new(tool, &program, &arguments.operands);
    let separator = arguments.value("F").map(|separator| format!("FS={separator}"));
    for assignment in separator.as_deref().into_iter().chain(arguments.values("v")) {
        if !interpreter.assign_operand(assignment) {
            return Err(format!("improper assignment: -v {assignment}").into());
        }
    }
    interpreter.run()
}
