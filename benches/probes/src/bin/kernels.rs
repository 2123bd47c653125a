//! Runs the tests' kernels from one kind of artifact: `kernels KIND PACK FOLDER`.
//!
//! It prints each kernel's running time. A run from source leaves its results in the folder, and
//! any other prints how many elements differ from those. If the device is not offered that kind, it
//! prints nothing.

#[path = "../../../../tests/it/compile/cases.rs"]
mod cases;
#[path = "../../../../tests/it/compile/rig.rs"]
mod rig;

use clforge::opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use clforge::{Kind, Programs, verify::Tolerance};
use probes::Result;
use std::{fs, path::Path};

/// The width and height of the images that kernels run on.
const SIDE: usize = 512;
const LAUNCHES: usize = 15;
/// Compilers may fuse different multiplications with additions.
const TOLERANCE: Tolerance = Tolerance::ulps(100).or_absolute(1e-5);

fn main() -> Result<()> {
    let [kind, pack, folder] = probes::arguments()?;
    let kinds = [Kind::Source, Kind::Spirv, Kind::Spir, Kind::Binary];
    let kind = (kinds.into_iter().find(|known| known.to_string() == kind)).ok_or("unknown kind")?;
    let (pack, mut rig) = (Programs::open(pack)?, rig::Rig::new());
    rig.queue = CommandQueue::create_default(&rig.context, CL_QUEUE_PROFILING_ENABLE)?;

    let (mut compared, mut differing) = (0, 0);
    let names = pack.names()?;
    for (name, case) in cases::CASES
        .into_iter()
        .filter(|(name, _)| names.contains(name))
    {
        let program = match rig.load(&pack, name, kind) {
            // An error with no code never reached the driver.
            Err(error)
                if compared == 0
                    && error.code().is_none()
                    && matches!(kind, Kind::Spirv | Kind::Spir) =>
            {
                return Ok(());
            }
            result => result?,
        };
        if kind == Kind::Binary {
            probes::expect_binary(program.report())?;
        }
        let found = case(&rig, &mut |kernel, args, rows| {
            let launch = |_| {
                let event = cases::enqueue(&rig, &program, kernel, args, rows);
                event.wait().unwrap();
                event.profiling_command_end().unwrap() - event.profiling_command_start().unwrap()
            };
            let mut nanoseconds: Vec<_> = (0..LAUNCHES).map(launch).collect();
            nanoseconds.sort_unstable();
            println!("{kernel}\t{}e-9", nanoseconds[LAUNCHES / 2]);
        });
        assert!(found[..cases::OFFSET].iter().all(|&value| value == 0.0));
        assert!(found.iter().filter(|value| value.is_normal()).count() >= SIDE);

        let reference = Path::new(&folder).join(name);
        if kind == Kind::Source {
            let bytes: Vec<_> = found.iter().flat_map(|value| value.to_le_bytes()).collect();
            fs::write(&reference, bytes)?;
        }
        for (&found, &bytes) in found.iter().zip(fs::read(reference)?.as_chunks().0) {
            let expected = f32::from_le_bytes(bytes);
            compared += 1;
            differing +=
                usize::from(found != expected && TOLERANCE.compare(&[found], &[expected]).is_err());
        }
    }
    println!("compared\t{compared}\ndiffering\t{differing}");
    Ok(())
}
