//! Lists that each have an index type of their own, so that one's index cannot be used in another.

use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut};

/// The index of one [`Table`].
pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(u32);

        // These are inlined even in a build script.
        impl Id for $name {
            #[inline(always)]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline(always)]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A header that has been lexed.
    FileId,
    /// One reading of a file.
    InclusionId,
    /// One `#define` that was read.
    DefinitionId,
    /// A branch of a conditional. The default is the program itself.
    GroupId,
    /// A type that another is built on.
    TypeId,
    RecordId,
    EnumId,
    /// Why a type could not be read.
    ProblemId,
}

/// A list that only grows.
pub(crate) struct Table<I, T>(Vec<T>, PhantomData<I>);

impl<I: Id, T> Table<I, T> {
    pub(crate) fn push(&mut self, item: T) -> I {
        self.0.push(item);
        I::new(self.0.len() - 1)
    }

    /// The index that the next item will get.
    pub(crate) fn next_id(&self) -> I {
        I::new(self.0.len())
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = I> + use<I, T> {
        (0..self.0.len()).map(I::new)
    }
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I, T> Deref for Table<I, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.0.as_slice()[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0.as_mut_slice()[id.index()]
    }
}
