//! Binaries for Intel GPUs, from Intel's offline compiler.

use super::tools::{self, Tool};
use super::{Cache, Results, Scratch, Workshop, discretion, input};
use crate::drivers::Driver;
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Entry, Fit, wire};

/// The PCI device ids of each family. A driver reports the id, and `ocloc` takes the family.
#[rustfmt::skip]
const FAMILIES: &[(&str, &[u32])] = &[
    ("icllp", &[0x8A50, 0x8A51, 0x8A52, 0x8A56, 0x8A58, 0x8A5A, 0x8A5C]),
    ("tgllp", &[0x9A40, 0x9A49, 0x9A59, 0x9A60, 0x9A68, 0x9A70, 0x9A78]),
    ("rkl", &[0x4C80, 0x4C8A, 0x4C8B, 0x4C8C, 0x4C90, 0x4C9A]),
    ("adl-s", &[0x4680, 0x4682, 0x4688, 0x468A, 0x4690, 0x4692, 0x4693, 0xA780, 0xA781, 0xA782,
                0xA783, 0xA788, 0xA789, 0xA78B]),
    ("adl-p", &[0x4626, 0x4628, 0x462A, 0x46A0, 0x46A1, 0x46A3, 0x46A6, 0x46A8, 0x46AA, 0x46B0,
                0x46B1, 0x46B3, 0x46C0, 0x46C1, 0x46C3, 0xA720, 0xA721, 0xA7A0, 0xA7A1, 0xA7A8,
                0xA7A9]),
    ("adl-n", &[0x46D0, 0x46D1, 0x46D2]),
    ("dg1", &[0x4905, 0x4906, 0x4907, 0x4908]),
    ("acm-g10", &[0x5690, 0x5691, 0x5692, 0x56A0, 0x56A1, 0x56A2]),
    ("acm-g11", &[0x5693, 0x5694, 0x5695, 0x56A5, 0x56A6, 0x56B0, 0x56B1]),
];

/// The devices that a family or an id such as `0x9A49` stands for.
pub(super) fn device_ids(device: &str) -> Result<Vec<u32>> {
    let id = device.strip_prefix("0x");
    if let Some(id) = id.and_then(|id| u16::from_str_radix(id, 16).ok()) {
        return Ok(vec![id.into()]);
    }
    let family = FAMILIES.iter().find(|(name, _)| *name == device);
    family.map(|(_, ids)| ids.to_vec()).ok_or_else(|| {
        let names: Vec<_> = FAMILIES.iter().map(|(name, _)| *name).collect();
        let names = names.join(", ");
        Error::new(
            ErrorKind::Config,
            format!("{device:?} is not a known Intel GPU"),
        )
        .help(format!(
            "give a PCI device id such as 0x9A49, or one of {names}"
        ))
    })
}

pub(super) fn make(shop: &Workshop, device: &str, entries: &[&Entry]) -> Result<Results> {
    let ocloc = tools::OCLOC.first(shop.env)?.ok_or_else(|| {
        let help = "install Intel's compute runtime; Debian's package is `intel-opencl-icd`";
        tools::OCLOC.missing(shop.env).help(help)
    })?;
    let driver = driver_version(&ocloc, shop)?;
    let producer = format!("ocloc {driver} for {device}");
    // Without its IR, a driver of another version could not rebuild the binary.
    let fit = Fit::Rule {
        platform: "Intel*".to_owned(),
        device: "*".to_owned(),
        driver,
        device_ids: device_ids(device)?,
    };
    let settings = Driver::of("Intel(R) OpenCL Graphics").settings(shop.env);
    let compile = |entry: &Entry| {
        let scratch = Scratch::new(&shop.folder)?;
        scratch.write("program.cl", input::text(entry, &[])?.as_bytes())?;
        let mut command = ocloc.command();
        command.args(["compile", "-file", "program.cl", "-device", device]);
        command.args(["-output", "program", "-output_no_suffix", "-exclude_ir"]);
        command.args(["-options", &input::options(&entry.interface).join(" ")]);
        ocloc.require(command.current_dir(scratch.path()))?;
        // Newer versions add the extension in spite of `-output_no_suffix`.
        let bytes = scratch
            .read("program")
            .or_else(|_| scratch.read("program.bin"))?;
        Ok(vec![Artifact {
            discreet: discretion::reveals_nothing(&bytes, Some(scratch.path())),
            settings: settings.clone(),
            ..input::binary(&entry.interface, fit.clone(), producer.clone(), bytes)
        }])
    };
    let key = format!("{device} {} {}", ocloc.identity, wire::hash(&settings));
    Ok(shop.each(&producer, &key, entries, &compile))
}

/// The `CL_DRIVER_VERSION` of the driver that this `ocloc` came with.
pub(super) fn driver_version(ocloc: &Tool, shop: &Workshop) -> Result<String> {
    const QUERY: &str = "OCL_DRIVER_VERSION";
    let key = Cache::key(&[QUERY, &ocloc.identity.to_string()]);
    if let Some(version) = shop.cache.text(key) {
        return Ok(version);
    }
    let scratch = Scratch::new(&shop.folder)?;
    ocloc.require(
        ocloc
            .command()
            .args(["query", QUERY])
            .current_dir(scratch.path()),
    )?;
    let answer = scratch.read(QUERY)?;
    let version = String::from_utf8_lossy(&answer);
    let version = version.trim_matches(|c: char| c == '\0' || c.is_whitespace());
    shop.cache.keep_text(key, version);
    Ok(version.to_owned())
}
