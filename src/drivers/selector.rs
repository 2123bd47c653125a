//! The selectors of `CLFORGE_DEVICE` and `--device`: `[platform:]device`, each an index or part of a
//! name.

use super::Driver;
use crate::pack::Identity;

/// A device that a selector may match.
pub(crate) struct Candidate<'a> {
    pub(crate) identity: &'a Identity,
    pub(crate) board_name: Option<&'a str>,
    /// The index of its platform, and its own on that platform. A device that is only known from a
    /// pack has none, and any index may mean it.
    pub(crate) indices: Option<[usize; 2]>,
}

impl<'a> Candidate<'a> {
    /// A device that is only known from a pack.
    pub(crate) fn recorded(identity: &'a Identity) -> Self {
        Self {
            identity,
            board_name: None,
            indices: None,
        }
    }

    fn platform_matches(&self, part: &str) -> bool {
        let name = &*self.identity.platform_name;
        let index = self.indices.map(|it| it[0]);
        part_matches(part, index, &[name, Driver::of(name).name])
    }

    fn device_matches(&self, part: &str, index: Option<usize>) -> bool {
        let names = [&*self.identity.device_name, self.board_name.unwrap_or("")];
        part_matches(part, index, &names)
    }
}

/// The positions of the devices that `selector` matches.
pub(crate) fn select(selector: &str, devices: &[Candidate<'_>]) -> Vec<usize> {
    let mut found = Vec::new();
    if let Some((platform, device)) = selector.split_once(':') {
        found.extend((0..devices.len()).filter(|&position| {
            let one = &devices[position];
            one.platform_matches(platform)
                && one.device_matches(device, one.indices.map(|it| it[1]))
        }));
    }
    // Names such as `gfx90a:xnack-` have a colon of their own.
    if found.is_empty() {
        found.extend((0..devices.len()).filter(|&position| {
            let one = &devices[position];
            one.device_matches(selector, one.indices.and(Some(position)))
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
