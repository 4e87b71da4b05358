//! The sizes past which a figure is refused or simplified.

/// Curves in one plot, or bars side by side, each of which needs a colour of its own.
pub const PLOT_SERIES: usize = 12;

/// Bars of one colour in one plot.
pub const PLOT_BARS: usize = 10_000;

/// Steps spent on untangling a graph's edges. A graph that needs more is drawn in plain layers.
pub const LAYOUT_STEPS: usize = 200_000_000;
