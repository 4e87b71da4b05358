//! An order in which to eliminate the unknowns of sparse equations, so that they stay sparse.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Each unknown's place in the order. It is greedy: next is always the one with the fewest neighbours, counted once
/// for each group that they share.
pub fn places(count: usize, groups: impl Iterator<Item = Vec<usize>>) -> Vec<usize> {
    let mut graph = Graph { groups: Vec::new(), groups_of: vec![Vec::new(); count], costs: vec![(0, 0); count] };
    groups.for_each(|group| graph.add(group));
    let mut queue: BinaryHeap<_> =
        graph.costs.iter().enumerate().map(|(unknown, &cost)| Reverse((cost, unknown))).collect();
    let (mut places, mut next) = (vec![None; count], 0);
    while let Some(Reverse((cost, unknown))) = queue.pop() {
        if places[unknown].is_none() && cost == graph.costs[unknown] {
            places[unknown] = Some(next);
            next += 1;
            queue.extend(graph.eliminate(unknown).into_iter().map(|other| Reverse((graph.costs[other], other))));
        }
    }
    places.into_iter().flatten().collect()
}

struct Graph {
    /// Unknowns that are tied together. A group is emptied when it is merged into another.
    groups: Vec<Vec<usize>>,
    groups_of: Vec<Vec<usize>>,
    /// Each unknown's neighbours and groups.
    costs: Vec<(usize, usize)>,
}

impl Graph {
    fn add(&mut self, group: Vec<usize>) {
        for &member in &group {
            self.groups_of[member].push(self.groups.len());
            self.costs[member].0 += group.len() - 1;
            self.costs[member].1 += 1;
        }
        self.groups.push(group);
    }

    /// Merges the unknown's groups, and gives its neighbours.
    fn eliminate(&mut self, unknown: usize) -> Vec<usize> {
        let mut neighbours = Vec::new();
        for group in std::mem::take(&mut self.groups_of[unknown]) {
            let members = std::mem::take(&mut self.groups[group]);
            for &member in &members {
                self.costs[member].0 -= members.len() - 1;
                self.costs[member].1 -= 1;
            }
            neighbours.extend(members.into_iter().filter(|&member| member != unknown));
        }
        neighbours.sort_unstable();
        neighbours.dedup();
        self.add(neighbours.clone());
        neighbours
    }
}
