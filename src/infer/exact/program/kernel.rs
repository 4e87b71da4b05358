//! The inner loops of a contraction. Each cell adds its products in one fixed order, with no fused multiply-add, so the
//! result has the same bits on any number of threads and with any vector instructions.

use std::array::from_fn;

use multiversion::multiversion;
use rayon::prelude::*;

use super::arithmetic::Arithmetic;
use super::contraction::{Contraction, Odometer, Offsets, Reduction, WORTH_SHARING};
use crate::infer::Outcome;
use crate::infer::exact::check_in;
use crate::monitor::Monitor;

/// Cells that are worked out side by side in a matrix product.
const MOST_LANES: usize = 8;

/// The smaller table and the larger.
type Inputs<'a, T> = [&'a [T]; 2];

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
        let blocks = (WORTH_SHARING / 4).div_ceil(self.block_len() * self.products_per_cell);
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
    match contraction.outer_loops() {
        ([], []) if !contraction.is_matrix_product() => Pass::<T, MAXIMUM>::first(contraction, inputs).direct(output),
        _ if T::HAS_VECTORS => with_widest_vectors::<T, MAXIMUM>(contraction, inputs, first_block, output),
        _ => portable::<T, MAXIMUM>(contraction, inputs, first_block, output),
    }
}

/// Every AArch64 processor has vectors, so only x86-64 needs a choice.
#[multiversion(targets("x86_64+avx2"))]
fn with_widest_vectors<T: Arithmetic, const MAXIMUM: bool>(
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
    inputs: Inputs<T>,
    first_block: usize,
    output: &mut [T],
) {
    let mut pass = Pass::<T, MAXIMUM>::first(contraction, inputs);
    let is_matrix_product = contraction.is_matrix_product();
    let mut panel = vec![T::ZERO; if is_matrix_product { MOST_LANES * pass.terms.len() } else { 0 }];
    let (blocks, passes) = contraction.outer_loops();
    let (mut blocks, mut passes) = (Odometer::starting_at(blocks, first_block), Odometer::starting_at(passes, 0));
    for block in output.chunks_mut(contraction.block_len()) {
        pass.is_first = true;
        while pass.is_first || passes.advance() {
            pass.small = from(inputs[0], blocks.offsets[0] + passes.offsets[0]);
            pass.large = from(inputs[1], blocks.offsets[1] + passes.offsets[1]);
            if T::HAS_VECTORS && is_matrix_product {
                pass.matrix_product(&mut panel, block);
            } else {
                pass.direct(block);
            }
            pass.is_first = false;
        }
        blocks.advance();
    }
}

/// One pass over one block. Its methods are all inlined, so that they are compiled for each kind of vector.
struct Pass<'a, T, const MAXIMUM: bool> {
    small: &'a [T],
    large: &'a [T],
    cells: &'a [Offsets],
    terms: &'a [Offsets],
    rows: &'a [Offsets],
    /// The first pass writes the block, and later ones add to it.
    is_first: bool,
}

impl<'a, T: Arithmetic, const MAXIMUM: bool> Pass<'a, T, MAXIMUM> {
    #[inline(always)]
    fn first(contraction: &'a Contraction, [small, large]: Inputs<'a, T>) -> Self {
        assert!([small.len(), large.len()] == contraction.lengths(), "`at` relies on the lengths");
        let [cells, terms, rows] = contraction.unrolled();
        Pass { small, large, cells, terms, rows, is_first: true }
    }

    /// Reads both tables where they lie. Four cells at a time keep the processor busy while each waits for its sum.
    #[inline(always)]
    fn direct(&self, block: &mut [T]) {
        let mut done = 0;
        while done < self.cells.len() {
            done += match self.cells.len() - done {
                4.. => self.direct_cells::<4>(done, block),
                2.. => self.direct_cells::<2>(done, block),
                _ => self.direct_cells::<1>(done, block),
            };
        }
    }

    /// Works out `COUNT` cells, and returns that number.
    #[inline(always)]
    fn direct_cells<const COUNT: usize>(&self, first: usize, block: &mut [T]) -> usize {
        let cells = &self.cells[first..][..COUNT];
        let starts: [_; COUNT] =
            from_fn(|place| (from(self.small, cells[place][0]), from(self.large, cells[place][1])));
        let mut totals = [const { T::ZERO }; COUNT];
        for &[in_small, in_large] in self.terms {
            for (total, (small, large)) in totals.iter_mut().zip(&starts) {
                Self::reduce(total, at(small, in_small).times(at(large, in_large)));
            }
        }
        self.store(totals, &mut block[first..]);
        COUNT
    }

    /// Copies a few columns of the larger table into a panel, where vector instructions can use them for row after row.
    #[inline(always)]
    fn matrix_product(&self, panel: &mut [T], block: &mut [T]) {
        let mut done = 0;
        while done < self.cells.len() {
            done += match self.cells.len() - done {
                MOST_LANES.. => self.multiply_columns::<MOST_LANES>(done, panel, block),
                4.. => self.multiply_columns::<4>(done, panel, block),
                2.. => self.multiply_columns::<2>(done, panel, block),
                _ => self.multiply_columns::<1>(done, panel, block),
            };
        }
    }

    /// Works out `LANES` columns, and returns that number.
    #[inline(always)]
    fn multiply_columns<const LANES: usize>(&self, first: usize, panel: &mut [T], block: &mut [T]) -> usize {
        let panel = &mut panel.as_chunks_mut::<LANES>().0[..self.terms.len()];
        self.pack(&self.cells[first..][..LANES], panel);
        let mut done = 0;
        while done < self.rows.len() {
            let (rows, output) = (&self.rows[done..], &mut block[done * self.cells.len() + first..]);
            done += match rows.len() {
                4.. => self.multiply_rows::<4, LANES>(rows, panel, output),
                2.. => self.multiply_rows::<2, LANES>(rows, panel, output),
                _ => self.multiply_rows::<1, LANES>(rows, panel, output),
            };
        }
        LANES
    }

    #[inline(always)]
    fn pack<const LANES: usize>(&self, columns: &[Offsets], panel: &mut [[T; LANES]]) {
        // Columns rise, so the two ends show whether they are side by side.
        let (first, last) = (columns[0][1], columns[LANES - 1][1]);
        if (last - first) as usize == LANES - 1 {
            for (lanes, term) in panel.iter_mut().zip(self.terms) {
                lanes.clone_from_slice(&from(self.large, first + term[1])[..LANES]);
            }
        } else {
            let columns: [_; LANES] = from_fn(|lane| from(self.large, columns[lane][1]));
            for (lanes, term) in panel.iter_mut().zip(self.terms) {
                *lanes = from_fn(|lane| at(columns[lane], term[1]).clone());
            }
        }
    }

    /// Works out `ROWS` rows of the columns in the panel, and returns that number.
    #[inline(always)]
    fn multiply_rows<const ROWS: usize, const LANES: usize>(
        &self,
        rows: &[Offsets],
        panel: &[[T; LANES]],
        output: &mut [T],
    ) -> usize {
        let rows: [_; ROWS] = from_fn(|row| from(self.small, rows[row][0]));
        let mut totals = [const { [const { T::ZERO }; LANES] }; ROWS];
        for (lanes, term) in panel.iter().zip(self.terms) {
            for (totals, row) in totals.iter_mut().zip(&rows) {
                let weight = at(row, term[0]);
                for (total, lane) in totals.iter_mut().zip(lanes) {
                    Self::reduce(total, weight.times(lane));
                }
            }
        }
        for (row, totals) in totals.iter().enumerate() {
            self.store(totals.clone(), &mut output[row * self.cells.len()..]);
        }
        ROWS
    }

    #[inline(always)]
    fn store<const COUNT: usize>(&self, mut totals: [T; COUNT], output: &mut [T]) {
        let output = output.first_chunk_mut::<COUNT>().expect("a block has room for its cells");
        if !self.is_first {
            for (total, earlier) in totals.iter_mut().zip(&*output) {
                Self::reduce(total, earlier.clone());
            }
        }
        *output = totals;
    }

    #[inline(always)]
    fn reduce(total: &mut T, next: T) {
        match MAXIMUM {
            true => *total = if *total > next { std::mem::replace(total, T::ZERO) } else { next },
            false => total.add(next),
        }
    }
}

/// Leaving out the bounds checks takes a fifth off the time of all marginals, in geometric mean over seven networks.
#[inline(always)]
fn at<T>(table: &[T], offset: u32) -> &T {
    // SAFETY: the offsets that are added up are at most one case each of the block, pass, row, cell and term loops.
    // Those are distinct axes of the table, so their sum is less than its length, which `Pass::first` has checked.
    unsafe { table.get_unchecked(offset as usize) }
}

#[inline(always)]
fn from<T>(table: &[T], offset: u32) -> &[T] {
    // SAFETY: as for `at`.
    unsafe { table.get_unchecked(offset as usize..) }
}
