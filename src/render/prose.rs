//! The Markdown of `text` in a terminal. Most of it reads well as written, so only headings and emphasis are set.

use pulldown_cmark::{Event, Parser, Tag};

use super::{Role, Text};

/// The column at which a text that was written on one line is wrapped.
pub const WIDTH: usize = 80;

pub fn text(markdown: &str) -> Text {
    let written = unindented(markdown).replace('\t', "    ").replace("\r\n", "\n");
    let options = textwrap::Options::new(WIDTH).word_separator(textwrap::WordSeparator::AsciiSpace).break_words(false);
    let wrapped = if written.contains('\n') { written } else { textwrap::fill(&written, options) };
    let roles = roles(&wrapped);
    let mut text = Text::default();
    for (offset, character) in wrapped.char_indices() {
        match roles[offset] {
            _ if character == '\n' => text.end_line(),
            Some(role) => text.push(role, character),
            None => continue,
        };
    }
    text
}

/// A long string without the indentation that it has in the script. Its first line starts after the quotes.
pub fn unindented(markdown: &str) -> String {
    let (first, rest) = markdown.split_once('\n').unwrap_or((markdown, ""));
    format!("{}\n{}", first.trim(), textwrap::dedent(rest)).trim().to_owned()
}

/// The role of each byte, or none for the marks that are left out.
fn roles(markdown: &str) -> Vec<Option<Role>> {
    let mut roles = vec![Some(Role::Plain); markdown.len()];
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        let source = &markdown[range.clone()];
        let (role, opening, closing) = match event {
            Event::Start(Tag::Heading { .. }) => {
                (Role::Heading, source.len() - source.trim_start_matches(['#', ' ']).len(), 0)
            }
            Event::Start(Tag::Strong) => (Role::Heading, 2, 2),
            Event::Start(Tag::Emphasis) => (Role::Accent, 1, 1),
            _ => continue,
        };
        roles[range.clone()].fill(None);
        roles[range.start + opening..range.end - closing].fill(Some(role));
    }
    roles
}
