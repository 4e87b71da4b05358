//! Drawn cases as CSV, with one column for each variable.

use std::ops::Range;

use rayon::prelude::*;

use super::escape;
use crate::infer::Outcome;
use crate::infer::sampling::{Point, Simulator};
use crate::model::Network;

/// Cells up to this long are copied whole and then cut to length, which is quicker than a copy of unknown size.
const PADDED: usize = 16;

pub struct CaseWriter<'a> {
    network: &'a Network,
    simulator: Simulator<'a>,
    /// For each state of each variable.
    cells: Vec<Vec<Cell>>,
    count: u64,
}

/// The text of a cell and the comma after it.
enum Cell {
    Short([u8; PADDED], usize),
    Long(Vec<u8>),
}

impl<'a> CaseWriter<'a> {
    pub fn new(network: &'a Network, count: u64, seed: u64) -> Outcome<CaseWriter<'a>> {
        let cells = network.ids().map(|id| network.states(id).names().map(Cell::new).collect()).collect();
        Ok(CaseWriter { network, simulator: Simulator::new(network, seed)?, cells, count })
    }

    pub fn header(&self) -> Vec<u8> {
        let mut line = Vec::new();
        self.network.ids().for_each(|id| Cell::new(self.network.name(id)).write(&mut line));
        end_line(&mut line);
        line
    }

    pub fn block_count(&self) -> u64 {
        self.count.div_ceil(self.simulator.block_length())
    }

    /// The rows of some blocks, which are made side by side.
    pub fn blocks(&self, blocks: Range<u64>) -> Outcome<Vec<Vec<u8>>> {
        let texts: Vec<_> = blocks.into_par_iter().map(|block| self.block(block)).collect();
        texts.into_iter().collect()
    }

    fn block(&self, block: u64) -> Outcome<Vec<u8>> {
        let (full, mut text) = (self.simulator.block_length(), Vec::new());
        self.simulator.block(block, full.min(self.count - block * full), |case| {
            for (point, cells) in case.iter().zip(&self.cells) {
                match point {
                    Point::State(state) => cells[state.index()].write(&mut text),
                    Point::Real(value) => {
                        serde_json::to_writer(&mut text, value).expect("writing a number to memory cannot fail");
                        text.push(b',');
                    }
                }
            }
            end_line(&mut text);
        })?;
        Ok(text)
    }
}

impl Cell {
    fn new(text: &str) -> Cell {
        let mut writer = csv::WriterBuilder::new().buffer_capacity(64).from_writer(Vec::new());
        writer.write_record([&*escape::csv_cell(text)]).expect("writing to memory cannot fail");
        let mut bytes = writer.into_inner().expect("writing to memory cannot fail");
        bytes.pop();
        bytes.push(b',');
        match bytes.len() {
            length @ ..=PADDED => Cell::Short(std::array::from_fn(|place| *bytes.get(place).unwrap_or(&0)), length),
            _ => Cell::Long(bytes),
        }
    }

    #[inline]
    fn write(&self, text: &mut Vec<u8>) {
        match self {
            Cell::Short(bytes, length) => {
                let end = text.len() + length;
                text.extend_from_slice(bytes);
                text.truncate(end);
            }
            Cell::Long(bytes) => text.extend_from_slice(bytes),
        }
    }
}

/// Puts a line end in place of the last comma.
fn end_line(text: &mut Vec<u8>) {
    text.pop();
    text.push(b'\n');
}
