//! An ordinary `ocl` program. Its one-line `build.rs` makes it link on a machine with no SDK.

const SOURCE: &str = "
    kernel void square(global uint *out) {
        uint i = get_global_id(0);
        out[i] = i * i;
    }";

fn main() -> ocl::Result<()> {
    let mut values = [0_u32; 8];
    let queue = ocl::ProQue::builder()
        .src(SOURCE)
        .dims(values.len())
        .build()?;
    let buffer = queue.create_buffer::<u32>()?;
    let kernel = queue.kernel_builder("square").arg(&buffer).build()?;
    // SAFETY: the buffer has an element for each work-item.
    unsafe { kernel.enq()? };
    buffer.read(&mut values[..]).enq()?;
    assert_eq!(values, [0, 1, 4, 9, 16, 25, 36, 49]);
    println!("squares: {values:?}");
    Ok(())
}
