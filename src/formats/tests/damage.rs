use super::{GARDENS, open};
use crate::formats::{Format, write};
use crate::testing::Random;

const SCRIPT: &str = r#"var Season { dry, mild, wet } "Time of year"; var Hose, Lawn; var Bill: real
Season -> Hose -> Lawn <- Season; Hose -> Bill
param q = 0.2 in [0, 1]
cpt Season { 0.5, rest, q }
cpt Hose | Season { dry: 0.7; else: 5% }
cpt Lawn | Season, Hose { wet, _: is yes; _, +Hose: 4/5; _, no: q^2 }
cpt Bill | Hose { yes: normal(30, sd = 4); no: uniform(0, 10) }
assert P(+Lawn | Season = dry, do(-Hose)) < 1 and Season _|_ Bill | Hose
"#;

const SPLINTERS: &[&str] =
    &["{", "}", "(", ")", ";", ",", "\"", "\\", "\n", "|", "=", "-", "<", "&", "/*", "0", "1e999", "99999999999", "é"];

/// Cuts out, repeats or replaces a few characters.
fn damage(text: &str, random: &mut Random) -> String {
    let start = text.floor_char_boundary(random.below(text.len()));
    let end = text.floor_char_boundary(start + random.below(12));
    let middle = match random.below(3) {
        0 => String::new(),
        1 => text[start..end].repeat(2),
        _ => SPLINTERS[random.below(SPLINTERS.len())].into(),
    };
    [&text[..start], &middle, &text[end..]].concat()
}

#[test]
fn a_damaged_file_gives_errors_with_places_or_a_sound_network() {
    let mut random = Random::new(7);
    for (name, text) in GARDENS.into_iter().chain([("garden.bn", SCRIPT)]).cycle().take(1400) {
        let text = damage(text, &mut random);
        let (session, diagnostics) = open(name, &text);
        for span in diagnostics.iter().map(|diagnostic| diagnostic.primary.span) {
            assert!(session.sources().text(span.file).get(span.range()).is_some(), "{text}");
        }
        if !diagnostics.iter().any(|diagnostic| diagnostic.is_error()) {
            let script = write(Format::Bn, session.network(), &session.typed()).unwrap().text;
            assert_eq!(open("again.bn", &script).1, [], "{text}\n{script}");
        }
    }
}
