//! The one call, without a browser.

use std::sync::Arc;

use super::*;
use crate::monitor::Unattended;
use crate::source::MemoryLoader;
use crate::syntax::Dialect;

const WEATHER: &str = r#"param wet = 0.2; param dry = 1 - wet; param days = 30
    var `Sky now` { clear, "0-3 clouds" }; var Rain, Slip; `Sky now` -> Rain -> Slip
    cpt `Sky now` { dry, wet }; cpt Rain | `Sky now` { clear: 0; else: 0.5 }"#;

fn session(script: &str) -> Session {
    Session::new(Arc::new(MemoryLoader(vec![("a.bn".into(), script.into())])), Arc::new(Unattended))
}

fn explorer(script: &'static str) -> Explorer {
    Explorer::new("a.bn".into(), || session(script), Style::default())
}

fn ask(explorer: &mut Explorer, evidence: Value, picked: Value, params: Value) -> Value {
    let request = json!({"kind": "view", "evidence": evidence, "picked": picked, "params": params});
    serde_json::from_str(&explorer.answer(request.to_string().as_bytes()).unwrap()).unwrap()
}

#[test]
fn the_script_for_a_view_runs_after_the_file() {
    let evidence = json!([["Sky now", "0-3 clouds"]]);
    let view = &ask(&mut explorer(WEATHER), evidence, json!(["Slip", "Rain"]), json!([["wet", "0.35"]]))["view"];
    let pasted = view["script"].as_str().unwrap();
    let expected = r#"problem "What if" {
  param wet = 0.35
  param dry = 0.65
  query marginals(Rain | `Sky now` = "0-3 clouds")
  query Slip _|_ Rain | `Sky now`
}"#;
    assert_eq!(pasted, expected);
    assert_eq!(view["notice"], "Some bars are empty, because Slip has no table yet.");

    let mut session = session("");
    let text = format!("{WEATHER}\n{pasted}");
    let script = session.parse([Input::Text { name: "b.bn".into(), text, dialect: Dialect::Script }]);
    let program = session.check(&script);
    assert_eq!(session.run(&program, &mut |_, _| ControlFlow::Continue(())).errors, 0, "{:?}", program.diagnostics);
}

#[test]
fn sliders_follow_one_another_within_ends_that_stand_still() {
    let answer = ask(&mut explorer(WEATHER), json!([]), json!([]), json!([["wet", "0.25"], ["days", "50"]]));
    let sliders = &answer["view"]["sliders"];
    assert_eq!(sliders[1], json!({"name": "dry", "value": 0.75, "low": 0.0, "high": 1.0, "step": 0.01}));
    assert_eq!(sliders[2], json!({"name": "days", "value": 50.0, "low": 0.0, "high": 60.0, "step": 1.0}));
}

#[test]
fn a_value_that_breaks_a_table_gives_its_error_until_it_is_taken_back() {
    let mut explorer = explorer(WEATHER);
    let broken = ask(&mut explorer, json!([]), json!([]), json!([["wet", "7"]]));
    assert!(broken["view"].is_null() && broken["diagnostics"].as_str().unwrap().contains("bad-probability"));
    assert_eq!(ask(&mut explorer, json!([]), json!([]), json!([]))["diagnostics"], "");
}

#[test]
fn wishes_that_do_not_fit_the_network_are_dropped() {
    let evidence = json!([["Gone", "yes"], ["Rain", "maybe"], ["Slip", null], ["Rain", "no"], ["Rain", "yes"]]);
    let view =
        &ask(&mut explorer(WEATHER), evidence, json!(["Rain", "Slip", "Slip", "use \"b.bn\""]), json!([]))["view"];
    assert_eq!(view["evidence"], json!([{"name": "Rain", "value": "no", "conflicts": false}]));
    assert_eq!((&view["picked"], &view["verdict"]), (&json!(["Slip"]), &Value::Null));
}

#[test]
fn a_malformed_request_is_refused() {
    let view = |params| format!(r#"{{"kind":"view","evidence":[],"picked":[],"params":{params}}}"#);
    let requests =
        ["", "[]", "7", r#"{"kind":"view"}"#, &view(r#"[["wet","1e999999999"]]"#), &view("[1]"), &"[".repeat(9999)];
    for request in requests {
        assert!(explorer(WEATHER).answer(request.as_bytes()).is_err(), "{request}");
    }
}
