//! A slider for each param.

use serde_json::{Value, json};

use crate::check::{Param, Scope};
use crate::model::{Number, spelling};

/// The ends come from what the file declares, so that they stand still while a slider moves.
pub fn sliders(declared: &Scope, current: &Scope) -> Value {
    let slider = |param: &Param| {
        let name = param.name();
        let original = declared.params().find(|other| other.name() == name).unwrap_or(param);
        let [low, high] = param.range.clone().unwrap_or_else(|| range_around(&original.value)).map(|end| end.to_f64());
        // Between 50 and 500 steps of a power of ten.
        let step = Number::power_of_ten(((high - low) / 50.0).log10().floor().clamp(-300.0, 300.0) as i64);
        json!({"name": name, "value": param.value.to_f64(), "low": low, "high": high, "step": step.to_f64()})
    };
    current.params().map(slider).collect()
}

/// A line for each param whose value the sliders have changed, directly or through another.
pub fn statements(declared: &Scope, current: &Scope) -> Vec<String> {
    let changed = current.params().zip(declared.params()).filter(|(now, before)| now.value != before.value);
    let statement = |Param { syntax, value, .. }: &Param| {
        format!("param {} = {}", spelling::name(&syntax.name.text), spelling::number(value))
    };
    changed.map(|(now, _)| statement(now)).collect()
}

/// A value from 0 to 1 is taken for a probability, and any other may go from 0 to twice its size.
fn range_around(value: &Number) -> [Number; 2] {
    match value.to_f64() {
        0.0..=1.0 => [Number::ZERO, Number::ONE],
        ..0.0 => [value + value, Number::ZERO],
        _ => [Number::ZERO, value + value],
    }
}
