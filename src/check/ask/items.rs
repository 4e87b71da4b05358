//! The items on either side of a bar: bare variables, `*`, events, `do` and `likelihood`.

use itertools::Itertools;

use super::types::Type;
use crate::check::log::{Checked, each};
use crate::check::names::Context;
use crate::check::program::{Bare, Given, Item};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::VariableSet;
use crate::model::{Formula, VariableId, spelling};
use crate::source::Span;
use crate::syntax::ast::{Call, Expression, ExpressionKind};

/// One side of a bar, with the place and span of its `*`.
#[derive(Default)]
struct Side {
    given: Given,
    star: Option<(usize, Span)>,
}

/// Whether `*` takes in real variables.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Star {
    Discrete,
    Every,
}

impl Context<'_> {
    /// What stands before the bar and after it. No variable is bare twice.
    pub(super) fn both_sides(
        &self,
        before: &[Expression],
        after: &[Expression],
        star: Star,
    ) -> Checked<(Given, Given)> {
        let (before, after) = (self.side(before, false), self.side(after, true));
        let mut sides = [before?, after?];
        self.none_twice(&sides[0].given, &sides[1].given)?;
        for index in 0..2 {
            if let Some((place, span)) = sides[index].star {
                let rest = self.not_taken(&sides, star).map(|variable| Bare::new(variable, span)).collect_vec();
                sides[index].given.bare.splice(place..place, rest);
            }
        }
        let [before, after] = sides;
        Ok((before.given, after.given))
    }

    /// No variable is bare twice, or set twice. The usual question has nothing to compare, and is spared the sorting.
    fn none_twice(&self, before: &Given, after: &Given) -> Checked<()> {
        let place = |bare: &Bare| (bare.variable, bare.span);
        if before.bare.len() + after.bare.len() > 1 {
            self.each_once(before.bare.iter().chain(&after.bare).map(place))?;
        }
        let set = after.items.iter().filter_map(|(span, item)| Some((item.sets()?, *span)));
        if set.clone().next().is_some() {
            self.each_once(set.chain(after.bare.iter().filter(|bare| bare.is_set).map(place)))?;
        }
        Ok(())
    }

    /// The variables that are neither bare nor fixed.
    fn not_taken(&self, sides: &[Side; 2], star: Star) -> impl Iterator<Item = VariableId> {
        let mut taken = Vec::new();
        for given in sides.iter().map(|side| &side.given) {
            taken.extend(given.bare.iter().map(|bare| bare.variable));
            for (_, item) in &given.items {
                match item {
                    Item::State(variable, _) => taken.push(*variable),
                    Item::Event(event) => self.fixed_by(event, &mut taken),
                    _ => taken.extend(item.sets()),
                }
            }
        }
        let taken = VariableSet::of(self.network, &taken);
        self.network.ids().filter(move |&id| !taken.contains(id) && (star == Star::Every || !self.network.is_real(id)))
    }

    fn side(&self, written: &[Expression], is_after_bar: bool) -> Checked<Side> {
        let mut side = Side::default();
        side.given.items.reserve(if is_after_bar { written.len() } else { 0 });
        each(written.iter().map(|item| self.item(item, is_after_bar, &mut side)))?;
        Ok(side)
    }

    fn item(&self, item: &Expression, is_after_bar: bool, side: &mut Side) -> Checked<()> {
        let (span, given) = (item.span, &mut side.given);
        let bare = |variable| Bare::new(variable, span);
        match (&item.kind, self.as_variable(item)) {
            (_, Some(variable)) => given.bare.push(bare(variable)),
            (ExpressionKind::Everything, _) => side.star = side.star.or(Some((given.bare.len(), span))),
            (ExpressionKind::Call(call), _) if is_after_bar && call.function.text == "do" => {
                self.intervention(call, given)?
            }
            (ExpressionKind::Call(call), _) if is_after_bar && call.function.text == "likelihood" => {
                given.items.push((span, self.likelihood(call)?))
            }
            _ if self.is_set(item) => given.bare.extend(self.variables(item)?.into_iter().map(bare)),
            _ => given.items.push(match self.event(item)? {
                Formula::Is(variable, state) => (span, Item::State(variable, state)),
                event => (span, Item::Event(Box::new(event))),
            }),
        }
        Ok(())
    }

    fn intervention(&self, call: &Call, given: &mut Given) -> Checked<()> {
        if call.arguments.is_empty() || !call.given.is_empty() {
            return self.misused(call, "do(+J)");
        }
        let mut side = self.side(&call.arguments, false)?.given;
        side.bare.iter_mut().for_each(|bare| bare.is_set = true);
        let items = each(side.items.into_iter().map(|(span, item)| Ok((span, self.setting(item, span)?))))?;
        let set = side.bare.iter().map(|bare| bare.variable).chain(items.iter().filter_map(|(_, item)| item.sets()));
        if let Some(cause) = set.filter_map(|variable| self.scope.origins[variable.index()].ordered_by).min() {
            self.log.report(not_causal(call.span, cause));
        }
        given.bare.extend(side.bare);
        given.items.extend(items);
        Ok(())
    }

    /// An event inside `do`, as the intervention that brings it about.
    fn setting(&self, event: Item, span: Span) -> Checked<Item> {
        match event {
            Item::State(variable, state) => Ok(Item::SetState(variable, state)),
            Item::Event(ref event) if let Some((variable, value)) = event.as_reading() => {
                Ok(Item::SetValue(variable, Box::new(value.clone())))
            }
            _ => {
                self.type_error(span, "`do` sets a variable to one value", "write it like `do(+J)` or `do(W = rainy)`")
            }
        }
    }

    fn likelihood(&self, call: &Call) -> Checked<Item> {
        let usage = "likelihood(S, yes = 0.8, no = 0.1)";
        let Some((subject, weights)) =
            call.arguments.split_first().filter(|(_, weights)| !weights.is_empty() && call.given.is_empty())
        else {
            return self.misused(call, usage);
        };
        let id = self.listed_variable(subject)?;
        let (variable, span) = (self.network.variable(id), weights[0].span.to(weights[weights.len() - 1].span));
        self.discrete(&[Bare::new(id, subject.span)], "likelihood")?;
        let (list, Type::Numbers(names)) = (match weights {
            [list] if list.as_equation().is_none() => self.value(list)?,
            _ => self.numbers(weights, span)?,
        }) else {
            return self.misused(call, usage);
        };
        if variable.states().is_implicit() && names.iter().any(Option::is_none) {
            return self.log.fail(self.unnamed_weights(&spelling::name(&variable.name), &weights[0], span));
        }
        Ok(Item::Likelihood(id, Box::new(self.by_state(list, &names, variable)?)))
    }

    fn unnamed_weights(&self, name: &str, list: &Expression, span: Span) -> Diagnostic {
        let [one, other] = match &list.kind {
            ExpressionKind::List(items) if items.len() == 2 => [0, 1].map(|index| self.text(items[index].span)),
            _ => ["?".into(), "?".into()],
        };
        let spelled = |first, second| format!("likelihood({name}, {first} = {one}, {second} = {other})");
        Diagnostic::error(Code::Ambiguous, span, format!("which of these weights is for `{name}` being yes?"))
            .label("books disagree on whether yes or no comes first")
            .help(format!("name them:\n  {}\n  {}", spelled("yes", "no"), spelled("no", "yes")))
    }

    /// Refuses a bare real variable, which has no states to range over.
    pub(super) fn discrete(&self, bare: &[Bare], function: &str) -> Checked<()> {
        let Some(real) = bare.iter().find(|bare| self.network.is_real(bare.variable)) else { return Ok(()) };
        let name = spelling::name(self.network.name(real.variable));
        let give = format!("give it a value or an interval, as in `{name} = 30` or `{name} > 30`");
        let help = match function {
            "independent" | "mutual_information" => {
                "ask the graph with `_|_`, or the numbers with `correlation`".into()
            }
            "entropy" => format!("measure its spread with `sd({name})`"),
            "P" => give + ", or draw a curve with `plot`",
            _ => give,
        };
        let message = format!("`{name}` is real, so `{function}` cannot range over its states");
        self.type_error(real.span, message, help)
    }
}

fn not_causal(call: Span, order: Span) -> Diagnostic {
    Diagnostic::warning(Code::NotCausal, call, "`do` takes arrows as causes, but these arrows only follow an order")
        .also(order, "the order was chosen here")
        .help("intervene on a network whose edges run from cause to effect")
}
