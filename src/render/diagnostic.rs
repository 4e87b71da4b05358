//! Diagnostics for people: in full with the source under them, or on one line.

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::term::{self, Config, DisplayStyle};
use miette::{GraphicalReportHandler, GraphicalTheme};

use super::excerpt::{self, Excerpt};
use super::{Role, Text};
use crate::diagnostic::{Diagnostic, Severity};
use crate::phrase;
use crate::source::{COMMAND_LINE, Sources};

/// More labels than this are counted instead of shown.
const MOST_LABELS: usize = 24;

/// The headline, the source with its labels, and the help.
pub fn rich(diagnostic: &Diagnostic, sources: &Sources) -> Text {
    let (word, role) = severity(diagnostic);
    let mut text = headline(role, &format!("{word}[{}]", diagnostic.code.name()), &diagnostic.message);
    let (shown, left_out) = diagnostic.secondary.split_at(diagnostic.secondary.len().min(MOST_LABELS));
    if !shown.is_empty() || sources.name(diagnostic.primary.span.file) != COMMAND_LINE {
        excerpt::around(sources, &diagnostic.primary, shown).iter().for_each(|excerpt| draw(&mut text, excerpt, role));
    }
    if !left_out.is_empty() {
        text.pad(2).push(Role::Faint, format_args!("… and {}", phrase::count(left_out.len(), "more place"))).end_line();
    }
    add_help(&mut text, diagnostic.help.as_deref());
    text
}

/// `file:line:column: error[code]: message`, which editors can follow.
pub fn short(diagnostic: &Diagnostic, sources: &Sources) -> Text {
    let span = diagnostic.primary.span;
    let level = if diagnostic.is_error() { codespan::Severity::Error } else { codespan::Severity::Warning };
    let report = codespan::Diagnostic::new(level)
        .with_code(diagnostic.code.name())
        .with_message(&diagnostic.message)
        .with_label(codespan::Label::primary((), span.range()));
    let config = Config { display_style: DisplayStyle::Short, ..Config::default() };
    let line = term::emit_into_string(&config, &**sources.file(span.file), &report);
    let mut text = Text::plain(line.as_deref().unwrap_or(&diagnostic.message).trim_end());
    text.end_line();
    text
}

/// An error that has no place in any source.
pub fn placeless(message: &str, help: Option<&str>) -> Text {
    let mut text = headline(Role::Bad, "error", message);
    add_help(&mut text, help);
    text
}

/// A warning that has no place in any source.
pub fn placeless_warning(message: &str) -> Text {
    headline(Role::Warning, "warning", message)
}

pub(super) fn severity(diagnostic: &Diagnostic) -> (&'static str, Role) {
    match diagnostic.severity {
        Severity::Error => ("error", Role::Bad),
        Severity::Warning => ("warning", Role::Warning),
    }
}

fn headline(role: Role, lead: &str, message: &str) -> Text {
    let mut text = Text::new(role, lead).then(Role::Heading, format_args!(": {message}"));
    text.end_line();
    text
}

fn add_help(text: &mut Text, help: Option<&str>) {
    for (index, line) in help.unwrap_or_default().lines().enumerate() {
        text.push(Role::Accent, if index == 0 { "  help: " } else { "        " }).push(Role::Plain, line).end_line();
    }
}

/// Has miette draw the frame without colour, and tags its parts by the gutter that each line has.
fn draw(text: &mut Text, excerpt: &Excerpt, marks: Role) {
    let mut drawing = String::new();
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode_nocolor());
    if handler.render_report(&mut drawing, excerpt).is_err() {
        return;
    }
    for line in drawing.lines().skip_while(|line| !line.contains('╭')) {
        match line.char_indices().find(|(_, character)| !matches!(character, ' ' | '0'..='9')) {
            Some((at, edge @ ('│' | '·'))) => {
                let (gutter, rest) = line.split_at(at + edge.len_utf8());
                text.push(Role::Faint, gutter).push(if edge == '·' { marks } else { Role::Plain }, rest)
            }
            _ => text.push(Role::Faint, line),
        }
        .end_line();
    }
}
