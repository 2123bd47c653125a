//! The arguments of one launch, as a tuple.
//!
//! rustc checks a generated method that makes a tuple several times as fast as one that makes a closure
//! or has an opaque result.

use super::any::{Any, Payload};
use super::{AsImage, AsSampler, Local, Setter, memory::Memory};
use crate::types::Plain;
use opencl3::types::{cl_mem, cl_sampler};

/// The arguments of one launch, as a generated method holds them.
pub trait Arguments {
    #[doc(hidden)]
    fn set(&self, setter: &mut Setter<'_>);
}

/// An image that a launch borrows.
#[derive(Clone, Copy, Debug)]
pub struct ImageHandle(cl_mem);

/// A sampler that a launch borrows.
#[derive(Clone, Copy, Debug)]
pub struct SamplerHandle(cl_sampler);

/// The argument for an image.
#[inline]
pub fn image(image: &impl AsImage) -> ImageHandle {
    ImageHandle(image.as_image())
}

/// The argument for a sampler.
#[inline]
pub fn sampler(sampler: &impl AsSampler) -> SamplerHandle {
    SamplerHandle(sampler.as_sampler())
}

macro_rules! arguments {
    ($([$($generics:tt)*] $ty:ty: |$it:ident| $payload:expr;)*) => {$(
        impl<$($generics)*> Arguments for $ty {
            #[inline]
            fn set(&self, setter: &mut Setter<'_>) {
                let $it = self;
                setter.add($payload);
            }
        }
    )*};
}
arguments! {
    [T: Plain] T: |value| Any::value(value).payload;
    [] Memory: |memory| Payload::Global(*memory);
    [T] Local<T>: |local| Payload::Local(local.bytes);
    [] ImageHandle: |image| Payload::Image(image.0);
    [] SamplerHandle: |sampler| Payload::Sampler(sampler.0);
    [] Any<'_>: |any| any.payload;
}

/// Arguments that are known only at run time.
pub(in crate::runtime) struct Each<F>(pub(in crate::runtime) F);

impl<F: Fn(&mut Setter<'_>)> Arguments for Each<F> {
    fn set(&self, setter: &mut Setter<'_>) {
        self.0(setter);
    }
}

impl Arguments for () {
    fn set(&self, _: &mut Setter<'_>) {}
}

/// For tuples of up to so many items. A longer list is a tuple of tuples.
macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Arguments, $($rest: Arguments),*> Arguments for ($first, $($rest,)*) {
            #[inline]
            #[allow(non_snake_case)]
            fn set(&self, setter: &mut Setter<'_>) {
                let ($first, $($rest,)*) = self;
                $first.set(setter);
                $($rest.set(setter);)*
            }
        }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L);
