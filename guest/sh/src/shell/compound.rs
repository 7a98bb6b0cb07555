//! Groups, branches and loops.

use syntax::ast::{AfterArm, CaseArm, Command, CommandKind, List, Word};

use super::redirect::Saved;
use super::{Flow, Shell, Unwind};

/// What decides whether a loop runs its body again.
enum Driver<'a> {
    While { until: bool, condition: &'a List },
    Each { name: &'a str, values: std::vec::IntoIter<String> },
    Counted { next: &'a Word, condition: &'a Word, step: &'a Word },
}

impl Shell {
    pub(super) async fn run_compound(&mut self, command: &Command, saved: &mut Saved, last: bool) -> Flow {
        if !command.redirects.is_empty() && !Box::pin(self.redirect(&command.redirects, saved)).await? {
            self.state.status = self.failure_status();
            return Box::pin(self.handle_failure()).await.map(|()| self.state.status);
        }
        let list = match &command.kind {
            CommandKind::Group(list) => list,
            CommandKind::Subshell(list) if last && self.traps.is_empty() => list,
            CommandKind::Subshell(list) => return Ok(Box::pin(self.subshell().run_to_end(list)).await),
            CommandKind::If { branches, otherwise } => 'chosen: {
                for (condition, body) in branches {
                    if self.test_list(condition).await? == 0 {
                        break 'chosen body;
                    }
                }
                otherwise
            }
            CommandKind::While { until, condition, body } => {
                return Box::pin(self.run_loop(Driver::While { until: *until, condition }, body)).await;
            }
            CommandKind::For { name, words, body } => {
                let mut values = Vec::new();
                match words {
                    None => values.extend(self.state.positional.iter().cloned()),
                    Some(words) => {
                        for word in words {
                            self.expand_fields(word, &mut values).await?;
                        }
                    }
                }
                return Box::pin(self.run_loop(Driver::Each { name, values: values.into_iter() }, body)).await;
            }
            CommandKind::CountedFor { start, condition, step, body } => {
                return Box::pin(self.run_loop(Driver::Counted { next: start, condition, step }, body)).await;
            }
            CommandKind::Case { subject, arms } => return Box::pin(self.run_case(subject, arms, last)).await,
            CommandKind::Arithmetic(word) => {
                return match self.expand_arithmetic(word).await {
                    Err(Unwind::Error) => Ok(1),
                    value => Ok(u8::from(value? == 0)),
                };
            }
            CommandKind::Condition(condition) => return self.test_condition(condition).await,
            CommandKind::Simple(_) | CommandKind::Function(_) => unreachable!("not a compound command"),
        };
        self.run_list(list, last).await
    }

    async fn run_loop(&mut self, mut driver: Driver<'_>, body: &List) -> Flow {
        self.state.loops += 1;
        let mut status = 0;
        let flow = loop {
            let round = match self.advance(&mut driver).await {
                Ok(true) => self.run_list(body, false).await,
                Ok(false) => break Ok(status),
                Err(unwind) => Err(unwind),
            };
            status = match round {
                Ok(status) => status,
                Err(Unwind::Continue(1)) => 0,
                Err(Unwind::Continue(levels)) => break Err(Unwind::Continue(levels - 1)),
                Err(Unwind::Break(1)) => break Ok(0),
                Err(Unwind::Break(levels)) => break Err(Unwind::Break(levels - 1)),
                unwind => break unwind,
            };
        };
        self.state.loops -= 1;
        flow
    }

    async fn advance(&mut self, driver: &mut Driver<'_>) -> Flow<bool> {
        match driver {
            Driver::While { until, condition } => Ok((self.test_list(condition).await? == 0) != *until),
            Driver::Each { name, values } => match values.next() {
                Some(value) => self.set(name, value).map(|()| true).map_err(|message| self.error(&message)),
                None => Ok(false),
            },
            Driver::Counted { next, condition, step } => {
                self.expand_arithmetic(std::mem::replace::<&Word>(next, step)).await?;
                let condition = self.expand_text(condition).await?;
                Ok(condition.trim().is_empty() || self.calculate(&condition).map_err(|m| self.error(&m))? != 0)
            }
        }
    }

    async fn run_case(&mut self, subject: &Word, arms: &[CaseArm], last: bool) -> Flow {
        let subject = self.expand_text(subject).await?;
        let (mut status, mut falling) = (0, false);
        for arm in arms {
            let mut chosen = falling;
            for pattern in &arm.patterns {
                chosen = chosen || self.matches(&subject, pattern).await?;
            }
            if chosen {
                status = self.run_list(&arm.body, last && arm.then == AfterArm::Stop).await?;
                if arm.then == AfterArm::Stop {
                    break;
                }
            }
            falling = chosen && arm.then == AfterArm::FallThrough;
        }
        Ok(status)
    }
}
