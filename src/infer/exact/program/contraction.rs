//! The one operation of the engine: multiply two tables and reduce some of their axes away, in a single pass.
//!
//! This file lays out the loops, and `kernel` runs them. The innermost loops are unrolled into lists of offsets, so the
//! tables may have their axes in any order, and the result gets whichever order is quickest to write.

use smallvec::SmallVec;

use crate::infer::exact::ids::{Axes, Axis};

/// A place in the smaller table, and one in the larger.
pub type Offsets = [u32; 2];

#[derive(Clone, Copy, PartialEq)]
pub enum Reduction {
    Sum,
    Maximum,
}

/// One axis, with its stride in each table, which is 0 where the table lacks it.
#[derive(Clone, Copy)]
pub struct Loop {
    axis: Axis,
    pub size: u32,
    pub strides: Offsets,
}

/// Innermost first.
type Loops = SmallVec<[Loop; 8]>;

/// The result is a run of blocks. A block is `rows × cells`, and gathers `terms` products into each cell in each pass.
pub struct Contraction {
    pub reduction: Reduction,
    pub blocks: Vec<Loop>,
    pub passes: Vec<Loop>,
    /// The cells, then the terms, then the rows.
    offsets: Vec<Offsets>,
    cells: u32,
    terms: u32,
    pub multiplications: usize,
}

/// With fewer multiplications than this, one thread is quickest.
pub const WORTH_SHARING: usize = 1 << 17;

/// A block has no more multiplications than this, so that a run can soon be stopped.
const LONGEST_BLOCK: usize = 1 << 22;

impl Contraction {
    /// Also gives the axes of the result, slowest first. To share out a long reduction, it may keep more than `kept`.
    pub fn new(
        [small, large]: [&[Axis]; 2],
        kept: &[Axis],
        reduction: Reduction,
        has_vectors: bool,
        size: impl Fn(Axis) -> usize,
    ) -> (Contraction, Axes) {
        let (mut outer, mut own, mut passes) = (Loops::new(), Loops::new(), Loops::new());
        let mut multiplications = 1;
        for next in loops(small, large, size) {
            multiplications *= next.size as usize;
            match next.strides {
                _ if !kept.contains(&next.axis) => passes.push(next),
                [_, 0] => own.push(next),
                _ => outer.push(next),
            }
        }
        let is_column = |next: &Loop| next.strides[0] == 0;
        let is_matrix_product =
            has_vectors && multiplications >= 512 && count(outer.iter().filter(|next| is_column(next))) >= 6;
        let (cells, rows) = if is_matrix_product {
            let parts = (take(&mut outer, 64, is_column), take(&mut own, 32, |_| true));
            outer.insert_from_slice(0, &own);
            parts
        } else {
            outer.extend_from_slice(&own);
            (take(&mut outer, 64, |_| true), Loops::new())
        };
        let terms = take(&mut passes, 32, |_| true);
        while multiplications >= 2 * WORTH_SHARING && count(&outer) < 8.max(multiplications / LONGEST_BLOCK) {
            let Some(slowest) = passes.pop() else { break };
            outer.push(slowest);
        }

        let mut offsets = Vec::with_capacity(count(&cells) + count(&terms) + count(&rows));
        unroll(&cells, &mut offsets);
        unroll(&terms, &mut offsets);
        if is_matrix_product {
            unroll(&rows, &mut offsets);
        }
        let axes = cells.iter().chain(&rows).chain(&outer).rev().map(|next| next.axis).collect();
        let (cells, terms) = (count(&cells) as u32, count(&terms) as u32);
        let (blocks, passes) = (outer.to_vec(), passes.to_vec());
        (Contraction { reduction, blocks, passes, offsets, cells, terms, multiplications }, axes)
    }

    /// The cells, terms and rows. If there are rows, then cells differ only in the larger table and rows only in the
    /// smaller, which makes a block a product of two matrices.
    #[inline]
    pub fn unrolled(&self) -> [&[Offsets]; 3] {
        let (cells, rest) = self.offsets.split_at(self.cells as usize);
        let (terms, rows) = rest.split_at(self.terms as usize);
        [cells, terms, rows]
    }

    #[inline]
    pub fn block_len(&self) -> usize {
        let [cells, _, rows] = self.unrolled();
        cells.len() * rows.len().max(1)
    }

    /// How many products go into one cell of the result.
    #[inline]
    pub fn products_per_cell(&self) -> usize {
        self.terms as usize * count(&self.passes)
    }
}

/// The axes of the larger table, fastest first, and then those that only the smaller has.
fn loops(small: &[Axis], large: &[Axis], size: impl Fn(Axis) -> usize) -> Loops {
    let mut loops = Loops::new();
    for (side, axes) in [(1, large), (0, small)] {
        let (known, mut stride) = (loops.len(), 1);
        for &axis in axes.iter().rev() {
            let place = loops[..known].iter().position(|next| next.axis == axis).unwrap_or_else(|| {
                loops.push(Loop { axis, size: size(axis) as u32, strides: [0, 0] });
                loops.len() - 1
            });
            loops[place].strides[side] = stride;
            stride *= loops[place].size;
        }
    }
    loops
}

/// Takes out the innermost loops that are suitable, until they have enough cases.
fn take(loops: &mut Loops, enough: usize, is_suitable: impl Fn(&Loop) -> bool) -> Loops {
    let (mut taken, mut cases) = (Loops::new(), 1);
    loops.retain(|next| {
        let is_taken = cases < enough && is_suitable(next);
        if is_taken {
            cases *= next.size as usize;
            taken.push(*next);
        }
        !is_taken
    });
    taken
}

#[inline]
fn count<'a>(loops: impl IntoIterator<Item = &'a Loop>) -> usize {
    loops.into_iter().map(|next| next.size as usize).product()
}

/// Appends the offsets of every case of some loops.
fn unroll(loops: &[Loop], offsets: &mut Vec<Offsets>) {
    let start = offsets.len();
    offsets.push([0, 0]);
    for &Loop { size, strides, .. } in loops {
        let inner = offsets.len() - start;
        for earlier in start..start + inner * (size as usize - 1) {
            let [small, large] = offsets[earlier];
            offsets.push([small + strides[0], large + strides[1]]);
        }
    }
}

/// Counts through the cases of some loops, and wraps round after the last.
pub struct Odometer<'a> {
    loops: &'a [Loop],
    digits: [u32; 32],
    pub offsets: Offsets,
}

impl Odometer<'_> {
    #[inline]
    pub fn starting_at(loops: &[Loop], mut case: usize) -> Odometer<'_> {
        let mut odometer = Odometer { loops, digits: [0; 32], offsets: [0, 0] };
        for (next, digit) in loops.iter().zip(&mut odometer.digits) {
            (*digit, case) = ((case % next.size as usize) as u32, case / next.size as usize);
            odometer.offsets = [0, 1].map(|side| odometer.offsets[side] + *digit * next.strides[side]);
        }
        odometer
    }

    /// False if it has wrapped round.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        for (next, digit) in self.loops.iter().zip(&mut self.digits) {
            if *digit + 1 < next.size {
                *digit += 1;
                self.offsets = [self.offsets[0] + next.strides[0], self.offsets[1] + next.strides[1]];
                return true;
            }
            self.offsets = [self.offsets[0] - *digit * next.strides[0], self.offsets[1] - *digit * next.strides[1]];
            *digit = 0;
        }
        false
    }
}
