//! A directed acyclic graph of variables, each with its distribution if it has been given one.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{Local, States, Variable, VariableId};

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub variable: Arc<Variable>,
    /// Distinct, and in the order in which `local` uses them.
    pub parents: Vec<VariableId>,
    pub local: Option<Arc<Local>>,
}

/// Variables of which each is a parent of the next, and the last a parent of the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Cycle(pub Vec<VariableId>);

#[derive(Clone, Debug, Default)]
pub struct Network {
    nodes: Vec<Node>,
    children: Vec<Vec<VariableId>>,
    parents_first: Vec<VariableId>,
    has_reals: bool,
    has_every_table: bool,
    by_name: OnceLock<FxHashMap<String, VariableId>>,
}

impl Network {
    /// The nodes are in declared order, and have distinct names.
    pub fn new(nodes: Vec<Node>) -> Result<Network, Cycle> {
        let mut children = vec![Vec::new(); nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            for parent in &node.parents {
                children[parent.index()].push(VariableId::new(index));
            }
        }
        Ok(Network {
            parents_first: sort_parents_first(&nodes)?,
            has_reals: nodes.iter().any(|node| node.variable.is_real()),
            has_every_table: nodes.iter().all(|node| node.local.is_some()),
            by_name: OnceLock::new(),
            children,
            nodes,
        })
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Every variable, in declared order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = VariableId> + DoubleEndedIterator + Clone + use<> {
        (0..self.len()).map(VariableId::new)
    }

    /// Every variable, each after its parents.
    pub fn parents_first(&self) -> &[VariableId] {
        &self.parents_first
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    #[inline]
    pub fn variable(&self, id: VariableId) -> &Arc<Variable> {
        &self.nodes[id.index()].variable
    }

    pub fn name(&self, id: VariableId) -> &str {
        &self.variable(id).name
    }

    #[inline]
    pub fn states(&self, id: VariableId) -> &States {
        self.variable(id).states()
    }

    #[inline]
    pub fn parents(&self, id: VariableId) -> &[VariableId] {
        &self.nodes[id.index()].parents
    }

    /// In declared order.
    #[inline]
    pub fn children(&self, id: VariableId) -> &[VariableId] {
        &self.children[id.index()]
    }

    #[inline]
    pub fn local(&self, id: VariableId) -> Option<&Local> {
        self.nodes[id.index()].local.as_deref()
    }

    pub fn has_edge(&self, parent: VariableId, child: VariableId) -> bool {
        self.children(parent).binary_search(&child).is_ok()
    }

    /// Every pair of parent and child, in declared order of parents and then of children.
    pub fn edges(&self) -> impl Iterator<Item = (VariableId, VariableId)> {
        self.ids().flat_map(|parent| self.children(parent).iter().map(move |&child| (parent, child)))
    }

    pub fn find(&self, name: &str) -> Option<VariableId> {
        let index = || self.ids().map(|id| (self.name(id).to_owned(), id)).collect();
        self.by_name.get_or_init(index).get(name).copied()
    }

    pub fn has_reals(&self) -> bool {
        self.has_reals
    }

    pub fn has_every_table(&self) -> bool {
        self.has_every_table
    }
}

/// A depth-first walk up the edges, on its own stack because chains can be long.
fn sort_parents_first(nodes: &[Node]) -> Result<Vec<VariableId>, Cycle> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        OnPath,
        Placed,
    }
    let mut marks = vec![Mark::New; nodes.len()];
    let mut order = Vec::with_capacity(nodes.len());
    let mut path = Vec::new();
    for start in (0..nodes.len()).map(VariableId::new) {
        let mut next = Some(start);
        loop {
            match next.map(|id| (id, marks[id.index()])) {
                Some((id, Mark::New)) => {
                    marks[id.index()] = Mark::OnPath;
                    path.push((id, nodes[id.index()].parents.iter()));
                }
                Some((id, Mark::OnPath)) => {
                    let below = path.iter().rev().map(|(step, _)| *step).take_while(|&step| step != id);
                    return Err(Cycle(std::iter::once(id).chain(below).collect()));
                }
                Some((_, Mark::Placed)) => {}
                None => order.extend(path.pop().map(|(id, _)| id).inspect(|id| marks[id.index()] = Mark::Placed)),
            }
            let Some((_, parents)) = path.last_mut() else { break };
            next = parents.next().copied();
        }
    }
    Ok(order)
}
