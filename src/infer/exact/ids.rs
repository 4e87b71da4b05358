//! Typed places in the engine's lists.

use std::ops::{Index, IndexMut};

macro_rules! ids {
    ($($(#[$documentation:meta])* $id:ident,)*) => {$(
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(u32);

        impl $id {
            #[inline]
            pub const fn new(index: usize) -> $id {
                $id(index as u32)
            }

            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl<Item> Index<$id> for Vec<Item> {
            type Output = Item;

            #[inline]
            fn index(&self, id: $id) -> &Item {
                &self[id.index()]
            }
        }

        impl<Item> IndexMut<$id> for Vec<Item> {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut Item {
                &mut self[id.index()]
            }
        }
    )*};
}

ids! {
    /// A variable of a problem: one of the network's, or a link in a chain that stands for a formula.
    Axis,
    /// A factor of a problem.
    FactorId,
    /// A leaf or a join of a contraction tree.
    NodeId,
    /// A table that a program reads or writes.
    TableId,
}

/// The axes of one table.
pub type Axes = smallvec::SmallVec<[Axis; 8]>;
