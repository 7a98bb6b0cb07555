//! Word expansion.

use syntax::ast::{Operation, Part, PartKind, literal};
use syntax::pattern::Pattern;
use syntax::{Parser, braces};

use super::fields::{Fields, Goal, may_be_pattern};
use super::{Flow, Shell, options};

impl Shell {
    /// Appends the arguments that `word` stands for.
    pub(super) async fn expand_fields(&mut self, word: &[Part], out: &mut Vec<String>) -> Flow<()> {
        if self.state.options.has(options::BRACEEXPAND) && braces::may_expand(word) {
            return Box::pin(self.expand_braces(word, out)).await;
        }
        match literal(word) {
            Some(text) if !may_be_pattern(text) => out.push(text.to_owned()),
            _ => self.split_and_glob(word, out).await?,
        }
        Ok(())
    }

    async fn expand_braces(&mut self, word: &[Part], out: &mut Vec<String>) -> Flow<()> {
        for word in braces::expand(word).map_err(|_| self.error("brace expansion is too large"))? {
            self.split_and_glob(&word, out).await?;
        }
        Ok(())
    }

    async fn split_and_glob(&mut self, word: &[Part], out: &mut Vec<String>) -> Flow<()> {
        let mut fields = Fields::new(Goal::Fields);
        self.expand(word, &mut fields, false).await?;
        let options = self.state.options;
        for field in fields.finished.into_iter().chain(fields.current) {
            match field.pattern.filter(|_| !options.has(options::NOGLOB)).and_then(|pattern| self.glob(&pattern)) {
                Some(paths) if paths.is_empty() && options.has(options::FAILGLOB) => {
                    return Err(self.error(&format!("no match: {}", field.text)));
                }
                Some(paths) if !paths.is_empty() || options.has(options::NULLGLOB) => out.extend(paths),
                _ => out.push(field.text),
            }
        }
        Ok(())
    }

    async fn expand_whole(&mut self, word: &[Part], goal: Goal) -> Flow<String> {
        let mut fields = Fields::new(goal);
        self.expand(word, &mut fields, false).await?;
        Ok(fields.current.unwrap_or_default().text)
    }

    pub(super) fn expand_text(&mut self, word: &[Part]) -> impl Future<Output = Flow<String>> {
        self.expand_whole(word, Goal::Text)
    }

    /// The text of a pattern or regular expression, with what was quoted escaped.
    pub(super) fn expand_pattern(&mut self, word: &[Part]) -> impl Future<Output = Flow<String>> {
        self.expand_whole(word, Goal::Pattern)
    }

    pub(super) fn pattern(&self, text: &str) -> Pattern {
        if self.state.bash { Pattern::extended(text) } else { Pattern::new(text) }
    }

    pub(super) async fn expand_arithmetic(&mut self, word: &[Part]) -> Flow<i64> {
        let value = match word {
            [Part { kind: PartKind::Text(text), .. }] => self.calculate(text),
            _ => {
                let text = Box::pin(self.expand_text(word)).await?;
                self.calculate(&text)
            }
        };
        value.map_err(|message| self.error(&message))
    }

    async fn expand_template(&mut self, template: String) -> Option<String> {
        let word = Parser::new(template, self.state.line).template().ok()?;
        let (options, status) = (self.state.options, self.substitution_status);
        self.state.options.set(options::XTRACE, false);
        let text = self.expand_text(&word).await;
        (self.state.options, self.substitution_status) = (options, status);
        text.ok()
    }

    /// The value of `PS1` or the like, as it is shown.
    pub async fn expand_prompt(&mut self, name: &str) -> String {
        let template = crate::interactive::prompt_escapes(self.context.variables.get(name).unwrap_or_default(), self);
        self.expand_template(template.clone()).await.unwrap_or(template)
    }

    /// In an `operand` such as that of `${a:-b c}`, unquoted text is split too.
    pub(super) async fn expand(&mut self, word: &[Part], fields: &mut Fields, operand: bool) -> Flow<()> {
        for Part { kind, quoted } in word {
            let quoted = *quoted;
            match kind {
                PartKind::Text(text) if operand => self.emit(text, quoted, fields),
                PartKind::Text(text) => fields.push(text, quoted),
                PartKind::Tilde(user) => fields.push(&self.home(user).unwrap_or_else(|| format!("~{user}")), true),
                PartKind::Parameter(parameter) => {
                    if matches!(parameter.operation, Operation::Value)
                        && parameter.index.is_none()
                        && !parameter.indirect
                    {
                        let found = self.parameter(&parameter.name);
                        let found = self.require(found, &parameter.name)?;
                        self.emit_found(&found, quoted, fields);
                    } else {
                        Box::pin(self.expand_parameter(parameter, quoted, fields)).await?;
                    }
                }
                PartKind::Command(list) => {
                    let output = Box::pin(self.substitute_command(list)).await?;
                    self.emit(&output, quoted, fields);
                }
                PartKind::Arithmetic(word) => {
                    let value = self.expand_arithmetic(word).await?;
                    self.emit(&value.to_string(), quoted, fields);
                }
                PartKind::Process { reads, list } => fields.push(&self.substitute_process(list.clone(), *reads)?, true),
            }
        }
        Ok(())
    }

    pub fn separators(&self) -> &str {
        self.context.variables.get("IFS").unwrap_or(" \t\n")
    }

    /// Adds the result of an expansion.
    pub(super) fn emit(&self, text: &str, quoted: bool, fields: &mut Fields) {
        if quoted || fields.goal != Goal::Fields {
            fields.push(text, quoted)
        } else {
            fields.split(text, self.separators())
        }
    }

    fn home(&self, user: &str) -> Option<String> {
        let name = match user {
            "" => "HOME",
            "+" => "PWD",
            "-" => "OLDPWD",
            _ if user == crate::tools::system::USER => "HOME",
            _ => return None,
        };
        self.context.variables.get(name).map(String::from)
    }
}
