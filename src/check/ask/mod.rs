//! Questions: `query`, `assert`, `let`, `ask`, `explain`, `draw` and `plot`.

mod answers;
mod arguments;
mod arithmetic;
mod calls;
mod comparisons;
mod conditions;
mod events;
mod items;
mod methods;
mod probabilities;
mod sets;
mod shows;
mod types;
mod values;

use std::sync::Arc;

pub(super) use types::Type;

use super::Checker;
use super::log::{Checked, Reported};
use super::names::Context;
use super::program::{Action, Question, Slot, Task};
use super::scope::{Let, Meaning};
use crate::diagnostic::{Code, Diagnostic};
use crate::infer::Method;
use crate::model::Value;
use crate::source::{Sources, Span};
use crate::syntax::ast::{self, Expression, Meant, Name, Statement, StatementKind};

impl Checker<'_, '_> {
    pub(super) fn question(&mut self, statement: &Statement) {
        let plain = |span, task| Question { span, task, method: Method::default(), within: None };
        let subject = || after_keyword(statement.span, self.surroundings.sources);
        let question = match &statement.kind {
            StatementKind::Query(question) => self.asking(question, Context::query),
            StatementKind::Assert(question) => self.asking(question, Context::assertion),
            StatementKind::Let(name, question) => self.binding(name, question, false),
            StatementKind::Ask(name, question) => self.binding(name, question, true),
            StatementKind::Explain(question) => self.asking(question, Context::explanation),
            StatementKind::Draw(Some(question)) => self.asking(question, Context::drawing),
            StatementKind::Plot(question) => self.asking(question, Context::plot),
            StatementKind::Draw(None) => Ok(plain(statement.span, Task::DrawGraph)),
            StatementKind::PlotFormulas(plot) => {
                self.context().plot_of_formulas(plot).map(|task| plain(subject(), task))
            }
            StatementKind::ExplainReorder(names) => {
                let order = self.context().ordering(names, statement.span);
                order.map(|order| plain(subject(), Task::ExplainReorder(order)))
            }
            StatementKind::Answer(_, Some(value)) => return self.context().answer(value),
            StatementKind::Broken(broken) if broken.meant == Meant::Let => {
                broken.names.iter().for_each(|name| self.bind(name, None, None));
                return;
            }
            _ => return,
        };
        match (question, self.log.take_refusal()) {
            _ if self.scope.damage.to_network => {}
            (Ok(question), _) => self.push(statement.span, Action::Question(Box::new(question))),
            (Err(Reported), Some(refusal)) => self.push(statement.span, Action::Refuse(Box::new(refusal))),
            (Err(Reported), None) => {}
        }
    }

    fn asking<'s>(
        &'s self,
        question: &ast::Question,
        task: impl FnOnce(&Context<'s>, &Expression) -> Checked<Task>,
    ) -> Checked<Question> {
        let context = Context { has_tolerance: question.within.is_some(), ..self.context() };
        let task = task(&context, &question.expression);
        let within = question.within.as_deref().map(|tolerance| context.tolerance(tolerance)).transpose();
        let method = question.method.as_deref().map_or(Ok(Method::default()), |method| context.method(method));
        Ok(Question { span: question.expression.span, task: task?, method: method?, within: within?.map(Box::new) })
    }

    fn binding(&mut self, name: &Name, question: &ast::Question, is_ask: bool) -> Checked<Question> {
        let (mut of_type, mut set) = (None, None);
        let question = self.asking(question, |context, expression| {
            let (term, found) = context.value(expression)?;
            set = term.as_value().filter(|value| matches!(value, Value::Set(_) | Value::Edges(_))).cloned();
            of_type = Some(found);
            Ok(if is_ask {
                Task::Ask(name.text.clone(), Slot(name.span), term)
            } else {
                Task::Let(Slot(name.span), term)
            })
        });
        if !matches!(self.scope.meaning(&name.text), Some(Meaning::Let(_))) {
            self.name_is_free(name)?;
        }
        self.bind(name, of_type.filter(|_| question.is_ok()), set);
        if is_ask {
            self.asked_once(name)?;
        }
        question
    }

    /// At the prompt, an `ask` may be given again.
    fn asked_once(&mut self, name: &Name) -> Checked<()> {
        let Some(first) = self.asked.insert(name.text.clone(), name.span).filter(|_| !self.is_entry) else {
            return Ok(());
        };
        let error = Diagnostic::error(Code::Duplicate, name.span, format!("`{}` is asked twice", name.text));
        let help = "answers are matched by name, so give each `ask` its own";
        self.log.fail(error.also(first, "first asked here").help(help))
    }

    fn bind(&mut self, name: &Name, of_type: Option<Type>, set: Option<Value>) {
        Arc::make_mut(&mut self.scope.lets).insert(name.text.clone(), Let { slot: Slot(name.span), of_type, set });
    }
}

fn after_keyword(statement: Span, sources: &Sources) -> Span {
    let rest = sources.snippet(statement).trim_start_matches(char::is_alphabetic).trim_start();
    Span::new(statement.file, statement.range().end - rest.len()..statement.range().end)
}

impl Context<'_> {
    fn query(&self, expression: &Expression) -> Checked<Task> {
        let (term, of_type) = self.value(expression)?;
        let hint = match &of_type {
            Type::Event(_) if expression.as_name().is_none() => return self.not_a_probability(expression),
            Type::Table(shape) if shape.is_sum => shape.whole.as_ref().map(|whole| {
                let message = "this adds whole distributions cell by cell, and some cells are not probabilities";
                Box::new(Diagnostic::warning(Code::Type, expression.span, message).help(whole.advice(self)))
            }),
            _ => None,
        };
        Ok(Task::Query { term, hint })
    }

    fn assertion(&self, expression: &Expression) -> Checked<Task> {
        self.condition(expression).map(Task::Assert)
    }
}
