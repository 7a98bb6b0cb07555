//! A parsed program.

use std::rc::Rc;

use super::value::Value;
use crate::tools::regex::Regex;

/// The built-in variables, which are the first globals.
pub const SPECIALS: [&str; 16] = [
    "NF", "NR", "FNR", "FS", "OFS", "ORS", "RS", "SUBSEP", "CONVFMT", "OFMT", "RSTART", "RLENGTH", "FILENAME", "ARGC",
    "ARGV", "ENVIRON",
];
pub const NF: usize = 0;
pub const NR: usize = 1;
pub const FNR: usize = 2;
pub const FS: usize = 3;
pub const OFS: usize = 4;
pub const ORS: usize = 5;
pub const RS: usize = 6;
pub const SUBSEP: usize = 7;
pub const CONVFMT: usize = 8;
pub const OFMT: usize = 9;
pub const RSTART: usize = 10;
pub const RLENGTH: usize = 11;
pub const FILENAME: usize = 12;
pub const ARGC: usize = 13;
pub const ARGV: usize = 14;
pub const ENVIRON: usize = 15;

#[derive(Clone, Copy)]
pub enum Slot {
    Global(usize),
    Local(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Read,
    Write,
    Append,
    FromCommand,
    ToCommand,
}

pub enum Expr {
    Constant(Value),
    Regex(Rc<Regex>),
    Variable(Slot),
    Field(Box<Expr>),
    Element(Slot, Vec<Expr>),
    /// Several expressions in parentheses, for `in` or `print`.
    List(Vec<Expr>),
    /// With the arithmetic operator of `+=` and its like.
    Assign(Box<Expr>, Option<u8>, Box<Expr>),
    Step {
        place: Box<Expr>,
        by: f64,
        yields_old: bool,
    },
    Choice(Box<[Expr; 3]>),
    /// `||` if true, `&&` if false: the value of the left side that decides.
    Logical(bool, Box<[Expr; 2]>),
    Not(Box<Expr>),
    Arithmetic(u8, Box<[Expr; 2]>),
    Compare(fn(std::cmp::Ordering) -> bool, Box<[Expr; 2]>),
    Matches(Box<[Expr; 2]>),
    Join(Vec<Expr>),
    In(Vec<Expr>, Slot),
    Call(usize, Vec<Expr>),
    Builtin(&'static str, Vec<Expr>),
    Getline {
        source: Option<(Channel, Box<Expr>)>,
        place: Option<Box<Expr>>,
    },
}

impl Expr {
    pub fn is_place(&self) -> bool {
        matches!(self, Expr::Variable(_) | Expr::Field(_) | Expr::Element(..))
    }

    pub fn number(value: f64) -> Expr {
        Expr::Constant(Value::Number(value))
    }

    pub fn whole_record() -> Expr {
        Expr::Field(Box::new(Expr::number(0.0)))
    }
}

pub enum Statement {
    Expr(Expr),
    Print {
        formatted: bool,
        values: Vec<Expr>,
        to: Option<(Channel, Expr)>,
    },
    Block(Vec<Statement>),
    If(Expr, Box<[Statement; 2]>),
    Loop {
        tests_first: bool,
        condition: Expr,
        step: Option<Expr>,
        body: Box<Statement>,
    },
    Each {
        variable: Expr,
        array: Slot,
        body: Box<Statement>,
    },
    /// The whole array if there is no index.
    Delete(Slot, Vec<Expr>),
    Break,
    Continue,
    Next {
        file: bool,
    },
    Exit(Option<Expr>),
    Return(Option<Expr>),
}

pub struct Rule {
    pub from: Option<Expr>,
    pub to: Option<Expr>,
    pub action: Statement,
}

pub struct Function {
    pub name: String,
    /// How many parameters it has, and its body, once its definition has been read.
    pub definition: Option<(usize, Statement)>,
}

#[derive(Default)]
pub struct Program {
    pub begin: Vec<Statement>,
    pub rules: Vec<Rule>,
    pub end: Vec<Statement>,
    pub functions: Vec<Function>,
    pub globals: Vec<String>,
}
