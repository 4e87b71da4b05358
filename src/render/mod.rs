//! Everything that a person or a program reads. Each renderer is a function of a value.
