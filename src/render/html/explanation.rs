//! An explanation's blocks on a page.

use super::math;
use crate::escape::markup;
use crate::explain::{Block, Explanation, Line, Math};
use crate::render::Style;

pub fn html(explanation: &Explanation, style: Style) -> String {
    explanation.blocks.iter().map(|part| block(part, style) + "\n").collect()
}

fn block(block: &Block, style: Style) -> String {
    match block {
        Block::Heading(words) => format!("<p class=\"step\">{}</p>", sentence(words)),
        Block::Paragraph(words) => format!("<p>{}</p>", sentence(words)),
        Block::Conclusion(words) => format!("<p class=\"conclusion\">{}</p>", sentence(words)),
        Block::Equations(lines) => {
            let lines: String = lines.iter().map(|line| equation(line, style)).collect();
            format!("<div class=\"equations\">{lines}</div>")
        }
        Block::Table { header, rows } => {
            let row = |cells: &[Math], tag: &str| {
                let cells: String =
                    cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", math::breakable(cell, style))).collect();
                format!("<tr>{cells}</tr>\n")
            };
            let head = if header.is_empty() { String::new() } else { format!("<thead>{}</thead>", row(header, "th")) };
            let body: String = rows.iter().map(|cells| row(cells, "td")).collect();
            format!("<div class=\"wide\"><table>{head}<tbody>{body}</tbody></table></div>")
        }
    }
}

/// Three cells of a grid, since a MathML table cannot wrap on a narrow screen.
fn equation(line: &Line, style: Style) -> String {
    let left = line.left.as_ref().map(|left| format!("<div class=\"left\">{}</div>", math::breakable(left, style)));
    let remark = if line.remark.is_empty() {
        String::new()
    } else {
        format!(" <span class=\"remark\">{}</span>", markup(&line.remark))
    };
    let (sign, right) = (markup(line.sign.encode_utf8(&mut [0; 4])).into_owned(), math::breakable(&line.right, style));
    format!(
        "{}<div class=\"sign\"><math><mo>{sign}</mo></math></div><div class=\"side\">{right}{remark}</div>\n",
        left.unwrap_or_default()
    )
}

fn sentence(words: &str) -> String {
    markup(&words.replace(" -> ", " → ").replace(" <- ", " ← ")).into_owned()
}
