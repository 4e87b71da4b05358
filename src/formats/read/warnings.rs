//! One warning of each kind for a file, however many places earn it.

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Severity};
use crate::phrase::count;

/// For each kind of thing: the warning about the first, and how many others there are.
#[derive(Default)]
pub struct Warnings(IndexMap<&'static str, (Diagnostic, usize)>);

impl Warnings {
    /// `thing` is a noun for what the warning is about. Only the first about such a thing is made.
    pub fn add(&mut self, thing: &'static str, warning: impl FnOnce() -> Diagnostic) {
        self.0.entry(thing).and_modify(|(_, others)| *others += 1).or_insert_with(|| (warning(), 0));
    }

    pub fn finish(self) -> impl Iterator<Item = Diagnostic> {
        self.0.into_iter().map(|(thing, (first, others))| {
            let first = Diagnostic { severity: Severity::Warning, ..first };
            if others == 0 { first } else { first.label(format!("and {} like it", count(others, thing))) }
        })
    }
}
