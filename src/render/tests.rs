use super::*;
use crate::escape;
use crate::model::{Estimate, Number, Wide};

/// A decimal, or a fraction of two.
fn exact(text: &str) -> Number {
    text.split('/').map(|part| Number::from_decimal(part).unwrap()).reduce(|above, below| above / below).unwrap()
}

#[test]
fn an_answer_is_short_and_truthful() {
    let cases = [
        ("1/7", "0.1429 = 1/7"),
        ("-37/127", "-0.2913 = -37/127"),
        ("36/37", "0.9730 = 36/37"),
        ("0.0266", "0.0266"),
        ("0.123456", "0.1235"),
        ("0.099996", "0.1000"),
        ("0", "0"),
        ("1200", "1200"),
        ("123456.78", "123457"),
        ("9999.96", "10000"),
        ("0.00012346", "0.0001235"),
        ("3.1e-1200", "3.1e-1200"),
        ("1267650600228229401496703205375", "1267650600228229401496703205375"),
        ("1.23456e300", "1.235e300"),
        ("0.999997", "0.999997"),
        ("0.99999712", "0.9999971"),
        ("1.00002", "1.00002"),
        ("0.99999999999999999999969", "1 - 3.1e-22"),
    ];
    for (number, expected) in cases {
        assert_eq!(number::answer(&exact(number), 4).to_string(), expected);
    }
}

#[test]
fn doubles_show_no_noise() {
    let cases = [(0.1 + 0.2, 4, "0.3"), (1.0 - 1e-16, 4, "1"), (1.0 / 3.0, 40, "0.333333333333333"), (0.0, 4, "0")];
    for (number, digits, expected) in cases {
        assert_eq!(number::decimal(&number.into(), digits), expected);
    }
    assert_eq!(number::decimal(&Wide::new(1.0, -10_000).into(), 4), "5.012e-3011");
    assert_eq!(number::decimal(&0.96.into(), 1), "0.96");
    assert_eq!(number::decimal(&Number::Undefined, 4), "–");
}

#[test]
fn an_estimate_shows_as_one() {
    let replicates = [0.2893, 0.2921].map(Wide::from).to_vec();
    let estimate =
        Estimate { value: 0.290_712.into(), replicates, resolution: Wide::ZERO, effective_samples: 21_400.2 };
    let shown = number::answer(&estimate.into(), 4).to_string();
    assert_eq!(shown, "0.2907 ± 0.0014 (estimate from 21,400 effective samples)");
}

#[test]
fn a_column_shares_its_decimals() {
    let column = |cells: &[&str]| number::column(&cells.iter().map(|cell| exact(cell)).collect::<Vec<_>>(), 4);
    assert_eq!(column(&["0.1", "0.25", "1", "0"]), ["0.10", "0.25", "1.00", "0.00"]);
    assert_eq!(column(&["1/37", "0.5", "1e-7", "0.9999999"]), ["0.0270", "0.5000", "1e-7", "0.9999999"]);
    assert_eq!(column(&["10", "0", "200"]), ["10", "0", "200"]);
}

#[test]
fn users_text_stays_text() {
    let text = Text::new(Role::Bad, "<b>\x1b[2J\u{202e}\n");
    assert_eq!(text.to_terminal(true), "\x1b[1;31m<b>\\u{1b}[2J\\u{202e}\\n\x1b[0m");
    assert_eq!(text.to_html(), "<span class=\"bad\">&lt;b&gt;\\u{1b}[2J\\u{202e}\\n</span>");
    assert_eq!(["=1+1", " @x", "-1", "a-b"].map(escape::csv_cell), ["'=1+1", "' @x", "-1", "a-b"]);
}

#[test]
fn a_grid_aligns_by_display_width() {
    let titles = [(Align::Left, "W"), (Align::Right, "P"), (Align::Left, "")];
    let mut grid = Grid::with_header(titles.map(|(align, title)| (align, Text::plain(title)))).keyed(1);
    grid.row([Text::plain("晴れ").into(), Text::plain("0.125").into(), Cell::Bar(0.125)]);
    grid.row([Text::plain("wet").into(), Text::plain("0").into(), Cell::Bar(0.0)]);
    assert_eq!(grid.to_text().to_string(), "W    │     P\n─────┼───────────\n晴れ │ 0.125  ██▌\nwet  │     0\n");
}
