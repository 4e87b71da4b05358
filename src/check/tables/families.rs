//! Rows that name a family: `normal`, `uniform`, `mixture`, `sigmoid` and `binomial`.

use super::chances::{Entries, Entry, of_yes_and_no, probability};
use super::site::{Case, Part, Site};
use crate::check::advice;
use crate::check::log::{Checked, Reported, each};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Family, Formula, Function, Number, Operator, spelling};
use crate::source::Span;
use crate::syntax::ast::{Call, Expression, ExpressionKind};

pub(super) enum Real {
    Normal { mean: Part, spread: Part, is_sd: bool },
    Uniform { low: Part, high: Part },
    Mixture { span: Span, weights: Entries, parts: Vec<Real> },
}

impl Real {
    pub fn read(site: &Site, entries: &[Expression], span: Span) -> Checked<Real> {
        let call = if let [only] = entries { only.as_call() } else { None };
        match call.map(|call| (call.function.text.as_str(), call)) {
            Some(("normal", call)) => normal(site, call),
            Some(("uniform", call)) => {
                let [low, high] = parts(site, call, ["low", "high"], 2, "uniform(0, 25)")?;
                Ok(Real::Uniform { low, high })
            }
            Some(("mixture", call)) => mixture(site, call),
            _ => {
                let message = format!("`{}` is real, so it needs a distribution here", site.variable.name);
                let help = "write `normal(35, sd = 8)`, `uniform(0, 25)`, \
                            `mixture(0.7: normal(...), rest: normal(...))`, or `is` and a formula";
                site.error(Code::BadDistribution, span, message, help)
            }
        }
    }

    pub fn uses_keys(&self, site: &Site) -> bool {
        match self {
            Real::Normal { mean: one, spread: other, .. } | Real::Uniform { low: one, high: other } => {
                site.uses_keys(one) || site.uses_keys(other)
            }
            Real::Mixture { weights, parts, .. } => {
                weights.uses_keys(site) || parts.iter().any(|part| part.uses_keys(site))
            }
        }
    }

    pub fn family(&self, site: &Site, case: Case) -> Checked<Family> {
        match self {
            Real::Normal { mean, spread, is_sd } => {
                let what = if *is_sd { "a standard deviation" } else { "a variance" };
                let (mean, spread) = (finite(site, mean, case), positive(site, spread, case, what)?);
                let squared = |sd: Formula| sd.then(Operator::Power, Number::integer(2).into()).substitute(&|_| None);
                Ok(Family::Normal { mean: mean?, variance: if *is_sd { squared(spread) } else { spread } })
            }
            Real::Uniform { low, high } => {
                let low = finite(site, low, case)?;
                let is_above = |value: &Number| low.as_constant().is_none_or(|low| low.is_less(value));
                let high = valid(site, high, case, "the upper end has to be above the lower", is_above)?;
                Ok(Family::Uniform { low, high })
            }
            Real::Mixture { span, weights, parts } => {
                let parts = each(parts.iter().map(|part| part.family(site, case)));
                let number =
                    |formula| site.number_in_case(&Part { span: *span, formula }, case, "the weights of a mixture");
                let weights: Vec<_> = weights.in_case(site, case)?.into_iter().map(number).collect::<Checked<_>>()?;
                Ok(Family::Mixture(weights.into_iter().zip(parts?).collect()))
            }
        }
    }
}

fn normal(site: &Site, call: &Call) -> Checked<Real> {
    if let [mean, spread] = call.arguments.as_slice()
        && spread.as_equation().is_none()
    {
        let [mean, value] = [mean, spread].map(|argument| site.context.text(argument.span));
        let help = format!("name it:\n  normal({mean}, sd = {value})\n  normal({mean}, variance = {value})");
        let message = "is this spread a standard deviation or a variance?";
        return site
            .fail(Diagnostic::error(Code::BadDistribution, spread.span, message).label("books disagree").help(help));
    }
    let usage = "normal(35, sd = 8)";
    match site.context.arguments(call, ["mean", "sd", "variance"], 1, Code::BadDistribution, usage)? {
        [Some(mean), sd, variance] if let Some(spread) = sd.xor(variance) => {
            Ok(Real::Normal { mean: site.part(mean)?, spread: site.part(spread)?, is_sd: sd.is_some() })
        }
        _ => {
            let message = "`normal` takes a mean, and either `sd` or `variance`";
            site.error(Code::BadDistribution, call.span, message, advice::usage(usage))
        }
    }
}

fn mixture(site: &Site, call: &Call) -> Checked<Real> {
    let misshapen = |span| {
        let message = "each part of a mixture is a weight, a colon and a distribution";
        let help = advice::usage("mixture(0.7: normal(30, sd = 4), rest: normal(50, sd = 8))");
        Diagnostic::error(Code::BadDistribution, span, message).help(help)
    };
    if call.arguments.is_empty() || !call.given.is_empty() {
        return site.fail(misshapen(call.span));
    }
    let pairs = each(call.arguments.iter().map(|argument| match &argument.kind {
        ExpressionKind::Labelled(weight, part) => {
            Ok((Entry::read(site, weight)?, Real::read(site, std::slice::from_ref(part), part.span)?))
        }
        _ => site.fail(misshapen(argument.span)),
    }))?;
    let (weights, parts) = pairs.into_iter().unzip();
    Ok(Real::Mixture { span: call.span, weights: Entries::new(site, call.span, Some("this mixture"), weights)?, parts })
}

pub(super) struct Sigmoid {
    input: Part,
    threshold: Part,
    softness: Part,
}

impl Sigmoid {
    pub fn read(site: &Site, call: &Call) -> Checked<Sigmoid> {
        if site.variable.states().yes().is_none() {
            let message = format!("`sigmoid` gives the chance of yes, but `{}` is not yes/no", site.variable.name);
            return site.context.type_error(call.span, message, "give a formula for the chance of each state instead");
        }
        let usage = "sigmoid(Delay, threshold = 10, softness = 2)";
        let [input, threshold, softness] = parts(site, call, ["input", "threshold", "softness"], 1, usage)?;
        Ok(Sigmoid { input, threshold, softness })
    }

    pub fn uses_keys(&self, site: &Site) -> bool {
        [&self.input, &self.threshold, &self.softness].iter().any(|part| site.uses_keys(part))
    }

    pub fn family(&self, site: &Site, case: Case) -> Checked<Family> {
        finite(site, &self.threshold, case)?;
        positive(site, &self.softness, case, "the softness")?;
        let threshold = site.number_in_case(&self.threshold, case, "the threshold")?;
        let softness = site.number_in_case(&self.softness, case, "the softness")?;
        Ok(match finite(site, &self.input, case)? {
            Formula::Constant(input) => {
                let steepened = (input - threshold) * Number::integer(2) / softness;
                let logistic = |value: Number| Number::ONE / (Number::ONE + Function::Exp.apply([-&value]));
                // Past this the answer is 0 or 1 to billions of digits, and the exponential would overflow.
                let bound = Number::power_of_ten(12);
                let steepened = Function::Max.apply([Function::Min.apply([steepened, bound.clone()]), -&bound]);
                Family::Chances(of_yes_and_no(site, logistic(steepened.clone()), logistic(-&steepened)))
            }
            input => Family::Sigmoid { input, threshold, softness },
        })
    }
}

pub(super) struct Binomial {
    trials: Part,
    chance: Part,
}

impl Binomial {
    /// With more trials, the fractions would have thousands of digits.
    const EXACT_TRIALS: i64 = 300;

    pub fn read(site: &Site, call: &Call) -> Checked<Binomial> {
        let [trials, chance] = parts(site, call, ["n", "p"], 2, "binomial(5, 0.2)")?;
        Ok(Binomial { trials, chance })
    }

    pub fn uses_keys(&self, site: &Site) -> bool {
        site.uses_keys(&self.trials) || site.uses_keys(&self.chance)
    }

    pub fn family(&self, site: &Site, case: Case) -> Checked<Family> {
        let is_count = |value: &Number| value.as_integer().is_some_and(|count| count >= 0);
        valid(site, &self.trials, case, "the number of trials has to be a whole number, 0 or more", is_count)?;
        let trials = site.number_in_case(&self.trials, case, "the number of trials")?.as_integer().unwrap_or(0);
        let kind = if trials > Binomial::EXACT_TRIALS { Number::from(1.0) } else { Number::ONE };
        let success = probability(site, &self.chance, case)?.then(Operator::Multiply, kind.clone().into());
        let failure = Formula::from(Number::ONE).then(Operator::Subtract, success.clone());
        let power =
            |base: &Formula, exponent: i64| base.clone().then(Operator::Power, Number::integer(exponent).into());
        let states = site.variable.states();
        let (mut chances, mut ways) = (vec![Formula::from(Number::ZERO); states.len()], kind);
        for successes in 0..=trials {
            let Some(state) = states.with_value(&Number::integer(successes)) else {
                let name = spelling::name(&site.variable.name);
                let message = format!("this can give {successes}, which is not a state of `{name}`");
                let error = Diagnostic::error(Code::UnknownState, self.trials.span.to(self.chance.span), message);
                return site.fail(error.help(format!("declare `var {name} {{ 0..{trials} }}`")));
            };
            let chance = power(&success, successes).then(Operator::Multiply, power(&failure, trials - successes));
            chances[state.index()] = chance.then(Operator::Multiply, ways.clone().into()).substitute(&|_| None);
            ways = ways * Number::integer(trials - successes) / Number::integer(successes + 1);
        }
        Ok(Family::Chances(chances))
    }
}

/// A call's arguments, all of which are needed.
fn parts<const N: usize>(
    site: &Site,
    call: &Call,
    names: [&str; N],
    unnamed: usize,
    usage: &str,
) -> Checked<[Part; N]> {
    let found = site.context.arguments(call, names, unnamed, Code::BadDistribution, usage)?;
    if let Some((missing, _)) = names.iter().zip(found).find(|(_, argument)| argument.is_none()) {
        let message = format!("this `{}` lacks its `{missing}`", call.function.text);
        return site.error(Code::BadDistribution, call.span, message, advice::usage(usage));
    }
    let parts = each(found.into_iter().flatten().map(|argument| site.part(argument)))?;
    parts.try_into().map_err(|_| Reported)
}

fn finite(site: &Site, part: &Part, case: Case) -> Checked<Formula> {
    valid(site, part, case, "this has to be a number", |_| true)
}

fn positive(site: &Site, part: &Part, case: Case, what: &str) -> Checked<Formula> {
    valid(site, part, case, &format!("{what} has to be positive"), |value| Number::ZERO.is_less(value))
}

/// A formula in one case, which has to follow a rule if it is a number.
fn valid(site: &Site, part: &Part, case: Case, rule: &str, follows: impl Fn(&Number) -> bool) -> Checked<Formula> {
    let formula = site.in_case(part, case);
    let fault = match formula.as_constant() {
        Some(value) if value.is_defined() && !value.to_wide().fits_f64() => {
            "this is outside the range of real variables"
        }
        Some(value) if !value.is_defined() || !follows(value) => rule,
        _ => return Ok(formula),
    };
    let value = formula.as_constant().map(spelling::brief).unwrap_or_default();
    let label = format!("this is {value}{}", site.when(case));
    site.fail(Diagnostic::error(Code::BadDistribution, part.span, fault).label(label))
}
