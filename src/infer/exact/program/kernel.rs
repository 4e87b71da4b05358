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
const MOST_LANES: usize = 8;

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
    [small, large]: Inputs<T>,
    first_block: usize,
    output: &mut [T],
) {
    let [cells, terms, rows] = contraction.unrolled();
    let mut panel = vec![T::ZERO; if rows.is_empty() { 0 } else { MOST_LANES * terms.len() }];
    let mut blocks = Odometer::starting_at(&contraction.blocks, first_block);
    let mut passes = Odometer::starting_at(&contraction.passes, 0);
    for block in output.chunks_mut(contraction.block_len()) {
        let mut is_first = true;
        while is_first || passes.advance() {
            let start = |side: usize| (blocks.offsets[side] + passes.offsets[side]) as usize;
            let inputs = [&small[start(0)..], &large[start(1)..]];
            if T::HAS_VECTORS && !rows.is_empty() {
                matrix_product::<T, MAXIMUM>(inputs, [cells, terms, rows], &mut panel, is_first, block);
            } else {
                direct::<T, MAXIMUM>(inputs, cells, terms, is_first, block);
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
    mut cells: &[Offsets],
    terms: &[Offsets],
    is_first: bool,
    mut output: &mut [T],
) {
    while let Some((four, rest)) = cells.split_first_chunk::<4>() {
        store::<T, MAXIMUM>(&direct_cells::<T, MAXIMUM, 4>(inputs, four, terms), is_first, output);
        (cells, output) = (rest, &mut output[4..]);
    }
    while let Some((one, rest)) = cells.split_first_chunk::<1>() {
        store::<T, MAXIMUM>(&direct_cells::<T, MAXIMUM, 1>(inputs, one, terms), is_first, output);
        (cells, output) = (rest, &mut output[1..]);
    }
}

#[inline(always)]
fn direct_cells<T: Arithmetic, const MAXIMUM: bool, const COUNT: usize>(
    [small, large]: Inputs<T>,
    cells: &[Offsets; COUNT],
    terms: &[Offsets],
) -> [T; COUNT] {
    let mut totals = [const { T::ZERO }; COUNT];
    for term in terms {
        for place in 0..COUNT {
            let [in_small, in_large] = cells[place];
            let product = small[(in_small + term[0]) as usize].times(&large[(in_large + term[1]) as usize]);
            reduce::<T, MAXIMUM>(&mut totals[place], product);
        }
    }
    totals
}

/// Copies a few columns of the larger table into a panel, where vector instructions can use them for row after row.
#[inline(always)]
fn matrix_product<T: Arithmetic, const MAXIMUM: bool>(
    inputs: Inputs<T>,
    unrolled @ [cells, ..]: [&[Offsets]; 3],
    panel: &mut [T],
    is_first: bool,
    output: &mut [T],
) {
    let mut done = 0;
    while done < cells.len() {
        done += match cells.len() - done {
            MOST_LANES.. => multiply_columns::<T, MAXIMUM, MOST_LANES>(inputs, unrolled, done, panel, is_first, output),
            4.. => multiply_columns::<T, MAXIMUM, 4>(inputs, unrolled, done, panel, is_first, output),
            2.. => multiply_columns::<T, MAXIMUM, 2>(inputs, unrolled, done, panel, is_first, output),
            _ => multiply_columns::<T, MAXIMUM, 1>(inputs, unrolled, done, panel, is_first, output),
        }
    }
}

/// Works out `LANES` columns, and returns that number.
#[inline(always)]
fn multiply_columns<T: Arithmetic, const MAXIMUM: bool, const LANES: usize>(
    [small, large]: Inputs<T>,
    [cells, terms, rows]: [&[Offsets]; 3],
    first: usize,
    panel: &mut [T],
    is_first: bool,
    output: &mut [T],
) -> usize {
    let panel = &mut panel.as_chunks_mut::<LANES>().0[..terms.len()];
    pack(large, &cells[first..][..LANES], terms, panel);
    let mut row = 0;
    while let Some(four) = rows[row..].first_chunk::<4>() {
        for totals in &multiply_rows::<T, MAXIMUM, 4, LANES>(small, four, terms, panel) {
            store::<T, MAXIMUM>(totals, is_first, &mut output[row * cells.len() + first..]);
            row += 1;
        }
    }
    while let Some(one) = rows[row..].first_chunk::<1>() {
        let [totals] = multiply_rows::<T, MAXIMUM, 1, LANES>(small, one, terms, panel);
        store::<T, MAXIMUM>(&totals, is_first, &mut output[row * cells.len() + first..]);
        row += 1;
    }
    LANES
}

#[inline(always)]
fn pack<T: Arithmetic, const LANES: usize>(
    large: &[T],
    columns: &[Offsets],
    terms: &[Offsets],
    panel: &mut [[T; LANES]],
) {
    // Columns rise, so the two ends show whether they are side by side.
    let (first, last) = (columns[0][1] as usize, columns[LANES - 1][1] as usize);
    for place in 0..terms.len() {
        let (line, lanes) = (&large[terms[place][1] as usize..], &mut panel[place]);
        if last - first == LANES - 1 {
            let line = &line[first..][..LANES];
            for lane in 0..LANES {
                lanes[lane] = line[lane].clone();
            }
        } else {
            for lane in 0..LANES {
                lanes[lane] = line[columns[lane][1] as usize].clone();
            }
        }
    }
}

#[inline(always)]
fn multiply_rows<T: Arithmetic, const MAXIMUM: bool, const ROWS: usize, const LANES: usize>(
    small: &[T],
    rows: &[Offsets; ROWS],
    terms: &[Offsets],
    panel: &[[T; LANES]],
) -> [[T; LANES]; ROWS] {
    let mut totals = [const { [const { T::ZERO }; LANES] }; ROWS];
    for place in 0..terms.len() {
        for row in 0..ROWS {
            let weight = &small[(rows[row][0] + terms[place][0]) as usize];
            for lane in 0..LANES {
                reduce::<T, MAXIMUM>(&mut totals[row][lane], weight.times(&panel[place][lane]));
            }
        }
    }
    totals
}

/// Writes the totals to the start of the output, or on a later pass adds them to it.
#[inline(always)]
fn store<T: Arithmetic, const MAXIMUM: bool>(totals: &[T], is_first: bool, output: &mut [T]) {
    let output = &mut output[..totals.len()];
    for place in 0..totals.len() {
        let mut total = totals[place].clone();
        if !is_first {
            reduce::<T, MAXIMUM>(&mut total, output[place].clone());
        }
        output[place] = total;
    }
}

#[inline(always)]
fn reduce<T: Arithmetic, const MAXIMUM: bool>(total: &mut T, next: T) {
    match MAXIMUM {
        true => *total = if *total > next { std::mem::replace(total, T::ZERO) } else { next },
        false => total.add(next),
    }
}
