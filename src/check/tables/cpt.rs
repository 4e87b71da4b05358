//! `cpt`: its header against the graph, and its rows spread over the cases of the parents.

use std::sync::Arc;

use itertools::Itertools;

use super::Compiled;
use super::chances::Entries;
use super::families::{Binomial, Real, Sigmoid};
use super::gates::{Is, NoisyOrRow};
use super::keys::{self, Pattern};
use super::plain::Plain;
use super::site::{Case, Site};
use crate::check::log::{Checked, Reported, each};
use crate::check::names::Context;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{self, Cases, Family, Formula, Local, Number, VariableId, case_count, spelling};
use crate::syntax::ast::{Cpt, Keys, Row, RowBody};
use crate::{limits, phrase};

pub(super) fn compile(context: &Context, table: &Cpt, variables: &[VariableId]) -> Checked<Vec<Compiled>> {
    let parents = context.distinct_variables(&table.parents)?;
    let fits = each(variables.iter().map(|&variable| has_parents(context, table, variable, &parents)));
    let keyed = parents.iter().filter(|&&parent| !context.network.is_real(parent)).count();
    if fits.is_err() && table.rows.iter().any(|row| matches!(&row.keys, Keys::Listed(keys) if keys.len() != keyed)) {
        // The rows were written for another header.
        return Err(Reported);
    }
    // Neighbours with the same states share one distribution.
    let same_states = |&one: &VariableId, &next: &VariableId| {
        let [one, next] = [one, next].map(|id| context.network.states(id));
        one == next && one.is_implicit() == next.is_implicit()
    };
    let runs = each(variables.chunk_by(same_states).map(|run| {
        let site = Site::new(context, context.network.variable(run[0]), table.header, &parents);
        Ok((run, Arc::new(local(&site, table)?)))
    }))?;
    fits?;
    let shared = runs.iter().flat_map(|(run, local)| run.iter().map(move |&variable| (variable, local.clone())));
    Ok(shared.map(|(variable, local)| Compiled { variable, parents: parents.clone(), local }).collect())
}

fn has_parents(context: &Context, table: &Cpt, variable: VariableId, listed: &[VariableId]) -> Checked<()> {
    let network = context.network;
    let extra = listed.iter().copied().filter(|&parent| !network.has_edge(parent, variable)).collect_vec();
    if extra.is_empty() && listed.len() == network.parents(variable).len() {
        return Ok(());
    }
    let listed: rustc_hash::FxHashSet<_> = listed.iter().collect();
    let left_out = network.parents(variable).iter().copied().filter(|parent| !listed.contains(parent)).collect_vec();
    if extra.iter().chain([&variable]).any(|&id| context.scope.damage.to_edges.contains(network.name(id))) {
        return Err(Reported);
    }
    let name = network.name(variable);
    let quoted = |ids: &[VariableId]| phrase::variables(network, ids);
    let header = phrase::excerpt(&spelling::header(network, variable));
    let error = |message| Diagnostic::error(Code::ParentsMismatch, table.header, message);
    context.log.fail(if extra.is_empty() {
        let noun = phrase::agree(left_out.len(), "parent", "parents");
        let error = error(format!("the table of `{name}` leaves out its {noun} {}", quoted(&left_out)));
        let origin = &context.scope.origins[variable.index()];
        let edges = left_out.iter().take(4).map(|&parent| (origin.edge_from(parent), network.name(parent)));
        edges
            .fold(error, |error, (span, parent)| error.also(span, format!("`{parent}` becomes a parent here")))
            .help(format!("write `{header}`, with a row for each case"))
    } else {
        let verb = phrase::agree(extra.len(), "is not a parent", "are not parents");
        let edge = phrase::excerpt(&format!("{} -> {}", spelling::names(network, &extra), spelling::name(name)));
        let help = match extra.iter().find(|&&other| other == variable || network.has_edge(variable, other)) {
            Some(&child) if child != variable => {
                format!("the edge goes from `{name}` to `{}`: write `{header}`", network.name(child))
            }
            Some(_) => format!("write `{header}`"),
            None => format!("add the edge `{edge}`, or write `{header}`"),
        };
        error(format!("{} {verb} of `{name}`", quoted(&extra))).label("a header lists exactly the parents").help(help)
    })
}

fn local(site: &Site, table: &Cpt) -> Checked<Local> {
    keys::suit_the_header(site, table)?;
    let patterns = each(table.rows.iter().map(|row| keys::pattern(site, row)));
    let bodies = each(table.rows.iter().map(|row| Body::read(site, row)));
    if let (Ok([pattern]), Ok([body])) = (patterns.as_deref(), bodies.as_deref())
        && pattern.iter().all(Option::is_none)
        && let Some(local) = body.without_table(site)?
    {
        return Ok(local);
    }
    if let [row @ Row { keys: Keys::None, .. }] = table.rows.as_slice()
        && !site.keyed.is_empty()
        && bodies.as_ref().is_ok_and(|bodies| !bodies[0].uses_keys(site))
    {
        return keys::needs_keys(site, row);
    }
    let owners = patterns.and_then(|patterns| spread(site, table, &patterns));
    let bodies = bodies?;
    // A row that uses no key is worked out once, and is checked even if the keys have a mistake.
    let is_fixed = |body: &Body| !body.uses_keys(site) && !matches!(body, Body::Plain(_));
    let fixed = each(bodies.iter().map(|body| is_fixed(body).then(|| body.family(site, &[])).transpose()))?;
    let (owners, mut cases) = (owners?, Cases::new(site.sizes()));
    let mut local = Growing::new(site, owners.len());
    let mut failed = vec![false; bodies.len()];
    for owner in owners.into_iter().map(|owner| owner as usize) {
        let case = cases.advance().unwrap_or_default();
        match &fixed[owner] {
            None if let (Body::Plain(row), Growing::Cells(cells)) = (&bodies[owner], &mut local) => {
                row.append_to(cells, site.variable.states().len())
            }
            Some(family) => local.push(family),
            None if failed[owner] => {}
            None => match site.context.log.keep_going(site.header).and_then(|()| bodies[owner].family(site, case)) {
                Ok(family) => local.push(&family),
                Err(Reported) => failed[owner] = true,
            },
        }
    }
    if failed.contains(&true) { Err(Reported) } else { Ok(local.finish()) }
}

/// The row that each case falls to, unless there are too many cases.
fn spread(site: &Site, table: &Cpt, patterns: &[Pattern]) -> Checked<Vec<u32>> {
    let width = site.variable.states().len().max(1);
    let limit = if site.involves_reals() { limits::REAL_CASES } else { limits::CPT_CELLS / width };
    let Some(cases) = case_count(site.sizes(), limit) else {
        let message =
            format!("the table of `{}` would have more than {}", site.variable.name, phrase::count(limit, "row"));
        let help = "put variables in between, or give it one `noisy_or` row, or one `is` row of `and`, `or` and sums";
        let label = phrase::count(site.keyed.len(), "discrete parent");
        return site.fail(Diagnostic::error(Code::TooLarge, site.header, message).label(label).help(help));
    };
    site.context.log.reserve(cases * width * (size_of::<Number>() + size_of::<f64>()), site.header, "this table")?;
    keys::owners(site, &table.rows, patterns, &crate::check::advice::blank_entries(site.variable))
}

/// What a row says, before the discrete parents are put in.
enum Body {
    Plain(Plain),
    Entries(Entries),
    Is(Is),
    NoisyOr(NoisyOrRow),
    Binomial(Binomial),
    Sigmoid(Sigmoid),
    Real(Real),
}

impl Body {
    fn read(site: &Site, row: &Row) -> Checked<Body> {
        let entries = match &row.body {
            RowBody::Is(expression) => return Is::read(site, expression, &row.keys).map(Body::Is),
            RowBody::Entries(entries) => entries,
        };
        let span = entries[0].span.to(row.span);
        if site.variable.is_real() {
            return Real::read(site, entries, span).map(Body::Real);
        }
        if let Some(plain) = Plain::read(site, entries) {
            return Ok(Body::Plain(plain));
        }
        let call = entries.iter().exactly_one().ok().and_then(|entry| entry.as_call());
        match call.map(|call| (call.function.text.as_str(), call)) {
            Some(("noisy_or", call)) => NoisyOrRow::read(site, call, &row.keys).map(Body::NoisyOr),
            Some(("binomial", call)) => Binomial::read(site, call).map(Body::Binomial),
            Some(("sigmoid", call)) => Sigmoid::read(site, call).map(Body::Sigmoid),
            Some((family @ ("normal" | "uniform" | "mixture"), call)) => {
                let name = spelling::name(&site.variable.name);
                let message = format!("`{family}(...)` is for real variables, and `{name}` is discrete");
                let or_plain = if family == "uniform" { ", or write `uniform` without brackets" } else { "" };
                site.context.type_error(call.span, message, format!("declare it as `var {name}: real`{or_plain}"))
            }
            _ => Entries::read(site, entries, span).map(Body::Entries),
        }
    }

    fn uses_keys(&self, site: &Site) -> bool {
        match self {
            Body::Plain(_) => false,
            Body::Entries(entries) => entries.uses_keys(site),
            Body::Is(is) => is.uses_keys(site),
            Body::NoisyOr(_) => !site.keyed.is_empty(),
            Body::Binomial(binomial) => binomial.uses_keys(site),
            Body::Sigmoid(sigmoid) => sigmoid.uses_keys(site),
            Body::Real(real) => real.uses_keys(site),
        }
    }

    fn family(&self, site: &Site, case: Case) -> Checked<Family> {
        match self {
            Body::Plain(row) => {
                let mut cells = Vec::new();
                row.append_to(&mut cells, site.variable.states().len());
                Ok(Family::Chances(cells.into_iter().map(Formula::from).collect()))
            }
            Body::Entries(entries) => entries.in_case(site, case).map(Family::Chances),
            Body::Is(is) => is.family(site, case),
            Body::NoisyOr(noisy_or) => Ok(noisy_or.family(site, case)),
            Body::Binomial(binomial) => binomial.family(site, case),
            Body::Sigmoid(sigmoid) => sigmoid.family(site, case),
            Body::Real(real) => real.family(site, case),
        }
    }

    /// The distribution of a table's only row, if it is better kept as a rule than spread over every case.
    fn without_table(&self, site: &Site) -> Checked<Option<Local>> {
        const SMALL_TABLE: usize = 512;
        let cells = site.sizes().into_iter().chain([site.variable.states().len()]);
        match self {
            _ if site.involves_reals() || case_count(cells, SMALL_TABLE).is_some() => Ok(None),
            Body::Is(is) => is.gate(site),
            Body::NoisyOr(noisy_or) => Ok(noisy_or.gate(site)),
            _ => Ok(None),
        }
    }
}

/// A distribution that is made a case at a time.
enum Growing {
    Cells(Vec<Number>),
    Families(Vec<Family>),
}

impl Growing {
    fn new(site: &Site, cases: usize) -> Growing {
        match site.involves_reals() {
            true => Growing::Families(Vec::with_capacity(cases)),
            false => Growing::Cells(Vec::with_capacity(cases * site.variable.states().len())),
        }
    }

    fn push(&mut self, family: &Family) {
        match (self, family) {
            (Growing::Families(families), _) => families.push(family.clone()),
            (Growing::Cells(cells), Family::Chances(chances)) => {
                cells.extend(chances.iter().filter_map(Formula::as_constant).cloned())
            }
            (Growing::Cells(_), _) => unreachable!("without real variables, every row comes to plain chances"),
        }
    }

    fn finish(self) -> Local {
        match self {
            Growing::Cells(cells) => Local::Table(model::Cpt::from_numbers(cells)),
            Growing::Families(families) => Local::Cases(families),
        }
    }
}
