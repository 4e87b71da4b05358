//! A question with its real variables solved, so that the discrete engine can finish it.

use std::sync::Arc;

use super::blocks::{Evidence, Wanted};
use super::effort::Effort;
use super::solve::{Part, Solved, Solver};
use super::weight::settle;
use super::{Attempt, Setback};
use crate::infer::exact::Engine;
use crate::infer::{Outcome, Precision};
use crate::model::{
    Cpt, Domain, Family, Formula, Local, Network, Node, Number, Observation, Query, State, States, Variable, VariableId,
};

/// A scope with up to this many cases gets a variable that names its case, so that one sweep serves all of them.
const FEW_CASES: usize = 64;

pub struct Reduced {
    /// Discrete variables with real parents are uniform roots here, and their rows are in the likelihoods.
    pub network: Arc<Network>,
    pub given: Vec<Observation>,
    /// With `factor`, what stands for the real events or the density that is asked.
    events: Vec<Formula>,
    factor: Number,
    has_atoms: bool,
    sources: Vec<Source>,
}

/// A block that has some of the wanted quantities.
struct Source {
    quantities: Vec<usize>,
    scope: Vec<VariableId>,
    parts: Vec<Vec<Part>>,
}

/// The distribution of some of the wanted quantities.
pub struct Mixture {
    /// Their places among all that are wanted.
    pub quantities: Vec<usize>,
    pub parts: Vec<Part>,
}

impl Reduced {
    pub fn new(engine: &Engine, network: &Arc<Network>, evidence: &Evidence, wanted: &Wanted) -> Attempt<Reduced> {
        let (blocks, weighed) = evidence.blocks(wanted);

        let (mut given, mut factor, mut has_atoms) = (evidence.discrete.clone(), Number::ONE, false);
        let (mut changes, mut events, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        for block in blocks {
            let discrete = block.variables.iter().filter(|&&id| !network.variable(id).is_real());
            changes.extend(discrete.map(|&id| (id, uniform_root(network, id))));
            let solver = Solver { evidence, wanted, weighed: &weighed, effort: Effort::new(&**engine.monitor()) };
            let is_asked = block.is_asked(wanted) || !block.quantities.is_empty();
            let is_idle = !is_asked && block.scope.is_empty() && block.conditions.is_empty();
            let Solved { likelihoods, asked, parts, has_atoms: own_atoms } = match solver.solve(&block) {
                // It only had to be shown that this block's evidence is possible.
                Err(Setback::TooHard)
                    if is_idle && block.variables.iter().all(|&id| rules_nothing_out(evidence, id)) =>
                {
                    continue;
                }
                solved => solved?,
            };
            has_atoms |= own_atoms;
            if likelihoods.iter().any(|likelihood| *likelihood != likelihoods[0]) {
                given.push(Observation::Likelihood(block.scope.clone(), likelihoods));
            }
            if let Some(asked) = asked {
                let greatest = asked
                    .iter()
                    .fold(&asked[0], |most, next| if most.to_wide() < next.to_wide() { next } else { most });
                factor = factor * greatest;
                if !greatest.is_zero() && asked.iter().any(|share| share != greatest) {
                    let rows = asked
                        .iter()
                        .map(|share| share / greatest)
                        .flat_map(|chance| [chance.clone(), (Number::ONE - chance).abs()]);
                    let id = VariableId::new(network.len() + events.len());
                    changes.push((id, helper(id, &block.scope, 2, rows.collect())));
                    events.push(Formula::Is(id, State::new(0)));
                }
            }
            if !block.quantities.is_empty() {
                sources.push(Source { quantities: block.quantities, scope: block.scope, parts });
            }
        }
        Ok(Reduced { network: changed(network, changes), given, events, factor, has_atoms, sources })
    }

    /// The query, together with the real events or the density that was asked. Its own observations are not used.
    pub fn probability(self, engine: &mut Engine, mut query: Query, precision: Precision) -> Outcome<Vec<Number>> {
        query.event.extend(self.events.iter().cloned());
        let cells = engine.probability(&self.network, &Query { given: self.given.clone(), ..query }, precision)?;
        Ok(cells
            .into_iter()
            .map(|cell| if cell.is_defined() { self.settle(cell * &self.factor) } else { cell })
            .collect())
    }

    /// The marginals of some discrete variables, and the distributions of the wanted quantities.
    pub fn marginals(
        mut self,
        engine: &mut Engine,
        discrete: &[VariableId],
        precision: Precision,
    ) -> Outcome<(Vec<Vec<Number>>, Vec<Mixture>)> {
        let (sources, mut asked, mut helpers) = (std::mem::take(&mut self.sources), discrete.to_vec(), Vec::new());
        let mut is_swept = Vec::new();
        for Source { scope, parts, .. } in &sources {
            let (cases, before) = (parts.len(), asked.len());
            if let [variable] = scope[..] {
                asked.push(variable);
            } else if !scope.is_empty() && sources.len() > 1 && cases <= FEW_CASES {
                let id = VariableId::new(self.network.len() + helpers.len());
                helpers.push((
                    id,
                    helper(id, scope, cases, (0..cases * cases).map(|cell| (cell % (cases + 1) == 0).into()).collect()),
                ));
                asked.push(id);
            }
            is_swept.push(asked.len() > before);
        }
        let (network, mut distinct) = (changed(&self.network, helpers), asked.clone());
        distinct.sort_unstable();
        distinct.dedup();
        let swept = if distinct.is_empty() {
            Vec::new()
        } else {
            engine.marginals(&network, &distinct, &self.given, precision)?
        };
        let settled = |cells: &[Number]| cells.iter().map(|cell| self.settle(cell.clone())).collect::<Vec<_>>();
        let mut found = asked.iter().map(|id| settled(&swept[distinct.partition_point(|other| other < id)]));
        let marginals = found.by_ref().take(discrete.len()).collect();

        let mut is_checked = !distinct.is_empty();
        let mixtures = sources.into_iter().zip(is_swept).map(|(Source { quantities, scope, parts }, is_swept)| {
            let chances = if is_swept {
                found.next().unwrap_or_default()
            } else if std::mem::replace(&mut is_checked, true) && scope.is_empty() {
                vec![Number::ONE]
            } else {
                let query = Query { over: scope, given: self.given.clone(), ..Query::default() };
                settled(&engine.probability(&self.network, &query, precision)?)
            };
            let parts = parts.into_iter().zip(&chances).flat_map(|(parts, chance)| {
                parts.into_iter().map(|part| Part { share: self.settle(part.share * &*chance), ..part })
            });
            Ok(Mixture { quantities, parts: parts.filter(|part| !part.share.is_zero()).collect() })
        });
        Ok((marginals, mixtures.collect::<Outcome<_>>()?))
    }

    pub fn settle(&self, number: Number) -> Number {
        if self.has_atoms { settle(number) } else { number }
    }
}

/// Whether a variable is hidden, or can have its observed value whatever its parents are.
fn rules_nothing_out(evidence: &Evidence, variable: VariableId) -> bool {
    let is_soft = |family: &Family| matches!(family, Family::Normal { .. } | Family::Sigmoid { .. });
    evidence.is_hidden_real(variable)
        || matches!(evidence.network.local(variable), Some(Local::Cases(families)) if families.iter().all(is_soft))
}

/// The same network if nothing changes, so that the engine can reuse its plans.
fn changed(network: &Arc<Network>, changes: Vec<(VariableId, Node)>) -> Arc<Network> {
    if changes.is_empty() {
        return network.clone();
    }
    Arc::new(network.with_nodes(changes).expect("new roots and new leaves make no cycle"))
}

fn uniform_root(network: &Network, variable: VariableId) -> Node {
    let count = network.states(variable).len();
    let table = Cpt::from_numbers(vec![Number::ONE / Number::integer(count); count]);
    Node {
        variable: network.variable(variable).clone(),
        parents: Vec::new(),
        local: Some(Arc::new(Local::Table(table))),
    }
}

/// A discrete leaf, with a name that no script can write.
fn helper(id: VariableId, parents: &[VariableId], states: usize, cells: Vec<Number>) -> Node {
    let domain = Domain::Discrete(Arc::new(States::new((0..states).map(|state| format!("case {state}")))));
    let variable = Arc::new(Variable { name: format!("`{}", id.index()), label: None, domain });
    Node { variable, parents: parents.to_vec(), local: Some(Arc::new(Local::Table(Cpt::from_numbers(cells)))) }
}
