//! Which variable each column holds. A near miss is an error, because evidence left out gives a wrong answer.

use std::borrow::Cow;

use csv::ByteRecord;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::sheet::line;
use super::{Error, Problem, cells};
use crate::diagnostic::Code;
use crate::escape::csv_cell;
use crate::model::{Network, VariableId};
use crate::phrase::{and_list, excerpt, nearest, quoted};

/// A shorter heading, such as `id`, is a slip away from too many names.
const SHORTEST_MISSPELLING: usize = 4;

/// Each column that holds a variable, by its place.
pub fn bind(network: &Network, header: &ByteRecord, ignored: &[String]) -> Result<Vec<(usize, VariableId)>, Error> {
    let line = line(header);
    let headings = header.iter().map(String::from_utf8_lossy).collect_vec();
    let names = Names::new(network).in_the_case_of(network, &headings);
    let is_ignored = |heading: &str| ignored.iter().any(|name| cells::bare(name) == cells::bare(heading));
    let (mut bound, mut others) = (FxHashMap::default(), Vec::new());
    let mut problems = Vec::new();
    for (column, heading) in headings.iter().enumerate().filter(|(_, heading)| !is_ignored(heading)) {
        let Some(id) = names.exact(heading) else {
            others.push(heading);
            continue;
        };
        if let Some(first) = bound.insert(id, column) {
            let message = format!("columns {} and {} are both named `{}`", first + 1, column + 1, network.name(id));
            problems.push(Problem::error(Code::Duplicate, line, message).help("rename or remove one of them"));
        }
    }

    let unbound = network.ids().filter(|id| !bound.contains_key(id)).map(|id| network.name(id)).collect_vec();
    for heading in others {
        let alike = names.alike(heading.as_bytes()).filter(|id| !bound.contains_key(id)).map(|id| network.name(id));
        let heading = cells::bare(heading);
        let is_long = heading.chars().count() >= SHORTEST_MISSPELLING;
        if let Some(name) = alike.or_else(|| nearest(heading, unbound.iter().copied()).filter(|_| is_long)) {
            problems.push(near_miss(line, heading, name));
        }
    }
    for name in ignored.iter().filter(|name| headings.iter().all(|heading| cells::bare(heading) != cells::bare(name))) {
        problems.push(Problem::error(Code::UnknownName, line, format!("there is no column `{name}` to ignore")));
    }
    if problems.is_empty() && bound.is_empty() && ignored.is_empty() {
        let known = and_list(unbound.iter().map(quoted));
        let problem = Problem::error(Code::UnknownName, line, "no column is named after a variable of the network");
        problems.push(problem.help(format!("the header row names the columns, and the variables are {known}")));
    }
    if !problems.is_empty() {
        return Err(Error::Problems(problems));
    }
    Ok(bound.into_iter().map(|(id, column)| (column, id)).sorted().collect())
}

fn near_miss(line: u64, heading: &str, name: &str) -> Problem {
    let message = format!("the column `{}` nearly matches the variable `{name}`", excerpt(heading));
    let help = if heading.contains(char::REPLACEMENT_CHARACTER) {
        "the file is not UTF-8: save it as CSV UTF-8".into()
    } else {
        format!("name it `{name}` to use it as evidence, or pass it through with `--ignore '{heading}'`")
    };
    Problem::error(Code::UnknownName, line, message).help(help)
}

/// The variables, by the headings that could mean them.
pub struct Names<'a> {
    exact: FxHashMap<Cow<'a, str>, VariableId>,
    by_outline: FxHashMap<String, VariableId>,
}

impl<'a> Names<'a> {
    pub fn new(network: &'a Network) -> Names<'a> {
        let names = || network.ids().map(|id| (network.name(id), id));
        let labels = network.ids().filter_map(|id| Some((network.variable(id).label.as_deref()?, id)));
        // Later entries win. A sample file has a `'` before a name that looks like a formula.
        let exact = names().map(|(name, id)| (csv_cell(name), id)).chain(names().map(|(name, id)| (name.into(), id)));
        // Where a file is not UTF-8, the letters outside ASCII are lost.
        let garbled = names().map(|(name, id)| (outline(&name.replace(|letter: char| !letter.is_ascii(), "")), id));
        let by_outline = garbled.chain(labels.chain(names()).map(|(text, id)| (outline(text), id)));
        Names { exact: exact.collect(), by_outline: by_outline.filter(|(text, _)| !text.is_empty()).collect() }
    }

    /// Adds the names in capitals or in small letters, if a whole header is written so. That is a program's habit,
    /// where one heading in another case may be another column altogether.
    fn in_the_case_of(mut self, network: &Network, headings: &[Cow<str>]) -> Names<'a> {
        for recase in [str::to_uppercase, str::to_lowercase] {
            if headings.iter().all(|heading| recase(heading) == *heading) {
                let by_name = network.ids().into_group_map_by(|&id| recase(network.name(id)));
                let is_new = |heading: &&str| !self.exact.contains_key(*heading);
                let sole = |heading: &str| {
                    Some((heading.to_owned().into(), *by_name.get(heading)?.iter().exactly_one().ok()?))
                };
                let added =
                    headings.iter().map(|heading| cells::bare(heading)).filter(is_new).filter_map(sole).collect_vec();
                if added.len() > 1 {
                    self.exact.extend(added);
                }
            }
        }
        self
    }

    fn exact(&self, heading: &str) -> Option<VariableId> {
        self.exact.get(heading).or_else(|| self.exact.get(cells::bare(heading))).copied()
    }

    /// The variable whose name or label this is, but for letter case, spacing, punctuation and a unit in brackets.
    pub fn alike(&self, heading: &[u8]) -> Option<VariableId> {
        let heading = String::from_utf8_lossy(heading);
        let without_unit = heading.split(['(', '[', '（']).next().filter(|_| !heading.starts_with("P("));
        let by_outline = |text: &str| self.by_outline.get(&outline(text)).copied();
        self.exact(&heading).or_else(|| by_outline(&heading)).or_else(|| by_outline(without_unit?))
    }
}

fn outline(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
