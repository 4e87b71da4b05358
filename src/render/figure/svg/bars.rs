//! Bars, side by side for each category.

use itertools::Itertools;

use super::frame::{Entry, Plot, TICK};
use super::pen::{Font, Frame, INK, SERIES, SHADE};
use crate::figure::Bars;
use crate::model::Number;
use crate::render::figure::axis::Axis;
use crate::render::figure::words;
use crate::render::{Style, number};

const VALUE: Font = Font::new(13.0, INK).centred();
const WIDEST_BAR: f64 = 90.0;

pub fn draw(bars: &Bars, style: Style) -> String {
    let fill = |colour: &str| format!(r#"fill="{colour}""#);
    let labelled = bars.series.iter().zip(SERIES).filter(|(series, _)| !series.label.is_empty());
    let legend = labelled.map(|(series, colour)| Entry {
        text: words::clipped(&series.label, 60),
        paint: fill(colour),
        is_region: true,
    });
    let (up, note) = (Axis::of_bars(bars, 5), number::sampling_note(bars.heights()));
    let mut plot = Plot::new(&words::bars_title(bars, style), note, &legend.collect_vec(), &up, "probability");

    let (count, across) = (bars.categories.len() as f64, bars.series.len() as f64);
    let room = plot.area.size[0] / count;
    let width = (0.8 * room / across).min(WIDEST_BAR);
    let value = |height: &Number| number::decimal(height, style.digits.min(3));
    let shows_values = VALUE.widest(bars.heights().map(value)) < if across > 1.0 { width } else { room } - 2.0;
    for (index, (series, colour)) in bars.series.iter().zip(SERIES).enumerate() {
        for (category, height) in series.heights.iter().enumerate() {
            let at = |value: f64| plot.point([(category as f64 + 0.5) / count, up.share(value).max(0.0).min(1.0)]);
            let error = if let Number::Estimate(estimate) = height { 2.0 * estimate.std_error().to_f64() } else { 0.0 };
            let [bottom, top, low, high] =
                [0.0, height.to_f64(), height.to_f64() - error, height.to_f64() + error].map(|value| at(value)[1]);
            let middle = at(0.0)[0] + (index as f64 + 0.5 - across / 2.0) * width;
            let is_left_out = bars.event.as_ref().is_some_and(|(happens, _)| !happens[category]);
            let bar = Frame { corner: [middle - 0.48 * width, top], size: [0.96 * width, bottom - top], radius: 0.0 };
            plot.pen.rectangle(bar, fill(if is_left_out { SHADE } else { colour }));
            if error > 0.0 {
                plot.pen.line([[middle, low], [middle, high]], INK);
            }
            if shows_values {
                plot.pen.text([middle, high - 9.0], VALUE, &value(height));
            }
        }
    }
    plot.finish(&ticks(bars, room), &bars.across)
}

/// Every category, or every second, fifth, tenth and so on where there are too many to name.
fn ticks(bars: &Bars, room: f64) -> Vec<(f64, String)> {
    let names = bars.categories.iter().map(|name| words::clipped(name, 18)).collect_vec();
    let is_numeric = bars.categories.iter().all(|name| Number::from_decimal(name).is_some());
    let needed = if is_numeric { TICK.widest(&names) + 8.0 } else { 15.0 };
    let mut strides = [1, 10, 100, 1000].into_iter().flat_map(|power| [power, 2 * power, 5 * power]);
    let stride = strides.find(|&stride| stride as f64 * room >= needed).unwrap_or(usize::MAX);
    let count = names.len() as f64;
    names.into_iter().enumerate().step_by(stride).map(|(index, name)| ((index as f64 + 0.5) / count, name)).collect()
}
