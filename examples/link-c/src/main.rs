//! C code calls OpenCL; `build.rs` finds the header and the library for it.

unsafe extern "C" {
    fn squares(out: *mut u32, count: usize) -> i32;
}

fn main() {
    let mut values = [0; 8];
    // SAFETY: the function writes `count` numbers, and `values` has room for them.
    let status = unsafe { squares(values.as_mut_ptr(), values.len()) };
    assert_eq!(status, 0, "an OpenCL call failed");
    assert_eq!(values, [0, 1, 4, 9, 16, 25, 36, 49]);
    println!("squares: {values:?}");
    if cfg!(opencl_at_least = "2.0") {
        println!("functions of OpenCL 2.0 can be linked too");
    }
}
