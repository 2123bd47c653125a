//! The work sizes of a launch.

/// A size or offset in one to three dimensions: a [`Length`], or an array or tuple of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a work size",
    note = "give a `usize` or a `u32`, or an array or tuple of one to three"
)]
pub trait WorkSize {
    #[doc(hidden)]
    fn extent(self) -> Extent;
}

/// A work size. Other crates cannot name this, which seals [`WorkSize`].
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Zero if a number was negative or too large.
    pub(super) dimensions: usize,
    /// Unused dimensions are 1.
    pub(super) sizes: [usize; 3],
}

/// A number of work-items: `usize`, `u32`, `u64`, or the `i32` that Rust makes of a bare literal.
pub trait Length: TryInto<usize> {}

impl Length for usize {}
impl Length for u32 {}
impl Length for u64 {}
impl Length for i32 {}

macro_rules! work_sizes {
    ($(<$($generic:ident),*> $ty:ty: $pattern:pat => $($length:ident)*;)*) => {$(
        impl<$($generic: Length),*> WorkSize for $ty {
            #[inline]
            fn extent(self) -> Extent {
                let $pattern = self;
                Extent::new([$($length.try_into().ok()),*])
            }
        }
    )*};
}

work_sizes! {
    <X> X: x => x;
    <X> [X; 1]: [x] => x;
    <X> [X; 2]: [x, y] => x y;
    <X> [X; 3]: [x, y, z] => x y z;
    <X> (X,): (x,) => x;
    <X, Y> (X, Y): (x, y) => x y;
    <X, Y, Z> (X, Y, Z): (x, y, z) => x y z;
}

impl Extent {
    #[inline]
    fn new<const N: usize>(lengths: [Option<usize>; N]) -> Self {
        Self {
            dimensions: if lengths.contains(&None) { 0 } else { N },
            sizes: std::array::from_fn(|at| lengths.get(at).copied().flatten().unwrap_or(1)),
        }
    }
    /// Whether whole work-groups of size `local`, which has no zero, fill it.
    #[inline]
    pub(super) fn is_multiple_of(&self, local: Self) -> bool {
        let ([x, y, z], [a, b, c]) = (self.sizes, local.sizes);
        (x % a == 0 && y % b == 0 && z % c == 0) || self.is_empty()
    }

    /// Whether a device whose `size_t` holds `largest` can count and number its work-items.
    #[inline]
    pub(super) fn fits(&self, offset: Option<Self>, largest: usize) -> bool {
        let [x, y, z] = self.sizes;
        let ends_fit = offset.is_none_or(|offset| {
            let mut pairs = self.used().iter().zip(offset.sizes);
            pairs.all(|(size, start)| size.checked_add(start).is_some_and(|end| end <= largest))
        });
        let items = (x as u128 * y as u128).saturating_mul(z as u128);
        items == 0 || (ends_fit && items <= largest as u128)
    }

    #[inline]
    pub(super) fn used(&self) -> &[usize] {
        &self.sizes[..self.dimensions]
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        matches!(self.sizes, [0, _, _] | [_, 0, _] | [_, _, 0])
    }
}

/// The sizes as the caller gave them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Range {
    pub(super) global: Option<Extent>,
    pub(super) local: Option<Extent>,
    pub(super) offset: Option<Extent>,
    pub(super) round_up: bool,
}

impl Range {
    /// Applies the kernel's required local size and the rounding, and gives the global size, or
    /// says what is wrong.
    #[inline]
    pub(super) fn settle(&mut self, required: Option<[usize; 3]>) -> Result<Extent, String> {
        match (self.global, self.local, self.offset, required) {
            (None, ..) => Err("it has no global size; call `global` before `enqueue`".to_owned()),
            (Some(global), None, None, None) if global.dimensions > 0 => Ok(global),
            (Some(global), ..) => self.reconcile(global, required),
        }
    }

    fn reconcile(
        &mut self,
        mut global: Extent,
        required: Option<[usize; 3]>,
    ) -> Result<Extent, String> {
        let dimensions = global.dimensions;
        let mut given = [self.global, self.local, self.offset].into_iter().flatten();
        if given.any(|extent| extent.dimensions == 0) {
            return Err("a size or offset is negative, or too large for a `usize`".to_owned());
        }
        for (what, extent) in [("local size", &self.local), ("offset", &self.offset)] {
            if let Some(extent) = extent.filter(|extent| extent.dimensions != dimensions) {
                let (other, global) = (extent.used(), global.used());
                return Err(format!(
                    "the {what} {other:?} and the global size {global:?} differ in their dimensions"
                ));
            }
        }
        if let Some(sizes) = required {
            let local = *self.local.get_or_insert(Extent { dimensions, sizes });
            let given = if local.sizes != sizes {
                Some(format!("the local size is {:?}", local.used()))
            } else {
                let flat = sizes[dimensions..].iter().all(|&size| size == 1);
                (!flat).then(|| format!("the global size is only {:?}", global.used()))
            };
            if let Some(given) = given {
                return Err(format!("it requires work-groups of {sizes:?}, and {given}"));
            }
        }
        let Some(local) = self.local else {
            return Ok(global);
        };
        if local.is_empty() {
            return Err(format!("the local size {:?} has a zero", local.used()));
        }
        if self.round_up {
            for (size, step) in global.sizes.iter_mut().zip(local.sizes) {
                *size = (size.checked_next_multiple_of(step))
                    .ok_or("the global size is too large to round up")?;
            }
        }
        Ok(global)
    }
}
