//! Plots against closed forms.
