//! The syntax tree.

use std::cell::OnceCell;
use std::rc::Rc;

pub type List = Vec<Item>;

pub struct Item {
    pub first: Pipeline,
    pub rest: Vec<(Connector, Pipeline)>,
    /// Present if the item ends in `&`.
    pub background: Option<Source>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Connector {
    And,
    Or,
}

pub struct Pipeline {
    pub negated: bool,
    pub timed: bool,
    pub stages: Vec<Command>,
}

pub struct Command {
    pub kind: CommandKind,
    pub redirects: Vec<Redirect>,
    pub line: u32,
}

pub enum CommandKind {
    Simple(Simple),
    Group(List),
    Subshell(List),
    If { branches: Vec<(List, List)>, otherwise: List },
    While { until: bool, condition: List, body: List },
    For { name: String, words: Option<Vec<Word>>, body: List },
    CountedFor { start: Word, condition: Word, step: Word, body: List },
    Case { subject: Word, arms: Vec<CaseArm> },
    Function(Rc<Function>),
    Arithmetic(Word),
    Condition(Condition),
}

#[derive(Default)]
pub struct Simple {
    pub assignments: Vec<Assignment>,
    pub arguments: Vec<Argument>,
    /// As written, for `$BASH_COMMAND`.
    pub text: Rc<str>,
}

pub enum Argument {
    Word(Word),
    /// An operand of `export` and its like, which is expanded as an assignment is.
    Assignment(Assignment),
}

pub struct Assignment {
    pub name: String,
    pub index: Option<Word>,
    pub append: bool,
    pub value: Assigned,
}

pub enum Assigned {
    Scalar(Word),
    /// Elements, each with its `[key]=` if it has one.
    Array(Vec<(Option<Word>, Word)>),
}

pub struct CaseArm {
    pub patterns: Vec<Word>,
    pub body: List,
    pub then: AfterArm,
}

#[derive(Clone, Copy, PartialEq)]
pub enum AfterArm {
    Stop,
    FallThrough,
    KeepMatching,
}

pub struct Function {
    pub name: String,
    pub body: Command,
    pub source: Source,
}

/// The inside of `[[ ]]`.
pub enum Condition {
    Any(Vec<Condition>),
    All(Vec<Condition>),
    Not(Box<Condition>),
    Unary(String, Word),
    Binary(Word, String, Word),
}

pub struct Redirect {
    pub fd: u32,
    /// In `{name}>file`, the variable that holds the descriptor in place of `fd`.
    pub variable: Option<String>,
    pub action: Redirection,
}

pub enum Redirection {
    Open(OpenMode, Word),
    Duplicate(Word),
    Document(Rc<Document>),
    String(Word),
}

#[derive(Clone, Copy, PartialEq)]
pub enum OpenMode {
    Read,
    Write,
    Clobber,
    Append,
    ReadWrite,
}

/// A here-document. Its text comes after the line that asks for it, so it is filled in later.
#[derive(Default)]
pub struct Document {
    pub body: OnceCell<Word>,
    /// As written, with the line that ends it.
    pub source: OnceCell<String>,
}

/// A command as it was written, for another shell process to read.
pub struct Source {
    pub text: String,
    /// The here-documents whose text follows the command's.
    pub documents: Vec<Rc<Document>>,
}

impl Source {
    pub fn script(&self) -> String {
        let mut script = format!("{}\n", self.text);
        script.extend(self.documents.iter().filter_map(|document| document.source.get()).map(String::as_str));
        script
    }
}

pub type Word = Vec<Part>;

#[derive(Clone)]
pub struct Part {
    pub kind: PartKind,
    pub quoted: bool,
}

#[derive(Clone)]
pub enum PartKind {
    Text(String),
    /// `~`, with the user name that follows it.
    Tilde(String),
    Parameter(Rc<Parameter>),
    Command(Rc<List>),
    Arithmetic(Word),
    /// `<(...)`, or `>(...)` if the list is the one that reads.
    Process {
        reads: bool,
        list: Rc<List>,
    },
}

impl Part {
    pub fn text(text: impl Into<String>, quoted: bool) -> Part {
        Part { kind: PartKind::Text(text.into()), quoted }
    }

    pub fn unquoted_text(&self) -> Option<&str> {
        match &self.kind {
            PartKind::Text(text) if !self.quoted => Some(text),
            _ => None,
        }
    }
}

/// The text of a word that has no quotes or expansions.
pub fn literal(word: &[Part]) -> Option<&str> {
    match word {
        [only] => only.unquoted_text(),
        _ => None,
    }
}

pub struct Parameter {
    pub name: String,
    pub index: Option<Index>,
    /// `${!name}`
    pub indirect: bool,
    pub operation: Operation,
}

pub enum Index {
    /// `[@]`, or `[*]` if joined.
    All {
        joined: bool,
    },
    One(Word),
}

pub enum Operation {
    Value,
    Length,
    /// `${!name[@]}`
    Keys,
    /// `${!prefix@}`
    Names,
    Fallback {
        kind: Fallback,
        if_empty: bool,
        word: Word,
    },
    Trim {
        suffix: bool,
        longest: bool,
        pattern: Word,
    },
    Replace {
        which: Occurrence,
        pattern: Word,
        replacement: Word,
    },
    Slice {
        offset: Word,
        length: Option<Word>,
    },
    ChangeCase {
        upper: bool,
        all: bool,
    },
    Quote,
    /// An error only once it is expanded, since scripts test for a shell before using its forms.
    Invalid,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    Use,
    Assign,
    Fail,
    Alternative,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Occurrence {
    First,
    Every,
    Prefix,
    Suffix,
}
