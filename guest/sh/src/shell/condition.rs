//! `[[ ... ]]`

use syntax::ast::{Condition, Word};
use syntax::posix_regex::Flavor;
use syntax::text::{decode, encode};

use super::{Flow, Shell, options};
use crate::os::variables::Value;
use crate::tools::regex::Regex;
use crate::tools::test;

impl Shell {
    pub(super) async fn test_condition(&mut self, condition: &Condition) -> Flow {
        let holds = match condition {
            Condition::Any(operands) | Condition::All(operands) => {
                let mut status = 0;
                for operand in operands {
                    status = Box::pin(self.test_condition(operand)).await?;
                    if (status == 0) == matches!(condition, Condition::Any(_)) {
                        break;
                    }
                }
                return Ok(status);
            }
            Condition::Not(inner) => Box::pin(self.test_condition(inner)).await? != 0,
            Condition::Unary(operator, word) => {
                let operand = self.expand_text(word).await?;
                match operator.as_str() {
                    "-v" => self.is_set(&operand),
                    "-o" => options::SET.iter().any(|(name, _, on)| *name == operand && self.state.options.has(*on)),
                    _ => test::unary(&self.context, operator, &operand) == Some(true),
                }
            }
            Condition::Binary(left, operator, right) => return Box::pin(self.compare(left, operator, right)).await,
        };
        Ok(u8::from(!holds))
    }

    async fn compare(&mut self, left: &Word, operator: &str, right: &Word) -> Flow {
        let left = self.expand_text(left).await?;
        let holds = match operator {
            "=" | "==" | "!=" => self.matches(&left, right).await? != (operator == "!="),
            "=~" => {
                let pattern = self.expand_pattern(right).await?;
                return Ok(self.match_regex(&left, &pattern).unwrap_or(2));
            }
            _ => {
                let right = self.expand_text(right).await?;
                match test::integer_comparison(operator) {
                    Some(holds) => {
                        match self.calculate(&left).and_then(|left| Ok(left.cmp(&self.calculate(&right)?))) {
                            Ok(ordering) => holds(ordering),
                            Err(message) => {
                                self.complain(&message);
                                false
                            }
                        }
                    }
                    None => test::binary(&self.context, &left, operator, &right) == Some(Ok(true)),
                }
            }
        };
        Ok(u8::from(!holds))
    }

    pub(super) async fn matches(&mut self, subject: &str, pattern: &Word) -> Flow<bool> {
        let pattern = self.expand_pattern(pattern).await?;
        Ok(match self.state.options.has(options::NOCASEMATCH) {
            true => self.pattern(&pattern.to_lowercase()).matches(&subject.to_lowercase()),
            false => self.pattern(&pattern).matches(subject),
        })
    }

    fn match_regex(&mut self, subject: &str, pattern: &str) -> Result<u8, String> {
        let regex = Regex::cached(pattern, Flavor::Extended, self.state.options.has(options::NOCASEMATCH))?;
        let subject = encode(subject);
        let groups = regex.groups(&subject, 0)?.unwrap_or_default();
        let texts = groups.iter().map(|group| decode(&subject[group.clone().unwrap_or_default()]));
        self.context.variables.entry("BASH_REMATCH").value = Value::array(texts);
        Ok(u8::from(groups.is_empty()))
    }
}
