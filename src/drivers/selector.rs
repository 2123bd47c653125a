//! The selectors of `CLFORGE_DEVICE` and `--device`: `[platform:]device`, each an index or part of a
//! name.

use super::Driver;
use crate::pack::Identity;

/// The positions of the devices that `selector` matches.
///
/// Each device comes with the indices of its platform and of itself on that platform. One that is
/// only known from a pack has none, and any index may mean it.
pub(crate) fn select(selector: &str, devices: &[(&Identity, Option<[usize; 2]>)]) -> Vec<usize> {
    let mut found = Vec::new();
    if let Some((platform, device)) = selector.split_once(':') {
        found.extend((0..devices.len()).filter(|&position| {
            let (identity, indices) = devices[position];
            let name = &*identity.platform_name;
            part_matches(
                platform,
                indices.map(|it| it[0]),
                &[name, Driver::of(name).name],
            ) && part_matches(device, indices.map(|it| it[1]), &[&identity.device_name])
        }));
    }
    // Names such as `gfx90a:xnack-` have a colon of their own.
    if found.is_empty() {
        found.extend((0..devices.len()).filter(|&position| {
            let (identity, indices) = devices[position];
            part_matches(
                selector,
                indices.and(Some(position)),
                &[&identity.device_name],
            )
        }));
    }
    found
}

/// One or two digits are an index. More, as in `4090`, are part of a name.
fn part_matches(part: &str, index: Option<usize>, names: &[&str]) -> bool {
    let part = part.trim().to_lowercase();
    match part.parse::<usize>() {
        Ok(number) if part.len() <= 2 => index.is_none_or(|index| index == number),
        _ => names.iter().any(|name| name.to_lowercase().contains(&part)),
    }
}
