//! The things that are multiplied.

use crate::model::{Formula, Known, Local, Network, Number, State, VariableId};

#[derive(Clone, Debug)]
pub struct Factor {
    pub source: Source,
    /// Its variables that are still free.
    pub scope: Vec<VariableId>,
    /// Its other variables, with the states that they are held at.
    pub fixed: Vec<(VariableId, State)>,
}

#[derive(Clone, Debug)]
pub enum Source {
    /// A variable's own table.
    Table(VariableId),
    /// 1 where the event holds, and 0 elsewhere.
    Event(Formula),
    Likelihood(Vec<VariableId>, Vec<Number>),
    /// The cells of an earlier step, and their variables.
    Step(usize, Vec<VariableId>),
}

impl Factor {
    pub fn new(network: &Network, source: Source, held: impl Fn(VariableId) -> Option<State>) -> Factor {
        let variables = match &source {
            Source::Table(variable) => [network.parents(*variable), &[*variable]].concat(),
            Source::Event(event) => event.variables(),
            Source::Likelihood(variables, _) | Source::Step(_, variables) => variables.clone(),
        };
        let fixed = variables.iter().filter_map(|&id| Some((id, held(id)?))).collect();
        Factor { source, scope: variables.into_iter().filter(|&id| held(id).is_none()).collect(), fixed }
    }

    /// With nothing held fixed.
    pub fn free(network: &Network, source: Source) -> Factor {
        Factor::new(network, source, |_| None)
    }
}

/// The entry of a discrete variable's table for a case, which has a state for every variable of the network.
pub fn entry(network: &Network, variable: VariableId, case: &[State]) -> Number {
    let (states, parents, state) = (network.states(variable), network.parents(variable), case[variable.index()]);
    match network.local(variable) {
        Some(Local::Table(table)) => table.cell(place(network, parents, case) * states.len() + state.index()),
        Some(Local::Gate(formula)) => {
            let known = known(network, case);
            formula.evaluate(&known).equals(&known(variable).value).into()
        }
        Some(Local::NoisyOr(gate)) => {
            let is_on = |id: VariableId| network.states(id).yes() == Some(case[id.index()]);
            let causes = gate.strengths.iter().zip(parents).filter(|(_, parent)| is_on(**parent));
            let strengths = causes.map(|(strength, _)| strength).chain([&gate.leak]);
            // Adding up the chance of yes keeps its digits when it is tiny, as taking the other from 1 would not.
            let (on, off) = strengths.fold((Number::ZERO, Number::ONE), |(on, off), strength| {
                (on + &off * strength, off * (Number::ONE - strength))
            });
            if is_on(variable) { on } else { off }
        }
        Some(Local::Cases(_)) | None => Number::Undefined,
    }
}

pub fn known(network: &Network, case: &[State]) -> impl Fn(VariableId) -> Known {
    |id| Known::state(network.variable(id), case[id.index()])
}

/// Where a case is in a table over some variables.
pub fn place(network: &Network, variables: &[VariableId], case: &[State]) -> usize {
    variables.iter().fold(0, |place, &id| place * network.states(id).len() + case[id.index()].index())
}
