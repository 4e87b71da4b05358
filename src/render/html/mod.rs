//! One self-contained page. It has no scripts and fetches nothing, and its policy tells the browser so.

mod explanation;
mod markdown;
mod math;

use super::transcript::{Outline, argument, one_line};
use super::{Grid, Role, Style, Text, diagnostic, figure, value};
use crate::escape::markup;
use crate::model::Value;
use crate::phrase;
use crate::record::{Record, RecordKind, Section};
use crate::source::Sources;

const STYLE_SHEET: &str = include_str!("page.css");

/// A run of declarations loses its middle past this many lines, as when a large network is written out.
const LISTED_LINES: usize = 300;

pub struct Page {
    style: Style,
    body: String,
    /// The heading that the page starts with, if it does.
    title: Option<String>,
    outline: Outline,
    /// Lines of declarations that are waiting to go into one listing.
    code: Vec<String>,
}

impl Page {
    pub fn new(style: Style) -> Page {
        Page { style, body: String::new(), title: None, outline: Outline::default(), code: Vec::new() }
    }

    pub fn record(&mut self, sources: &Sources, record: &Record) {
        let question = |span| format!("<code>{}</code>", markup(&one_line(sources.snippet(span))));
        let html = match &record.kind {
            RecordKind::Query { question: span, value } => self.answer(&question(*span), value),
            RecordKind::Ask { name, question: span, value, .. } => {
                format!(
                    "<div class=\"asked\">{}</div>",
                    self.answer(&format!("<b>{}</b>: {}", markup(name), question(*span)), value)
                )
            }
            RecordKind::Assert { failure: None, .. } => {
                let mark = Text::new(Role::Good, "✓ ").to_html();
                format!("<p class=\"assert\">{mark}<code>{}</code></p>", markup(&argument(sources, record.span)))
            }
            RecordKind::Assert { failure: Some(problem), .. } | RecordKind::Diagnostic(problem) => {
                format!("<pre class=\"diagnostic\">{}</pre>", diagnostic::rich(problem, sources).to_html())
            }
            RecordKind::Explain { question: span, explanation } => {
                let working = explanation::html(explanation, self.style);
                format!(
                    "<div class=\"working\"><p class=\"question\">Working for {}</p>\n{working}</div>",
                    question(*span)
                )
            }
            RecordKind::Figure { figure, .. } => format!("<figure>{}</figure>", figure::svg(figure, self.style)),
            RecordKind::Text(text) if text.is_empty() => return,
            RecordKind::Text(text) => {
                if self.body.is_empty() && self.code.is_empty() {
                    self.title = markdown::title(text);
                }
                markdown::html(text, self.outline.depth() + usize::from(self.outline.depth() > 0))
            }
            RecordKind::Enter(Section::Problem(title)) => {
                let (number, level) = (self.outline.enter(), (self.outline.depth() + 1).min(6));
                format!("<section><h{level}><span class=\"ordinal\">{number}</span> {}</h{level}>", markup(title))
            }
            RecordKind::Leave(Section::Problem(_)) => {
                self.outline.leave();
                "</section>".into()
            }
            RecordKind::Enter(Section::Solution) => "<div class=\"solution\"><p class=\"label\">Solution</p>".into(),
            RecordKind::Leave(Section::Solution) => "</div>".into(),
        };
        self.add(&html);
    }

    /// A declaration, with or without an empty line above it.
    pub fn code(&mut self, code: &str, stands_apart: bool) {
        self.code.extend((stands_apart && !self.code.is_empty()).then(String::new));
        self.code.extend(code.lines().map(String::from));
    }

    /// A line for a student to write an answer on.
    pub fn blank(&mut self, name: &str) {
        self.add(&format!("<p class=\"blank\"><b>{}</b> = <span></span></p>", markup(name)));
    }

    /// Room for a student to write declarations in.
    pub fn workspace(&mut self) {
        self.add("<div class=\"workspace\"></div>");
    }

    pub fn finish(mut self, default_title: &str) -> String {
        self.add("");
        let title = markup(self.title.as_deref().unwrap_or(default_title));
        let heading = if self.title.is_some() { String::new() } else { format!("<h1>{title}</h1>\n") };
        format!(
            "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{STYLE_SHEET}</style>\n</head>\n<body>\n<main>\n{heading}{}</main>\n</body>\n</html>\n",
            self.body
        )
    }

    fn add(&mut self, html: &str) {
        let mut lines = std::mem::take(&mut self.code);
        if lines.len() > LISTED_LINES {
            let middle = LISTED_LINES / 2..lines.len() - LISTED_LINES / 2;
            lines.splice(middle.clone(), [format!("… {} …", phrase::count(middle.len(), "more line"))]);
        }
        if !lines.is_empty() {
            self.body += &format!("<pre class=\"given\">{}</pre>\n", markup(&lines.join("\n")));
        }
        self.body.extend([html, "\n"]);
    }

    fn answer(&self, question: &str, value: &Value) -> String {
        let layout = value::layout(value, self.style);
        let inline = layout.inline.map(|inline| inline.to_html()).unwrap_or_default();
        let grids: String = layout.grids.map(|grid| table(&grid)).collect();
        let cut = (layout.rows_cut > 0).then(|| format!("… and {}", phrase::count(layout.rows_cut, "more row")));
        let notes: String =
            cut.iter().chain(&layout.notes).map(|note| format!("<p class=\"note\">{}</p>", markup(note))).collect();
        format!("<div class=\"answer\"><p class=\"question\">{question}{inline}</p>{grids}{notes}</div>")
    }
}

/// A table that scrolls by itself if it is wider than the screen.
fn table(grid: &Grid) -> String {
    format!("<div class=\"wide\">{}</div>", grid.to_html())
}
