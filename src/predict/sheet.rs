//! Rows of a CSV file as spreadsheets save it: with any usual separator and line end, and perhaps a title on top.

use std::io::{self, Chain, Cursor, Read};

use csv::{ByteRecord, Position, Reader, ReaderBuilder};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use itertools::Itertools;

use super::columns::Names;
use super::{Error, Problem};
use crate::diagnostic::Code;
use crate::limits::{CSV_ROW_BYTES, CSV_TITLE_ROWS};
use crate::model::Network;

const SEPARATORS: [u8; 4] = *b",;\t|";

/// How much of the file's start is looked at to find its layout.
const PREVIEW_BYTES: u64 = 1 << 20;

/// A round stops growing at this many bytes of cells.
const ROUND_BYTES: usize = 8 << 20;

/// How workbooks start: `.xlsx` and `.ods`, `.xls`, and then gzipped files.
const NOT_TEXT: [&[u8]; 3] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"];

pub struct Layout {
    pub header: ByteRecord,
    /// Whether `1,5` is the file's way to write 1.5.
    pub has_decimal_commas: bool,
    has_title: bool,
}

impl Layout {
    pub fn title_warning(&self) -> Option<Problem> {
        let message = "this line is taken to be the header, and the text above it is left out";
        self.has_title.then(|| Problem::warning(line(&self.header), message.into()))
    }
}

type Text<R> = Chain<Cursor<Vec<u8>>, DecodeReaderBytes<R, Vec<u8>>>;

pub struct Sheet<R> {
    rows: Rows<Text<R>>,
    layout: Layout,
    /// The line after the last row.
    next_line: u64,
    /// A row that waits for the blank lines above it.
    ahead: Option<ByteRecord>,
}

impl<R: Read> Sheet<R> {
    pub fn open(input: R, network: &Network) -> Result<Sheet<R>, Error> {
        // Without a byte order mark the bytes pass as they are, so columns in any encoding come through unharmed.
        let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let mut preview = Vec::new();
        text.by_ref().take(PREVIEW_BYTES).read_to_end(&mut preview).map_err(Error::Read)?;
        if NOT_TEXT.iter().any(|start| preview.starts_with(start)) {
            let problem = Problem::error(Code::Format, 1, "this is a workbook or a compressed file, not CSV text");
            return Err(problem.help("save it as CSV UTF-8, or unpack it into standard input, `-`").into());
        }
        let (separator, rows_above) = find_header(&preview, &Names::new(network));
        let is_decimal = |(before, comma, after): (&u8, &u8, &u8)| {
            *comma == b',' && before.is_ascii_digit() && after.is_ascii_digit()
        };
        let has_decimal_commas = separator == b';' && preview.iter().tuple_windows().any(is_decimal);

        let mut rows = Rows::new(Cursor::new(preview).chain(text), separator);
        let (mut header, mut has_title) = (ByteRecord::new(), false);
        for _ in 0..=rows_above {
            has_title |= is_title(&header);
            if !rows.read(&mut header)? {
                return Err(Problem::error(Code::Format, 1, "the file is empty")
                    .help("its first row names the columns")
                    .into());
            }
        }
        Ok(Sheet {
            next_line: rows.next_line(),
            ahead: None,
            rows,
            layout: Layout { header, has_decimal_commas, has_title },
        })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Replaces `round` by the next rows, reusing its buffers. It is empty at the end of the file.
    pub fn read(&mut self, round: &mut Vec<ByteRecord>, most: usize) -> Result<(), Error> {
        round.resize_with(most, ByteRecord::new);
        let (mut filled, mut bytes) = (0, 0);
        while filled < most && bytes < ROUND_BYTES && self.next_row(&mut round[filled])? {
            let row = &round[filled];
            bytes += row.as_slice().len() + row.len() * size_of::<usize>();
            // A line of spaces is blank, unless it can be a row's only cell.
            filled += usize::from(row.len() > 1 || self.layout.header.len() == 1 || !row[0].trim_ascii().is_empty());
        }
        round.truncate(filled);
        Ok(())
    }

    /// Blank lines are skipped, unless there is one column: that is how a spreadsheet saves its empty cells.
    fn next_row(&mut self, row: &mut ByteRecord) -> Result<bool, Error> {
        if let Some(ahead) = self.ahead.take() {
            *row = ahead;
        } else if !self.rows.read(row)? {
            return Ok(false);
        }
        if self.layout.header.len() == 1 && self.next_line < line(row) {
            self.ahead = Some(std::mem::replace(row, ByteRecord::from(vec![""])));
            row.set_position(Some(Position::new().set_line(self.next_line).clone()));
            self.next_line += 1;
        } else {
            self.next_line = self.rows.next_line();
        }
        Ok(true)
    }
}

/// The line on which a row starts.
pub fn line(row: &ByteRecord) -> u64 {
    row.position().map_or(1, Position::line)
}

/// The separator and the number of rows above the header: those that give a row naming the most variables.
fn find_header(preview: &[u8], names: &Names) -> (u8, usize) {
    let mut best = ((0, 0), (b',', 0));
    for separator in SEPARATORS {
        let (mut rows, mut row) = (Rows::new(preview, separator), ByteRecord::new());
        for index in 0..=CSV_TITLE_ROWS {
            if !matches!(rows.read(&mut row), Ok(true)) {
                break;
            }
            let named = row.iter().filter_map(|cell| names.alike(cell)).unique().count();
            let score = (named, row.iter().filter(|cell| !cell.is_empty()).count());
            if score > best.0 && (named > 0 || index == 0) {
                best = (score, (separator, index));
            }
        }
    }
    best.1
}

/// Whether a row above the header says anything. Excel's `sep=;` does not.
fn is_title(row: &ByteRecord) -> bool {
    !row.as_slice().trim_ascii().is_empty() && !row.as_slice().starts_with(b"sep=")
}

/// Rows that know their lines, and cannot be of any size.
struct Rows<R>(Reader<Lines<Chain<R, &'static [u8]>>>);

impl<R: Read> Rows<R> {
    fn new(text: R, separator: u8) -> Rows<R> {
        let lines = Lines { text: text.chain(&b"\n"[..]), is_after_return: false, row_bytes: 0, has_ended: false };
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(1 << 16);
        Rows(builder.from_reader(lines))
    }

    fn next_line(&self) -> u64 {
        self.0.position().line()
    }

    fn read(&mut self, row: &mut ByteRecord) -> Result<bool, Error> {
        let is_read = self.0.read_byte_record(row).map_err(|error| Error::Read(error.into()))?;
        let (mut position, lines) = (self.0.position().clone(), self.0.get_mut());
        // The parser counts skipped blank lines as part of the row, so its first line is worked out from its last.
        let inner = row.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        position.set_line((position.line() - inner - u64::from(!lines.has_ended)).max(1));
        // Every line has an end, so a row that meets the end of the text is inside quotes or over the limit.
        if lines.has_ended && (is_read || lines.row_bytes > CSV_ROW_BYTES) {
            let too_long = format!("a row is longer than {} MiB", CSV_ROW_BYTES >> 20);
            let message = if lines.row_bytes > CSV_ROW_BYTES { &too_long } else { "a quote is never closed" };
            let help = "a cell that starts with `\"` has to end with one, and a quote inside it is written `\"\"`";
            return Err(Problem::error(Code::Format, position.line(), message).help(help).into());
        }
        lines.row_bytes = 0;
        row.set_position(Some(position));
        Ok(is_read)
    }
}

/// Text in which every line ends in `\n`, which is all that the parser counts. It ends early in an overlong row.
struct Lines<R> {
    text: R,
    is_after_return: bool,
    row_bytes: usize,
    has_ended: bool,
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = if self.row_bytes > CSV_ROW_BYTES { 0 } else { self.text.read(buffer)? };
            self.has_ended = length == 0;
            self.row_bytes += length;
            if !self.is_after_return && !buffer[..length].contains(&b'\r') {
                return Ok(length);
            }
            let mut kept = 0;
            for index in 0..length {
                let byte = buffer[index];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.is_after_return && byte == b'\n'));
                self.is_after_return = byte == b'\r';
            }
            if kept > 0 || self.has_ended {
                return Ok(kept);
            }
        }
    }
}
