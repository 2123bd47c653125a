mod kernels {
    clforge::include_kernels!("kernels");
}

fn main() {
    println!("{}", kernels::PROGRAMS.source("maths").unwrap());
    println!("{:?}", kernels::PROGRAMS.interface("maths").unwrap());
    println!("{:?}", kernels::PROGRAMS);
}

#[cfg(test)]
mod sound {
    use crate::kernels::{self, OnlyInTests, Ray, Verdict, maths};
    use clforge::{LoadOptions, Result, verify::Tolerance};

    #[test]
    fn values_go_in_and_come_out() -> Result<()> {
        let queue = &kernels::open()?;
        assert_eq!(maths::bin_of(queue, 0.5, 16)?, 8);
        assert_eq!(maths::bin_of_each(queue, &[(0.0, 4), (1.0, 4)])?, [0, 3]);
        assert_eq!(maths::bin_of_each(queue, &[])?, []);
        let biased = LoadOptions::new().define("BIAS", 100);
        assert_eq!(maths::bin_of((queue, &biased), 0.5, 16)?, 108);
        assert_eq!(
            maths::is_wide_each(queue, &[(4, true), (4, false)])?,
            [false, true]
        );
        assert_eq!(maths::answer(queue)? + maths::load_(queue, 2)?, 40);
        assert_eq!(maths::shadowed(queue, 4)?, 8);
        assert_eq!(kernels::halve_int::half_of(queue, 5)?, 2);
        assert_eq!(kernels::halve_float::half_of(queue, 5.0)?, 2.5);
        assert_eq!(kernels::alone::alone(queue, 0b1011)?, 3);
        Ok(())
    }

    #[test]
    fn structs_are_compared_by_their_fields() -> Result<()> {
        let found = maths::hit_of_each(&kernels::open()?, &[Ray::new([1.0, 2.0].into(), 4.0)])?;
        let hit = |z| [OnlyInTests::new(Verdict::NEAR, [1.0, 2.0, z].into())];
        Tolerance::ulps(3).compare(&found, &hit(4.0 / 3.0))?;
        let error = Tolerance::ulps(3).compare(&found, &hit(1.5)).unwrap_err();
        assert!(error.message().contains("in `place`, at [2]"), "{error}");
        Ok(())
    }

    #[test]
    fn pointers_have_memory_of_their_own_or_share_it() -> Result<()> {
        let queue = &kernels::open()?;
        let (mut ray, mut before) = (Ray::new([1.0, 2.0].into(), 0.0), 0.0);
        let (mut states, mut bins, mut pairs) = ([[1; 4], [8; 4]], [0; 3], [[1, 2], [3, 4]]);
        // SAFETY: each function is given all that it reads and writes.
        unsafe {
            maths::shift(queue, &mut ray, [0.5, 0.5].into(), &mut before)?;
            assert_eq!(maths::sum(queue, &[1, 2, 3], 3)?, 6);
            assert_eq!(maths::sum_each(queue, &[([1; 5], 5), ([2; 5], 4)])?, [5, 8]);
            assert_eq!(maths::trace(queue, &mut [[1.0, 2.0], [3.0, 4.0]])?, 5.0);
            maths::rounds_each(queue, &mut states, &[0, 1, 2, 3])?;
            maths::count_in_each(queue, &[0, 2, 2], &mut bins)?;
            maths::turn_each(queue, &mut pairs)?;
            assert_eq!(
                maths::from_half(queue, &clforge::types::Half(0x4000))?.id,
                2
            );
        }
        assert_eq!((*ray.origin, before), ([1.5, 2.5], 1.0));
        assert_eq!(states, [[1, 0, 3, 2], [8, 9, 10, 11]]);
        assert_eq!((bins, pairs), ([1, 0, 2], [[2, 1], [4, 3]]));
        Ok(())
    }
}

#[test]
#[ignore = "only Oclgrind may run this"]
fn reads_too_far() {
    // SAFETY: there is none, but Oclgrind stops the access.
    let _ = unsafe { kernels::maths::peek(&kernels::open().unwrap(), &[1, 2], 2) };
}
