//! Pictures of figures.
