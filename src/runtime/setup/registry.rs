//! Which of the drivers in Windows's registry Khronos's loader takes.

use super::Driver;

pub(super) const VENDORS: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";

/// A display adapter that is present, or a software component of one.
#[derive(Default)]
pub(super) struct Node {
    /// Its driver's key, under `HKLM`.
    pub(super) key: String,
    /// Its `OpenCLDriverName`, which may be a list.
    pub(super) libraries: Vec<String>,
    pub(super) needs_restart: bool,
    pub(super) components: Vec<Node>,
}

/// The command that registers a library, or turns it on.
pub(super) fn register(library: &str) -> String {
    // A 32-bit program has a key of its own.
    let view = usize::BITS;
    format!(
        "as an administrator: \
         `reg add HKLM\\{VENDORS} /v \"{library}\" /t REG_DWORD /d 0 /f /reg:{view}`"
    )
}

/// The drivers of `adapters`, and then those of the values of [`VENDORS`], each with its number if
/// it is a `REG_DWORD`.
pub(super) fn drivers(adapters: &[Node], vendors: &[(String, Option<u32>)]) -> Vec<Driver> {
    let mut drivers: Vec<_> = adapters.iter().filter_map(of_adapter).collect();
    for (library, value) in vendors {
        let driver = Driver::registered(library, format!(r"HKLM\{VENDORS}"));
        drivers.push(match value {
            Some(0) => driver,
            _ => driver.refused(
                "it is turned off, since its value is not the DWORD 0",
                format!("if you want it, turn it on {}", register(library)),
            ),
        });
    }
    drivers
}

/// An adapter has one driver at most: its own, or else that of the first component with one.
fn of_adapter(adapter: &Node) -> Option<Driver> {
    let nodes = [adapter].into_iter().chain(&adapter.components);
    let named = nodes.filter_map(|node| {
        // The loader reads a list as one string, which ends with the first name.
        let library = node.libraries.first().filter(|name| !name.is_empty())?;
        let driver = Driver::registered(library, format!(r"HKLM\{}", node.key));
        Some(if adapter.needs_restart || node.needs_restart {
            driver.refused("its device is waiting for a restart", "restart Windows")
        } else {
            driver
        })
    });
    named.min_by_key(|driver| driver.error.is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node(libraries: &[&str], needs_restart: bool, components: Vec<Node>) -> Node {
        Node {
            key: "key".to_owned(),
            libraries: libraries.iter().map(ToString::to_string).collect(),
            needs_restart,
            components,
        }
    }

    fn outcomes(drivers: &[Driver]) -> Vec<(&str, bool)> {
        let drivers = drivers.iter();
        drivers
            .map(|it| (&*it.library, it.error.is_none()))
            .collect()
    }

    #[test]
    fn an_adapter_gives_its_own_first_library_or_that_of_one_component() {
        let part = |name, needs_restart| node(&[name], needs_restart, Vec::new());
        let parts = vec![part("old", true), part("c", false), part("d", false)];
        let adapters = [
            node(&["a", "b"], false, vec![part("unused", false)]),
            node(&[], false, parts),
            node(&[], false, Vec::new()),
            node(&[], true, vec![part("e", false)]),
        ];
        let drivers = drivers(&adapters, &[]);
        assert_eq!(outcomes(&drivers), [("a", true), ("c", true), ("e", false)]);
        assert_eq!(drivers[2].remedy.as_deref(), Some("restart Windows"));
    }

    #[test]
    fn only_the_dword_0_turns_a_vendors_library_on() {
        let values = [("a", Some(0)), ("b", Some(1)), ("c", None)];
        let drivers = drivers(&[], &values.map(|(name, value)| (name.to_owned(), value)));
        assert_eq!(
            outcomes(&drivers),
            [("a", true), ("b", false), ("c", false)]
        );
    }
}
