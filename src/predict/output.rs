//! Rows of plain CSV in memory, whatever the dialect of the input.

use csv::{Writer, WriterBuilder};

use super::Request;
use crate::escape;
use crate::model::Number;
use crate::render::number::decimal;

pub struct Output<'a> {
    request: &'a Request<'a>,
    writer: Writer<Vec<u8>>,
}

const IN_MEMORY: &str = "writing to memory cannot fail";

impl<'a> Output<'a> {
    pub fn new(request: &'a Request<'a>) -> Output<'a> {
        Output { request, writer: WriterBuilder::new().flexible(true).from_writer(Vec::new()) }
    }

    pub fn cell(&mut self, cell: &[u8]) {
        self.writer.write_field(cell).expect(IN_MEMORY);
    }

    pub fn copy(&mut self, cell: &[u8]) {
        if self.request.is_for_terminal {
            self.cell(escape::terminal(&String::from_utf8_lossy(cell)).as_bytes());
        } else {
            self.cell(cell);
        }
    }

    pub fn number(&mut self, number: &Number) {
        match number {
            Number::Undefined => self.cell(b""),
            Number::Float(_) | Number::Exact(_) if number.to_wide().fits_f64() => self.double(number.to_f64()),
            _ => self.cell(decimal(number, self.request.digits).as_bytes()),
        }
    }

    fn double(&mut self, value: f64) {
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format_finite(rounded(value, self.request.digits));
        self.cell(text.strip_suffix(".0").unwrap_or(text).as_bytes());
    }

    pub fn end_row(&mut self) {
        self.writer.write_record(None::<&[u8]>).expect(IN_MEMORY);
    }

    pub fn finish(self) -> Vec<u8> {
        self.writer.into_inner().expect(IN_MEMORY)
    }
}

/// The double nearest to `value` at some significant digits.
fn rounded(value: f64, digits: usize) -> f64 {
    if value == 0.0 {
        return 0.0;
    }
    match digits as i32 - 1 - value.abs().log10().floor() as i32 {
        // These powers of ten are exact, so the division rounds correctly.
        places @ 0..=22 if digits <= 15 => (value * 10f64.powi(places)).round() / 10f64.powi(places),
        _ => format!("{value:.*e}", digits - 1).parse().unwrap_or(value),
    }
}
