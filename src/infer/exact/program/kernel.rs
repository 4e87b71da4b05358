//! The inner loops of a contraction. Each cell adds its products in one fixed order, with no fused multiply-add, so the
//! result has the same bits on any number of threads and with any vector instructions.

use multiversion::multiversion;
use rayon::prelude::*;

use super::arithmetic::Arithmetic;
use super::contraction::{Contraction, Odometer, Offsets, Reduction, WORTH_SHARING};
use crate::infer::Outcome;
use crate::infer::exact::check_in;
use crate::monitor::Monitor;

/// Cells that are worked out side by side in a matrix product.
const LANES: usize = 8;

/// The smaller table and the larger.
pub type Inputs<'a, T> = [&'a [T]; 2];

impl Contraction {
    #[inline]
    pub fn run<T: Arithmetic>(
        &self,
        inputs: Inputs<T>,
        output: &mut [T],
        use_threads: bool,
        monitor: &dyn Monitor,
    ) -> Outcome<()> {
        let fill = |first_block, output: &mut [T]| match self.reduction {
            Reduction::Sum => fill_blocks::<T, false>(self, inputs, first_block, output),
            Reduction::Maximum => fill_blocks::<T, true>(self, inputs, first_block, output),
        };
        if self.multiplications < WORTH_SHARING {
            fill(0, output);
            return Ok(());
        }
        let blocks = (WORTH_SHARING / 4).div_ceil(self.block_len() * self.products_per_cell());
        let fill_share = |(share, output)| check_in(monitor).map(|()| fill(share * blocks, output));
        match use_threads {
            true => output.par_chunks_mut(blocks * self.block_len()).enumerate().try_for_each(fill_share),
            false => output.chunks_mut(blocks * self.block_len()).enumerate().try_for_each(fill_share),
        }
    }
}

#[inline]
fn fill_blocks<T: Arithmetic, const MAXIMUM: bool>(
    contraction: &Contraction,
    inputs: Inputs<T>,
    first_block: usize,
    output: &mut [T],
) {
    match contraction.unrolled() {
        [cells, terms, []] if contraction.blocks.is_empty() && contraction.passes.is_empty() => {
            direct::<T, MAXIMUM>(inputs, cells, terms, true, output);
        }
        _ => with_widest_vectors::<T, MAXIMUM>(contraction, inputs, first_block, output),
    }
}

/// Every AArch64 processor has vectors, so only x86-64 needs a choice.
#[multiversion(targets("x86_64+avx2"))]
pub fn with_widest_vectors<T: Arithmetic, const MAXIMUM: bool>(
    contraction: &Contraction,
    inputs: Inputs<T>,
    first_block: usize,
    output: &mut [T],
) {
    portable::<T, MAXIMUM>(contraction, inputs, first_block, output);
}

#[inline(always)]
pub fn portable<T: Arithmetic, const MAXIMUM: bool>(
    contraction: &Contraction,
    [small, large]: Inputs<T>,
    first_block: usize,
    output: &mut [T],
) {
    let [cells, terms, rows] = contraction.unrolled();
    let mut panel = vec![<[T; LANES]>::default(); if rows.is_empty() { 0 } else { terms.len() }];
    let mut blocks = Odometer::starting_at(&contraction.blocks, first_block);
    let mut passes = Odometer::starting_at(&contraction.passes, 0);
    for block in output.chunks_mut(contraction.block_len()) {
        let mut is_first = true;
        while is_first || passes.advance() {
            let start = |side: usize| (blocks.offsets[side] + passes.offsets[side]) as usize;
            let inputs = [&small[start(0)..], &large[start(1)..]];
            match rows {
                [] => direct::<T, MAXIMUM>(inputs, cells, terms, is_first, block),
                _ => matrix_product::<T, MAXIMUM>(inputs, [cells, terms, rows], &mut panel, is_first, block),
            }
            is_first = false;
        }
        blocks.advance();
    }
}

/// Reads both tables where they lie. Four cells at a time keep the processor busy while each waits for its last sum.
#[inline(always)]
fn direct<T: Arithmetic, const MAXIMUM: bool>(
    inputs: Inputs<T>,
    cells: &[Offsets],
    terms: &[Offsets],
    is_first: bool,
    output: &mut [T],
) {
    let ((fours, rest), (output_fours, output_rest)) = (cells.as_chunks::<4>(), output.as_chunks_mut::<4>());
    for (cells, output) in fours.iter().zip(output_fours) {
        direct_cells::<T, MAXIMUM, 4>(inputs, cells, terms, is_first, output);
    }
    for (cell, output) in rest.iter().zip(output_rest) {
        direct_cells::<T, MAXIMUM, 1>(inputs, &[*cell], terms, is_first, std::array::from_mut(output));
    }
}

#[inline(always)]
fn direct_cells<T: Arithmetic, const MAXIMUM: bool, const COUNT: usize>(
    [small, large]: Inputs<T>,
    cells: &[Offsets; COUNT],
    terms: &[Offsets],
    is_first: bool,
    output: &mut [T; COUNT],
) {
    let mut totals: [T; COUNT] = std::array::from_fn(|_| T::default());
    for term in terms {
        for (total, cell) in totals.iter_mut().zip(cells) {
            let product = small[(cell[0] + term[0]) as usize].times(&large[(cell[1] + term[1]) as usize]);
            reduce::<T, MAXIMUM>(total, product);
        }
    }
    store::<T, MAXIMUM>(&totals, is_first, output);
}

/// Copies a few columns of the larger table into a panel, where vector instructions can use them for row after row.
#[inline(always)]
fn matrix_product<T: Arithmetic, const MAXIMUM: bool>(
    [small, large]: Inputs<T>,
    [cells, terms, rows]: [&[Offsets]; 3],
    panel: &mut [[T; LANES]],
    is_first: bool,
    output: &mut [T],
) {
    for (chunk, columns) in cells.chunks(LANES).enumerate() {
        pack(large, columns, terms, panel);
        let mut put = |row: usize, totals: &[T; LANES]| {
            let output = &mut output[row * cells.len() + chunk * LANES..];
            match columns.len() {
                LANES => store::<T, MAXIMUM>(totals, is_first, &mut output[..LANES]),
                fewer => store::<T, MAXIMUM>(totals, is_first, &mut output[..fewer]),
            }
        };
        let mut row = 0;
        while let Some(four) = rows[row..].first_chunk::<4>() {
            for totals in &multiply_rows::<T, MAXIMUM, 4>(small, four, terms, panel) {
                put(row, totals);
                row += 1;
            }
        }
        while let Some(one) = rows[row..].first_chunk::<1>() {
            put(row, &multiply_rows::<T, MAXIMUM, 1>(small, one, terms, panel)[0]);
            row += 1;
        }
    }
}

/// Spare lanes repeat the last column.
#[inline(always)]
fn pack<T: Arithmetic>(large: &[T], columns: &[Offsets], terms: &[Offsets], panel: &mut [[T; LANES]]) {
    let columns: [usize; LANES] = std::array::from_fn(|lane| columns[lane.min(columns.len() - 1)][1] as usize);
    let are_adjacent = (1..LANES).all(|lane| columns[lane] == columns[0] + lane);
    for (lanes, term) in panel.iter_mut().zip(terms) {
        let line = &large[term[1] as usize..];
        match are_adjacent {
            true => lanes.clone_from_slice(&line[columns[0]..][..LANES]),
            false => lanes.iter_mut().zip(columns).for_each(|(lane, column)| lane.clone_from(&line[column])),
        }
    }
}

#[inline(always)]
fn multiply_rows<T: Arithmetic, const MAXIMUM: bool, const ROWS: usize>(
    small: &[T],
    rows: &[Offsets; ROWS],
    terms: &[Offsets],
    panel: &[[T; LANES]],
) -> [[T; LANES]; ROWS] {
    let mut totals: [[T; LANES]; ROWS] = std::array::from_fn(|_| Default::default());
    for (term, lanes) in terms.iter().zip(panel) {
        for (totals, row) in totals.iter_mut().zip(rows) {
            let weight = &small[(row[0] + term[0]) as usize];
            totals.iter_mut().zip(lanes).for_each(|(total, lane)| reduce::<T, MAXIMUM>(total, weight.times(lane)));
        }
    }
    totals
}

#[inline(always)]
fn store<T: Arithmetic, const MAXIMUM: bool>(totals: &[T], is_first: bool, output: &mut [T]) {
    let pairs = output.iter_mut().zip(totals);
    match is_first {
        true => pairs.for_each(|(cell, total)| cell.clone_from(total)),
        false => pairs.for_each(|(cell, total)| reduce::<T, MAXIMUM>(cell, total.clone())),
    }
}

#[inline(always)]
fn reduce<T: Arithmetic, const MAXIMUM: bool>(total: &mut T, next: T) {
    match MAXIMUM {
        true => *total = if *total > next { std::mem::take(total) } else { next },
        false => total.add(next),
    }
}
