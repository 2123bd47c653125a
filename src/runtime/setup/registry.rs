//! The places in Windows's registry where drivers register.

use windows_registry::{Key, LOCAL_MACHINE};

const VENDORS: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";

/// The classes of display adapters and of their software components.
const CLASSES: [&str; 2] = [
    r"SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}",
    r"SYSTEM\CurrentControlSet\Control\Class\{5c4c3332-344d-483c-8739-259e934c9cc8}",
];

/// Each registered library, with its key.
pub(super) fn drivers() -> Vec<(String, String)> {
    let mut drivers = Vec::new();
    if let Ok(key) = LOCAL_MACHINE.open(VENDORS) {
        let names = key.values().into_iter().flatten().map(|(name, _)| name);
        // Any value but 0 turns a driver off.
        let enabled = names.filter(|name| key.get_u32(name).is_ok_and(|value| value == 0));
        drivers.extend(enabled.map(|name| (name, format!(r"HKLM\{VENDORS}"))));
    }
    for device_type in CLASSES {
        let Ok(key) = LOCAL_MACHINE.open(device_type) else {
            continue;
        };
        for device in key.keys().into_iter().flatten() {
            let place = format!(r"HKLM\{device_type}\{device}");
            let libraries = key.open(&device).map(|key| libraries(&key));
            let libraries = libraries.iter().flatten().filter(|name| !name.is_empty());
            drivers.extend(libraries.map(|library| (library.clone(), place.clone())));
        }
    }
    drivers
}

/// The value is one string or a list of them.
fn libraries(device: &Key) -> Vec<String> {
    const VALUE: &str = "OpenCLDriverName";
    let one = |_| device.get_string(VALUE).map(|name| vec![name]);
    (device.get_multi_string(VALUE).or_else(one)).unwrap_or_default()
}
