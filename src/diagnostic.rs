//! What went wrong and where, as plain data. Each message is written beside the check that raises it.

use crate::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// A lower-case headline that makes sense without the labels.
    pub message: String,
    /// The place that is reported.
    pub primary: Label,
    /// Other places that bear on it, in any file.
    pub secondary: Vec<Label>,
    /// The next step, with the text to type. It may have several lines.
    pub help: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub span: Span,
    /// Empty where the underline says enough.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// The error of a step that can fail in one place. Boxed, because success is the common case.
pub type Fallible<T> = Result<T, Box<Diagnostic>>;

impl Diagnostic {
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        let primary = Label { span, text: String::new() };
        Diagnostic { severity: Severity::Error, code, message: message.into(), primary, secondary: vec![], help: None }
    }

    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(code, span, message) }
    }

    /// An error at the second of two places where something is `done`: "listed", "given" or "declared".
    pub(crate) fn duplicate(first: Span, second: Span, done: &str, message: impl Into<String>) -> Diagnostic {
        let error = Diagnostic::error(Code::Duplicate, second, message);
        error.label(format!("{done} again")).also(first, format!("first {done} here"))
    }

    /// Sets the text under the primary span.
    pub fn label(mut self, text: impl Into<String>) -> Diagnostic {
        self.primary.text = text.into();
        self
    }

    pub fn also(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        self.secondary.push(Label { span, text: text.into() });
        self
    }

    pub fn also_each(self, labels: impl IntoIterator<Item = (Span, impl Into<String>)>) -> Diagnostic {
        labels.into_iter().fold(self, |diagnostic, (span, text)| diagnostic.also(span, text))
    }

    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        self.maybe_help(Some(help.into()))
    }

    pub fn maybe_help(self, help: Option<String>) -> Diagnostic {
        Diagnostic { help: help.or(self.help), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        /// The stable name of a kind of mistake.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    Ambiguous = "ambiguous",
    Syntax = "syntax",
    UnknownName = "unknown-name",
    UnknownState = "unknown-state",
    Duplicate = "duplicate",
    Cycle = "cycle",
    ParentsMismatch = "parents-mismatch",
    MissingRows = "missing-rows",
    RowSum = "row-sum",
    RowLength = "row-length",
    BadProbability = "bad-probability",
    AmbiguousRow = "ambiguous-row",
    UnreachableRow = "unreachable-row",
    BadDistribution = "bad-distribution",
    OutOfRange = "out-of-range",
    MissingTable = "missing-table",
    ImpossibleEvidence = "impossible-evidence",
    Type = "type",
    TooLarge = "too-large",
    Undefined = "undefined",
    Unreliable = "unreliable",
    Stopped = "stopped",
    Assertion = "assertion",
    NotCausal = "not-causal",
    DroppedTable = "dropped-table",
    Io = "io",
    Format = "format",
    Unsupported = "unsupported",
}
