//! External compilers: finding them, running them in parallel, and checking and caching what they
//! make.

mod check;
mod child;
mod pool;

pub(crate) use check::{Finding, check_bodies};
pub(crate) use child::{End, Ended, run};
pub(crate) use pool::parallel;
