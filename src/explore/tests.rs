//! The explorer without a browser.
