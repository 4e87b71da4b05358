//! The Markdown of `text`. Raw HTML, images and links that could run something stay text.

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, html};

use crate::escape::markup;
use crate::render::prose::unindented;

/// Each heading is made `demotion` levels smaller, to fit under that of its problem.
pub fn html(text: &str, demotion: usize) -> String {
    let text = unindented(text);
    let demoted = |level| HeadingLevel::try_from(level as usize + demotion).unwrap_or(HeadingLevel::H6);
    let as_text = |text: &str| Event::InlineHtml(markup(text).into_owned().into());
    // For each link or image that is open: what ends it, if it is shown as text.
    let mut endings: Vec<Option<String>> = Vec::new();
    let events = parser(&text).map(|event| match event {
        Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => as_text(&text),
        Event::Code(code) => Event::InlineHtml(format!("<code>{}</code>", markup(&code)).into()),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::Start(Tag::Heading { level, id, classes, attrs }) => {
            Event::Start(Tag::Heading { level: demoted(level), id, classes, attrs })
        }
        Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(demoted(level))),
        Event::Start(Tag::Link { link_type, ref dest_url, .. })
            if link_type == LinkType::Email || is_harmless(dest_url) =>
        {
            endings.push(None);
            event
        }
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            endings.push(Some(format!("]({dest_url})")));
            as_text("[")
        }
        Event::End(TagEnd::Link | TagEnd::Image) => endings.pop().flatten().map_or(event, |ending| as_text(&ending)),
        other => other,
    });
    let mut page = String::new();
    html::push_html(&mut page, events);
    page
}

/// The words of the top-level heading that the text starts with.
pub fn title(text: &str) -> Option<String> {
    let text = unindented(text);
    let mut events = parser(&text);
    let Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }) = events.next()? else { return None };
    let inside = events.take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    let words = inside.filter_map(|event| match event {
        Event::Text(words) | Event::Code(words) => Some(words.into_string()),
        _ => None,
    });
    Some(words.collect())
}

fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
}

fn is_harmless(address: &str) -> bool {
    ["https://", "http://", "mailto:"].iter().any(|scheme| address.starts_with(scheme))
}
