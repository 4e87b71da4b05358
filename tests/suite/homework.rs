//! What a student can and cannot gain or lose, and what a handout may hold.

use crate::harness::Folder;

const KEY: &str = r#"
var R
cpt R { 0.2 }
problem "Build" {
  var S, A
  param q = 0.5
  solution { S -> A; cpt S { 0.1 }; cpt A | S { yes: 0.95; no: 0.02 } }
  let seen = P(+A, +R)
  assert seen == 0.0226
  assert S _|_ R
  ask storm = P(+S | +A)
}
problem "Shape" {
  var X, Y
  solution { X -> Y }
  assert not X _|_ Y
}"#;

const RIGHT: &str = r#"
problem "Build" {
  solution { A <- S; cpt A | S { no: 2%; yes: 95% }; cpt S { 1/10 } }
  answer storm = 0.84
}
problem "Shape" { solution { Y -> X } }"#;

/// The row of each submission, from its total on.
fn grade(key: &str, submissions: &[Vec<u8>], options: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.write("key.bn", key).write("network.bn", "var S, A; S -> A; cpt S { 0.1 }");
    for (index, submission) in submissions.iter().enumerate() {
        folder.write(format!("class/{index:03}.bn"), submission);
    }
    let outcome = folder.run(&format!("bnl grade key.bn class {options}"));
    assert_eq!(outcome.status, 0, "{}", outcome.output);
    let rows: Vec<String> = outcome.output.lines().skip(1).map(|row| row["000.bn,".len()..].into()).collect();
    assert_eq!(rows.len(), submissions.len());
    rows
}

#[test]
fn a_change_to_a_right_submission_costs_only_what_depends_on_it() {
    const TABLE: &str = "cpt S { 1/10 }";
    // What is replaced and by what, then the total, its maximum and each problem's marks, and part of the note.
    let cases = [
        ("", "", "4,4,3,1,", ""),
        ("\n", "\r\n", "4,4,3,1,", ""),
        ("\"Build\"", "\" build \"", "4,4,3,1,", ""),
        (TABLE, "cpt S { 0.5 }; query P(S); cpt S { 0.1 }", "4,4,3,1,", ""),
        (TABLE, "cpt S { 1/10 }; cpt R { 0.2 }", "4,4,3,1,", ""),
        (TABLE, "param storm = 0.1; cpt S { storm }", "4,4,3,1,", ""),
        (TABLE, "cpt S { 1/10 }; query P(S |); assert 1 == 2", "4,4,3,1,", ""),
        ("answer", "cpt R { 0.9 }; var var; answer", "4,4,3,1,", ""),
        ("0.84\n}", "0.84\n", "4,4,3,1,", ""),
        (TABLE, "cpt S { 1/10 } }", "4,4,3,1,", ""),
        (TABLE, "cpt S { 0.2 }", "3,4,2,1,", "fails 1 of 2 checks"),
        (TABLE, "", "3,4,2,1,", "`S`"),
        (TABLE, "cpt S { 1/10 0.9 }", "2,4,1,1,", "line 3"),
        (TABLE, "cpt S { yes = 0.1, no = 0.8 }", "2,4,1,1,", "line 3"),
        (TABLE, "cpt S { 1/10 }; cpt R { 0.3 }", "2,4,1,1,", "the table of `R`, which is given"),
        (TABLE, "cpt S { 1/10 }; param q = 0.1", "2,4,1,1,", "the param `q`"),
        (TABLE, "cpt S { 1/10 }; remove R; var R; cpt R { 0.3 }", "2,4,1,1,", "which is given"),
        (TABLE, "cpt S { 1/10 }; A -> R", "2,4,1,1,", "the table of `R`"),
        (TABLE, "cpt S { 1/10 }; reorder A, S, R", "2,4,1,1,", "which is given"),
        (TABLE, "param seen = 0.0226", "2,4,1,1,", "`seen` is taken"),
        (TABLE, "use \"../network.bn\"", "2,4,1,1,", "`use` is not allowed"),
        ("solution { A", "problem \"Other\" { A", "2,4,1,1,", "no declarations"),
        ("Y -> X", "Y -> X -> Y", "3,4,3,0,", "cycle"),
        ("\"Shape\"", "\"Form\"", "3,4,3,0,", "Form"),
        ("0.84", "P(+S | +A)", "3,4,2,1,", "has to be a number"),
        ("0.84", "0.84; answer storm = 0.85", "3,4,2,1,", "more than one"),
        ("0.84", "0,84", "3,4,2,1,", "line 4"),
    ];
    let submissions = cases.map(|(from, to, ..)| RIGHT.replace(from, to).into_bytes());
    for ((_, change, marks, note), row) in cases.iter().zip(grade(KEY, &submissions, "")) {
        assert!(row.starts_with(marks) && row.contains(note), "{change}: {row}");
        assert!(!row.contains("0.0226") && !row.contains("0.8407"), "{change} is told the answer: {row}");
    }
}

#[test]
fn answers_are_judged_by_what_they_mean() {
    const NETWORK: &str = "var A, B, C; var W { dry, wet }; A -> B -> C
        cpt A { 0.5 }; cpt B | A { yes: 0.9; no: 0.1 }; cpt W { 2/3, 1/3 }";
    let cases: [(&str, &[&str], &[&str]); 11] = [
        ("1/7", &["1/7", "2/14", "0.14", "0.143", "14%", "1.4e-1"], &["0.1", "0.15", "0.140", "1/0", "1/7 + 0", "?"]),
        ("0.125", &["0.12", "0.13"], &["0.1", "-0.125", "true"]),
        ("0.004", &["0.004", "4e-3"], &["0.00", "0"]),
        ("1/7 within 0.05", &["0.1", "1/6"], &["0.2"]),
        ("A _|_ C | B", &["true"], &["false", "1", "A _|_ C | B"]),
        ("blanket(B)", &["{C, A}"], &["{A}", "{A, B, C}", "blanket(B)"]),
        ("trail(A, C)", &["[A, B, C]"], &["[C, B, A]", "[A, C]"]),
        ("separators(A, C)", &["{{B}}"], &["{B}", "{}"]),
        ("edges()", &["{ C <- B <- A }"], &["{ A -> B }", "{}"]),
        ("P(W)", &["[0.67, 1/3]", "[wet = 0.33, dry = 0.67]"], &["[0.33, 0.67]", "[dry = 0.67, dry = 0.67]", "[]"]),
        ("most_likely(A, B)", &["(+A, +B)", "(B = no, -A)"], &["(+A, -B)", "+A", "(+A, +A)"]),
    ];
    for (question, right, wrong) in cases {
        let submissions: Vec<_> = [right, wrong].concat().iter().map(|it| format!("answer x = {it}").into()).collect();
        let rows = grade(&format!("{NETWORK}\nask x = {question}"), &submissions, "");
        for (index, (row, answer)) in rows.iter().zip([right, wrong].concat()).enumerate() {
            assert_eq!(row.starts_with("1,1"), index < right.len(), "{question} answered {answer}: {row}");
        }
    }
}

#[test]
fn every_file_gets_a_row() {
    let files = [
        (Vec::new(), "empty"),
        (b"%PDF-1.7\0\xff\xfe".to_vec(), "not plain"),
        (vec![b'#'; 9 << 20], "larger than"),
        ("problem \"a\" {".repeat(5000).into_bytes(), "missing"),
        (format!("problem \"Shape\" {{ solution {{ {0}X -> {0}X }} }}", "X, ".repeat(400)).into_bytes(), "edges"),
        (b"use \"../key.bn\"".to_vec(), "missing"),
    ];
    for (row, (_, note)) in grade(KEY, &files.clone().map(|(bytes, _)| bytes), "").iter().zip(files) {
        assert!(row.starts_with("0,4,0,0,") && row.contains(note), "{row}");
    }
}

#[test]
fn a_slow_problem_costs_no_other_its_marks() {
    let slow =
        "var V { 0..3999 }; var U { 0..3999 }; V -> U; cpt U | V { binomial(3999, 1 / (V + 1)) }; cpt S { 1/10 }";
    let rows = grade(KEY, &[RIGHT.replace("cpt S { 1/10 }", slow).into()], "--timeout 1");
    assert!(rows[0].starts_with("2,4,1,1,") && rows[0].contains("too slow"), "{}", rows[0]);
}

#[test]
fn the_marks_are_safe_to_open_and_destroy_nothing() {
    let folder = Folder::new();
    folder.write("key.bn", KEY.replace("Shape", "@Shape")).write("a/=1+1.bn", RIGHT);
    let marks = folder.run("bnl grade key.bn a").output;
    assert!(marks.contains(",'@Shape,") && marks.contains("\n'=1+1.bn,"), "{marks}");
    for command in ["grade key.bn a -o a/=1+1.bn", "grade key.bn a -o key.bn", "starter key.bn -o ./key.bn"] {
        assert_eq!(folder.run(&format!("bnl {command}")).status, 2, "{command}");
    }
    folder.write("key.bn", KEY.replace("0.0226", "0.5"));
    assert_eq!(folder.run("bnl grade key.bn a -o marks.csv").status, 2);
    assert!(!folder.path().join("marks.csv").exists());
}

const MARKED_KEY: &str = r#"
# SECRET
use "given.bn"  # SECRET
problem "One" {  # SECRET
  text "Shown # here"
  var S, A, L "A # label"
  cpt L {  # SECRET
    # SECRET
    0.25
  }
  draw
  solution {
    text "SECRET"
    var SECRET
    S -> A
    cpt S { 0.7777 }
    ask SECRET2 = 1
    problem "SECRET" { text "SECRET" }
  }
  cpt A | S { yes: 0.5; no: 0.125 }
  let SECRET3 = 7777
  query SECRET3
  explain P(+S)
  draw
  draw marginals(S)
  plot P(S)
  ask x = SECRET3 within 0.7777
  answer y = 7777
  problem "Inside" { draw }
}
use "more.bn"
cpt H, K { 0.5 }
cpt G { 0.25 }
assert 7777 == 7777
cpt G { 0.5 }
"#;

#[test]
fn handouts_hold_no_answers_and_stand_alone() {
    let folder = Folder::new();
    let given = "var G # SECRET\ncpt G { # SECRET\n 0.375 }\ntext \"SECRET\"\nproblem \"SECRET\" { var SECRET }";
    folder.write("key.bn", MARKED_KEY).write("given.bn", given);
    folder.write("more.bn", "use \"given.bn\"; var H, K; cpt H, K { 0.1 }");
    let [starter, sheet] = ["starter", "report --blank"].map(|command| folder.run(&format!("bnl {command} key.bn")));
    for handout in [&starter, &sheet] {
        assert_eq!(handout.status, 0, "{}", handout.output);
        assert!(!handout.output.contains("SECRET") && !handout.output.contains("7777"), "{}", handout.output);
        for shown in ["Shown # here", "A # label", "0.375", "0.25", "0.125"] {
            assert!(handout.output.contains(shown), "no {shown} in {}", handout.output);
        }
    }
    assert!(
        starter.output.contains("\ncpt G { 0.5 }") && starter.output.contains("\ncpt H, K { 0.5 }"),
        "{}",
        starter.output
    );
    assert_eq!(sheet.output.matches("<svg").count(), 1);
    assert_eq!(Folder::new().write("starter.bn", &starter.output).run("bnl check starter.bn").status, 0);
    assert!(folder.run("bnl report key.bn").output.contains("SECRET"));

    folder.write("given.bn", "var G; solution { cpt G { 0.375 } }");
    assert_eq!(folder.run("bnl starter key.bn").status, 2);
}

#[test]
fn a_page_runs_and_fetches_nothing() {
    let script = r#"
        text "<script>alert(1)</script>\n\n![a](https://example.com/a.png) [b](javascript:alert(1)) <img src=x> *c*"
        problem "<script>" { var `<script>` { "<img src=x>", b }; cpt `<script>` { uniform }
          query P(`<script>`); explain P(`<script>`); draw }"#;
    let page = Folder::new().write("a.bn", script).run("bnl report a.bn").output;
    assert!(page.contains("<em>c</em>") && page.contains("<math") && page.contains("&lt;script&gt;"), "{page}");
    for forbidden in ["<script", "<img", "href="] {
        assert!(!page.contains(forbidden), "{forbidden} in {page}");
    }
}
