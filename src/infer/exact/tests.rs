//! The engine against brute force and closed forms.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::{Engine, possible_values};
use crate::infer::{Failure, Precision};
use crate::model::{Cases, Formula, Network, Number, Query, State, VariableId};
use crate::monitor::Unattended;
use crate::testing::{Random, Shape, assert_agree, oracle};

fn engine() -> Engine {
    Engine::new(Arc::new(Unattended))
}

/// Several questions on each of several networks, with fractions and with doubles.
fn for_random_networks(mut check: impl FnMut(&mut Engine, &Arc<Network>, &mut Random)) {
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let network = random.network(Shape { exact: seed % 2 == 0, zeros: 0.3, ..Shape::default() });
        let mut engine = engine();
        (0..6).for_each(|_| check(&mut engine, &network, &mut random));
    }
}

#[test]
fn tables_agree_with_brute_force() {
    for_random_networks(|engine, network, random| {
        let query = random.query(network);
        match (engine.probability(network, &query, Precision::Automatic), oracle::probability(network, &query)) {
            (Ok(found), Ok(expected)) => assert_agree(&found, &expected, &query),
            (found, expected) => assert_eq!(found, expected, "{query:?}"),
        }
    });
}

#[test]
fn marginals_agree_with_brute_force() {
    for_random_networks(|engine, network, random| {
        let (variables, given) = (random.variables(network, 6), random.observations(network));
        let found = engine.marginals(network, &variables, &given, Precision::Automatic);
        let Ok(cases) = oracle::weighted_cases(network, &given) else {
            return assert_eq!(found, Err(Failure::Impossible), "{given:?}");
        };
        let total: Number = cases.iter().map(|(_, weight)| weight).sum();
        for (found, variable) in found.unwrap().iter().zip_eq(&variables) {
            let with = |state| cases.iter().filter(move |(case, _)| case[variable.index()] == state);
            let chance = |state| with(state).map(|(_, weight)| weight).sum::<Number>() / &total;
            assert_agree(found, &network.states(*variable).all().map(chance).collect_vec(), &given);
        }
    });
}

#[test]
fn the_likeliest_case_agrees_with_brute_force() {
    for_random_networks(|engine, network, random| {
        let over = if random.chance(0.5) { network.ids().collect() } else { random.variables(network, 4) };
        let query = Query { over, given: random.observations(network), ..Query::default() };
        let found = engine.most_likely(network, &query.over, &query.given, Precision::Automatic);
        let Ok(cells) = oracle::probability(network, &query) else {
            return assert_eq!(found, Err(Failure::Impossible), "{query:?}");
        };
        let found = found.unwrap();
        let place = |place, (&id, state): (&VariableId, &State)| place * network.states(id).len() + state.index();
        assert!(cells[query.over.iter().zip(&found.states).fold(0, place)].equals(&found.probability), "{query:?}");
        assert!(cells.iter().all(|cell| !found.probability.is_less(cell)), "{query:?}");
        assert_eq!(found.tied, cells.iter().filter(|cell| cell.equals(&found.probability)).count() > 1, "{query:?}");
    });
}

#[test]
fn values_of_formulas_agree_with_brute_force() {
    for_random_networks(|engine, network, random| {
        let (formula, given) = (random.quantity(network), random.states(network, 1));
        let value = |case: &[State]| formula.evaluate(&oracle::known(network, case)).as_integer().unwrap();
        assert_eq!(possible_values(network, &formula).unwrap(), every_value(network, &formula), "{formula:?}");
        let Ok(cases) = oracle::weighted_cases(network, &given) else { return };
        let total: Number = cases.iter().map(|(_, weight)| weight).sum();
        let mut expected = BTreeMap::new();
        for (case, weight) in &cases {
            let chance = expected.entry(value(case)).or_insert(Number::ZERO);
            *chance = weight / &total + &*chance;
        }
        let found = engine.values(network, &formula, &given, Precision::Automatic).unwrap();
        let found = found.into_iter().flat_map(|(value, chance)| [value, chance]).collect_vec();
        let expected = expected.into_iter().flat_map(|(value, chance)| [Number::integer(value), chance]).collect_vec();
        assert_agree(&found, &expected, &formula);
    });
}

fn every_value(network: &Network, formula: &Formula) -> Vec<Number> {
    let (mut cases, mut values) = (Cases::new(network.ids().map(|id| network.states(id).len())), Vec::new());
    while let Some(case) = cases.advance() {
        values.extend(formula.evaluate(&oracle::known(network, case)).as_integer());
    }
    values.into_iter().sorted().dedup().map(Number::integer).collect()
}
