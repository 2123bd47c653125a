//! The work sizes of a launch.

/// A size or offset in one to three dimensions: a `usize`, or an array of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a work size",
    note = "give a `usize`, or an array of one to three"
)]
pub trait WorkSize {
    #[doc(hidden)]
    fn extent(self) -> Extent;
}

/// A work size. Other crates cannot name this, which seals [`WorkSize`].
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub(super) dimensions: usize,
    /// Unused dimensions are 1.
    pub(super) sizes: [usize; 3],
}

macro_rules! work_sizes {
    ($($ty:ty: $pattern:pat => $dimensions:literal $sizes:expr;)*) => {$(
        impl WorkSize for $ty {
            #[inline]
            fn extent(self) -> Extent {
                let $pattern = self;
                Extent { dimensions: $dimensions, sizes: $sizes }
            }
        }
    )*};
}

work_sizes! {
    usize: x => 1 [x, 1, 1];
    [usize; 1]: [x] => 1 [x, 1, 1];
    [usize; 2]: [x, y] => 2 [x, y, 1];
    [usize; 3]: [x, y, z] => 3 [x, y, z];
}

impl Extent {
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
            (Some(global), None, None, None) => Ok(global),
            (Some(global), ..) => self.reconcile(global, required),
        }
    }

    fn reconcile(
        &mut self,
        mut global: Extent,
        required: Option<[usize; 3]>,
    ) -> Result<Extent, String> {
        let dimensions = global.dimensions;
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
