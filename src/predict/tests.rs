use std::sync::Arc;

use itertools::Itertools;

use super::{Error, Problem, Request, predict};
use crate::model::{Network, Observation, Query, State, VariableId};
use crate::monitor::Unattended;
use crate::session::{Input, Session};
use crate::source::MemoryLoader;
use crate::syntax::Dialect;
use crate::testing::{Random, Shape, oracle};

const GARDEN: &str = r#"
    var Season { dry, wet, NA } "Time of year"; var Rain, Puddle; var Größe { 1.5, "=2" }
    Season -> Rain -> Puddle
    cpt Season { 0.5, 0.25, 0.25 }; cpt Größe { 0.5, 0.5 }
    cpt Rain | Season { dry: 0; wet: 0.8; NA: 0.4 }
    cpt Puddle | Rain { yes: 0.9; no: 0.1 }"#;

fn network(script: &str) -> Arc<Network> {
    let mut session = Session::new(Arc::new(MemoryLoader::default()), Arc::new(Unattended));
    let script = session.parse([Input::Text { name: "test".into(), text: script.into(), dialect: Dialect::Script }]);
    let program = session.check(&script);
    assert_eq!(program.diagnostics, []);
    program.scope.network().clone()
}

/// The output, and each problem as "line: message".
fn run(network: &Arc<Network>, targets: &str, cases: impl AsRef<[u8]>) -> (String, Vec<String>) {
    let targets = &targets.split(',').map(|name| network.find(name).unwrap()).collect_vec();
    let monitor = Arc::new(Unattended);
    let request = Request { network, targets, ignored: &[], digits: 12, is_for_terminal: false, monitor };
    let (mut out, mut problems) = (Vec::new(), Vec::<Problem>::new());
    match predict(&request, cases.as_ref(), &mut out, &mut |problem| problems.push(problem)) {
        Err(Error::Problems(fatal)) => problems.extend(fatal),
        outcome => outcome.unwrap(),
    }
    let problems = problems.iter().map(|problem| format!("{}: {}", problem.line, problem.message)).collect();
    (String::from_utf8_lossy(&out).into(), problems)
}

/// The cells after the first `skipped` of each row below the header.
fn results(output: &str, skipped: usize) -> Vec<Vec<f64>> {
    let row = |line: &str| line.split(',').skip(skipped).flat_map(str::parse).collect();
    output.lines().skip(1).map(row).collect()
}

#[test]
fn results_agree_with_brute_force_and_leave_out_each_target_s_own_column() {
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let network = random.network(Shape { variables: 5, exact: false, ..Shape::default() });
        let targets = network.ids().filter(|id| id.index() == seed as usize % 5 || random.chance(0.3)).collect_vec();
        let mut cell = |id| random.chance(0.6).then(|| random.below(network.states(id).len()));
        let rows = (0..21).map(|_| network.ids().map(&mut cell).collect_vec()).collect_vec();
        let line = |row: &Vec<Option<usize>>| row.iter().map(|cell| cell.iter().join("")).join(",");
        let names = targets.iter().map(|&id| network.name(id)).join(",");
        let (output, problems) = run(&network, &names, format!("V0,V1,V2,V3,V4\n{}", rows.iter().map(line).join("\n")));

        let mut impossible = 0;
        for (row, found) in rows.iter().zip_eq(results(&output, 5)) {
            let answer = |&target: &VariableId| {
                let others = network.ids().zip(row).filter(|(id, _)| *id != target);
                let given =
                    others.filter_map(|(id, cell)| Some(Observation::State(id, State::new((*cell)?)))).collect();
                oracle::probability(&network, &Query { over: vec![target], given, ..Query::default() })
            };
            if let Ok(expected) = targets.iter().map(answer).flatten_ok().collect::<Result<Vec<_>, _>>() {
                assert!(found.iter().zip_eq(&expected).all(|(found, chance)| (found - chance.to_f64()).abs() < 1e-11));
            } else {
                impossible += 1;
                assert!(found.is_empty(), "seed {seed}");
            }
        }
        assert_eq!(problems.len(), impossible);
    }
}

#[test]
fn every_dialect_gives_the_same_output() {
    let clean = "id,Season,Puddle\n1,wet,yes\n2,,no\n";
    let expected = "id,Season,Puddle,P(Rain=yes),P(Rain=no)\n\
        1,wet,yes,0.972972972973,0.027027027027\n2,,no,0.0454545454545,0.954545454545\n";
    let utf16 =
        [0xfeff].into_iter().chain(clean.replace(',', "\t").encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts = [
        clean.to_owned(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r").trim_end().into(),
        clean.replace('\n', "\n\n  \n"),
        clean.replace(',', "|"),
        format!("{clean},,\n,,\n"),
        format!("sep=;\n{}", clean.replace(',', ";")),
        format!("Puddle, by season, and more\nPuddle,,\n,,\n{clean}"),
        clean.replace("wet", "\"wet\"").replace("no\n", "no,,\n"),
    ];
    let network = network(GARDEN);
    for cases in texts.into_iter().map(String::into_bytes).chain([utf16]) {
        assert_eq!(run(&network, "Rain", &cases).0, expected, "{}", cases.escape_ascii());
    }
}

#[test]
fn cells_may_be_spelled_as_people_and_spreadsheets_spell_them() {
    let cases = "Season;Puddle;Größe\nwet;yes;1.5\n WET ;TRUE;1,5\nwet; \"1\";'=2\n;?;*\nn/a;NA;NaN\nNA;;\n";
    let (output, problems) = run(&network(GARDEN), "Rain", cases);
    let rain = output.lines().skip(1).map(|line| line.rsplit(',').nth(1).unwrap()).collect_vec();
    // `NA` is a state of `Season`, and so is observed.
    assert_eq!(rain, ["0.972972972973", "0.972972972973", "0.972972972973", "0.3", "0.3", "0.4"]);
    assert_eq!(problems, [""; 0]);
}

#[test]
fn a_bad_row_keeps_its_place_and_is_reported_with_its_line() {
    let cases = "note,Season,Rain\r\n\"two\r\nlines\",wett,yes\r\n\r\n=1+1,dry,yes\r\na,b,wet,no\r\nshort,dry\r\n";
    let (output, problems) = run(&network(GARDEN), "Puddle", cases);
    let rows = "\"two\nlines\",wett,yes,,\n=1+1,dry,yes,,\na,b,wet,,,no\nshort,dry,,0.1,0.9\n";
    assert_eq!(output, format!("note,Season,Rain,P(Puddle=yes),P(Puddle=no)\n{rows}"));
    let expected =
        ["2: `Season` has no state `wett`", "5: this case is impossible", "6: this row has 4", "7: this row has 2"];
    assert!(problems.iter().zip_eq(expected).all(|(found, expected)| found.starts_with(expected)), "{problems:?}");
}

#[test]
fn a_file_that_could_be_misread_is_refused() {
    let files: [(&[u8], &str); 10] = [
        (b"Rain,season\n", "1: the column `season` nearly matches the variable `Season`"),
        (b"Rain,Saeson\n", "`Saeson` nearly matches"),
        (b"Rain,Time of year\n", "`Time of year` nearly matches"),
        (b"Rain,Season (local)\n", "`Season (local)` nearly matches"),
        (b"Rain,Gr\xf6\xdfe\n", "nearly matches the variable `Größe`"),
        (b"Rain,id,Rain\n", "columns 1 and 3 are both named `Rain`"),
        (b"dry,yes\nwet,no\n", "no column is named after a variable"),
        (b"Rain,id\nyes,1\nno,\"2\nyes,3\n", "3: a quote is never closed"),
        (b"PK\x03\x04", "a workbook"),
        (b"\n", "the file is empty"),
    ];
    let network = network(GARDEN);
    for (cases, expected) in files {
        let (_, problems) = run(&network, "Puddle", cases);
        assert!(problems.len() == 1 && problems[0].contains(expected), "{problems:?}");
    }
}

#[test]
fn a_header_may_be_in_one_letter_case_throughout() {
    let network = network(GARDEN);
    for header in ["ID,SEASON,PUDDLE", "id,season,puddle"] {
        assert_eq!(results(&run(&network, "Rain", format!("{header}\n1,dry,no")).0, 3), [[0.0, 1.0]]);
    }
}

#[test]
fn an_empty_line_of_a_single_column_is_a_case() {
    let (output, _) = run(&network(GARDEN), "Rain", "Season\nwet\n\ndry\n\n\n");
    assert_eq!(results(&output, 1), [[0.8, 0.2], [0.3, 0.7], [0.0, 1.0]]);
}

#[test]
fn real_variables_are_read_and_predicted() {
    let network = network("var X, Y: real; X -> Y; cpt X { normal(0, sd = 3) }; cpt Y | X { normal(X, sd = 4) }");
    let (output, problems) = run(&network, "X", "id;Y\n1;2,5\n2;\n3;1.250\n4;tall\n5;-1.000,0\n");
    assert_eq!(output, "id,Y,mean(X),sd(X)\n1,\"2,5\",0.9,2.4\n2,,0,3\n3,1.250,,\n4,tall,,\n5,\"-1.000,0\",-360,2.4\n");
    assert_eq!(
        problems,
        ["4: `1.250` in the column `Y` could mean 1250 or 1.250", "5: `Y` is real, and `tall` is not a number"]
    );
}

#[test]
fn evidence_too_unlikely_for_doubles_is_still_scored() {
    let signs = (0..8).map(|index| format!("S{index}")).join(",");
    let script = format!("var C, {signs}; C -> {signs}; cpt C {{ 0.5 }}; cpt {signs} | C {{ yes: 1e-30; no: 1e-80 }}");
    let (output, _) = run(&network(&script), "C", format!("{signs}\n{}\n", ["yes"; 8].join(",")));
    assert!(output.ends_with(",1,1e-400\n"), "{output}");
}

#[test]
fn the_output_does_not_depend_on_the_threads() {
    let seasons = ["dry", "wet", "", "bad", "NA"].iter().cycle().zip(0..3000);
    let cases = format!("id,Season\n{}", seasons.map(|(season, id)| format!("{id},{season}")).join("\n"));
    let network = network(GARDEN);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(&network, "Rain,Puddle", &cases))
    });
    assert_eq!(one, three);
    assert!(one.0.lines().skip(1).zip_eq(0..3000).all(|(line, id)| line.starts_with(&format!("{id},"))));
    assert_eq!(one.1.len(), 600);
}
