//! Which function a call names, and the functions of the graph.

use std::sync::Arc;

use super::sets::KIN;
use super::types::{Type, Typed};
use crate::check::log::Checked;
use crate::check::names::Context;
use crate::check::program::{Term, TermKind};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Function, Network, Node, Separation};
use crate::phrase;
use crate::syntax::ast::Call;

const FUNCTIONS: [&str; 25] = [
    "P",
    "marginals",
    "most_likely",
    "sum",
    "normalize",
    "mean",
    "variance",
    "sd",
    "covariance",
    "correlation",
    "quantile",
    "density",
    "entropy",
    "mutual_information",
    "independent",
    "separated",
    "trail",
    "separators",
    "independencies",
    "edges",
    "equivalent",
    "parameters",
    "joint_parameters",
    "count",
    "likelihood",
];

impl Context<'_> {
    pub(super) fn call(&self, call: &Call) -> Checked<Typed> {
        let typed = |kind, of_type| Ok((Term { span: call.span, kind }, of_type));
        let name = call.function.text.as_str();
        match name {
            "P" => self.probability(call),
            "marginals" => self
                .marginals(call)
                .and_then(|(variables, given)| typed(TermKind::Marginals(variables, given), Type::Marginals)),
            "most_likely" => self.most_likely(call),
            "mean" | "variance" | "sd" | "covariance" | "correlation" | "quantile" | "density" => self.statistic(call),
            "entropy" => typed(self.entropy(call)?, Type::number()),
            "mutual_information" => self
                .two_sides(call)
                .and_then(|(sides, given)| typed(TermKind::MutualInformation(sides, given), Type::number())),
            "independent" => self
                .two_sides(call)
                .and_then(|(sides, given)| typed(TermKind::Independent(sides, given), Type::Boolean)),
            "sum" => self.sum(call),
            "normalize" => self.normalize(call),
            "trail" => typed(TermKind::Trail(self.ends(call, true, "trail(A, L | S)")?), Type::List),
            "separators" => typed(TermKind::Separators(self.ends(call, false, "separators(A, L)")?), Type::Sets),
            "independencies" => self
                .exactly::<0>(call, false, "independencies()")
                .and_then(|_| typed(TermKind::Independences, Type::Independences)),
            "equivalent" => typed(TermKind::Equivalent(self.other_graph(call)?), Type::Boolean),
            "parameters" if call.arguments.is_empty() => {
                typed(TermKind::Parameters(self.network.ids().collect()), Type::number())
            }
            "parameters" => typed(
                TermKind::Parameters(self.union(&self.exactly::<1>(call, false, "parameters(J)")?[..])?),
                Type::number(),
            ),
            "joint_parameters" => self
                .exactly::<0>(call, false, "joint_parameters()")
                .and_then(|_| typed(TermKind::JointParameters, Type::number())),
            "count" => typed(self.count(call)?, Type::number()),
            _ => Function::named(name).map_or_else(|| self.not_a_function(call), |function| self.apply(function, call)),
        }
    }

    fn ends(&self, call: &Call, takes_bar: bool, usage: &str) -> Checked<Separation> {
        let ends = self.exactly::<2>(call, takes_bar, usage)?;
        self.separation(&ends[..1], &ends[1..], &call.given)
    }

    fn count(&self, call: &Call) -> Checked<TermKind> {
        let [set] = self.exactly(call, false, "count(blanket(S))")?;
        match self.value(set)? {
            (term, Type::Set | Type::Sets | Type::Edges | Type::List | Type::Independences) => {
                Ok(TermKind::Count(Box::new(term)))
            }
            (_, other) => self.mismatch(set, &other, "a set"),
        }
    }

    /// The network's variables, with other edges.
    fn other_graph(&self, call: &Call) -> Checked<Arc<Network>> {
        let [edges] = self.exactly(call, false, "equivalent({ A <- B -> C })")?;
        let bare = |node: &Node| Node { variable: node.variable.clone(), parents: Vec::new(), local: None };
        let mut nodes: Vec<_> = self.network.nodes().iter().map(bare).collect();
        for (parent, child) in self.edge_set(edges)? {
            nodes[child.index()].parents.push(parent);
        }
        Network::new(nodes).map(Arc::new).or_else(|cycle| {
            let names = phrase::variables(self.network, &cycle.0);
            let error = Diagnostic::error(Code::Cycle, edges.span, format!("this graph has a cycle through {names}"));
            self.log
                .fail(error.help("no variable can be its own ancestor: remove one of those edges, or turn it round"))
        })
    }

    fn not_a_function<T>(&self, call: &Call) -> Checked<T> {
        let (name, text) = (call.function.text.as_str(), self.text(call.span));
        let out_of_place = |help: String| self.type_error(call.span, format!("`{name}` has no meaning here"), help);
        let help = match name {
            "do" | "likelihood" => return out_of_place(format!("it goes after the bar, as in `P(X | {text})`")),
            "cdf" => {
                return out_of_place(format!("write `plot {text}` for the curve, or `P(T <= 30)` for one point of it"));
            }
            "normal" | "uniform" | "mixture" | "binomial" | "sigmoid" | "noisy_or" => {
                return out_of_place(format!("it is a whole row of a table, as in `cpt X {{ {text} }}`"));
            }
            "log" => Some("write `ln`, `log2` or `log10`".into()),
            "Pr" | "Prob" | "prob" | "probability" => Some("write `P`".into()),
            "E" | "expectation" => Some("write `mean`".into()),
            "Var" | "var" => Some("write `variance`".into()),
            "H" => Some("write `entropy`".into()),
            "markov_blanket" => Some("write `blanket`".into()),
            "map" | "mpe" | "MAP" | "MPE" | "argmax" => Some("write `most_likely`".into()),
            _ => {
                let known =
                    FUNCTIONS.into_iter().chain(KIN.map(|(name, _)| name)).chain(Function::ALL.map(Function::name));
                phrase::nearest(name, known).map(|near| format!("did you mean `{near}`?"))
            }
        };
        let error =
            Diagnostic::error(Code::UnknownName, call.function.span, format!("there is no function named `{name}`"));
        self.log.fail(error.label("not a function").maybe_help(help))
    }
}
