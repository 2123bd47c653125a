//! Prints the names of the chosen device and of its platform, and the driver's version.

use clforge::opencl3::platform::Platform;

fn main() -> probes::Result<()> {
    let device = clforge::select_device()?;
    let platform = Platform::new(device.platform()?).name()?;
    let (name, driver) = (device.name()?, device.driver_version()?);
    println!("{}\n{platform}\n{driver}", name.trim());
    Ok(())
}
