//! Roots and turning points of functions of one variable, which may jump or have no value in places.

/// The grid is `sinh` of steps of this size: fine near 0, where a standard normal variable is, and coarse far out.
const GRID_STEP: f64 = 0.25;

/// On each side of 0.
const GRID_POINTS: i32 = 44;

const MOST_STEPS: usize = 300;

/// A function's value at a place.
pub type Sample = (f64, f64);

/// Where a function changes from negative to not, or back, between two samples. It is the second side of a jump.
pub fn root<Error>(
    mut function: impl FnMut(f64) -> Result<f64, Error>,
    (mut low, mut at_low): Sample,
    (mut high, mut at_high): Sample,
    resolution: f64,
) -> Result<f64, Error> {
    // False position with the Illinois rule, and a halving now and then in case the function is not smooth.
    let (is_rising, mut moved_low) = (at_low < 0.0, None);
    for step in 0..MOST_STEPS {
        let least = resolution.max(f64::EPSILON * low.abs().max(high.abs()));
        if high - low <= 2.0 * least {
            break;
        }
        let share = at_low / (at_low - at_high);
        let share = if (step > 8 && step % 3 == 0) || !(at_low - at_high).is_finite() { 0.5 } else { share };
        let place = (low + (high - low) * share).max(low + least).min(high - least);
        let value = function(place)?;
        let is_low = (value < 0.0) == is_rising;
        let damping = if moved_low.replace(is_low) == Some(is_low) { 0.5 } else { 1.0 };
        match is_low {
            true => (low, at_low, at_high) = (place, value, at_high * damping),
            false => (high, at_high, at_low) = (place, value, at_low * damping),
        }
    }
    Ok(high)
}

/// A function on a grid, at some further places, and at its turning points.
pub struct Survey<'a> {
    function: &'a dyn Fn(f64) -> f64,
    /// In rising order of place.
    samples: Vec<Sample>,
    pub turns: Vec<f64>,
}

impl<'a> Survey<'a> {
    pub fn new(function: &'a dyn Fn(f64) -> f64, places: impl Iterator<Item = f64>) -> Survey<'a> {
        let grid = (-GRID_POINTS..=GRID_POINTS).map(|step| ((f64::from(step) + 0.1) * GRID_STEP).sinh());
        let mut samples: Vec<Sample> = grid.chain(places).map(|place| (place, function(place))).collect();
        let sort = |samples: &mut Vec<Sample>| samples.sort_by(|first, second| first.0.total_cmp(&second.0));
        sort(&mut samples);
        let turns: Vec<Sample> = samples.array_windows().filter_map(|&three| turn(function, three)).collect();
        samples.extend(&turns);
        sort(&mut samples);
        Survey { function, samples, turns: turns.into_iter().map(|(place, _)| place).collect() }
    }

    pub fn roots(&self) -> impl Iterator<Item = f64> {
        let crosses = |[(_, first), (_, second)]: &&[Sample; 2]| {
            (*first < 0.0 && *second >= 0.0) || (*first >= 0.0 && *second < 0.0)
        };
        self.samples.array_windows().filter(crosses).map(|&[low, high]| {
            let Ok(root) = root::<std::convert::Infallible>(|place| Ok((self.function)(place)), low, high, 1e-40);
            root
        })
    }

    /// The least and the greatest value.
    pub fn range(&self) -> [f64; 2] {
        [f64::min, f64::max].map(|extreme| self.samples.iter().map(|(_, value)| *value).fold(f64::NAN, extreme))
    }
}

/// The turning point that three samples show, by golden section.
fn turn(
    function: &dyn Fn(f64) -> f64,
    [(mut low, before), mut best, (mut high, after)]: [Sample; 3],
) -> Option<Sample> {
    let (sign, noise) = ((before - best.1).signum(), 1e-13 * best.1.abs());
    if !(sign * (before - best.1) > noise && sign * (after - best.1) > noise) {
        return None;
    }
    while high - low > 1e-11 * (1.0 + best.0.abs()) {
        let far = if high - best.0 > best.0 - low { high } else { low };
        let place = best.0 + 0.382 * (far - best.0);
        let mut worse = (place, function(place));
        if sign * worse.1 < sign * best.1 {
            std::mem::swap(&mut best, &mut worse);
        }
        *(if worse.0 < best.0 { &mut low } else { &mut high }) = worse.0;
    }
    Some(best)
}
