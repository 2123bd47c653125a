//! The doctor's report as text.

use super::{Device, DeviceType, Driver, Family, Loader, Platform, Report, Severity};
use crate::sys::text::{Tone, block, count, line, paint};
use std::fmt::{self, Formatter};

const WIDTH: usize = 100;
/// The column at which a field's value starts.
const VALUES: usize = 17;

impl DeviceType {
    pub(crate) const ALL: [Self; 4] = [Self::Gpu, Self::Cpu, Self::Accelerator, Self::Other];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Gpu => "GPU",
            Self::Cpu => "CPU",
            Self::Accelerator => "accelerator",
            Self::Other => "other",
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, &[])
    }
}

impl Report {
    /// Writes the report, with more sections before the verdict: each a title and its lines.
    pub(crate) fn write(&self, f: &mut Formatter<'_>, more: &[(&str, Vec<String>)]) -> fmt::Result {
        let in_use = self
            .loader
            .as_ref()
            .map_or("none opens".to_owned(), |one| loader(one, "in use"));
        let others = self
            .other_loaders
            .iter()
            .map(|other| loader(other, "not in use"));
        section(f, "Loaders", [in_use].into_iter().chain(others))?;
        let drivers: Vec<_> = self.drivers.iter().map(|one| driver(f, one)).collect();
        section(f, "Drivers", drivers)?;
        let variables = self.variables.iter();
        section(
            f,
            "Variables",
            variables.map(|set| format!("{}={} {}", set.name, line(&set.value), line(&set.effect))),
        )?;
        for one in &self.platforms {
            platform(f, one)?;
        }
        for (title, lines) in more {
            section(f, title, lines.iter().map(|text| line(text)))?;
        }
        for problem in &self.problems {
            let label = match problem.severity {
                Severity::Error => paint(f, Tone::Bad, "error"),
                Severity::Warning => paint(f, Tone::Doubtful, "warning"),
            };
            writeln!(f, "{label}: {}", block(&problem.message, 2))?;
            writeln!(f, "  = help: {}\n", block(&problem.remedy, 10))?;
        }
        self.verdict(f)
    }

    fn verdict(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let verdict = if self.ok() {
            paint(f, Tone::Good, "ready")
        } else {
            paint(f, Tone::Bad, "NOT ready")
        };
        write!(f, "{verdict}: {}", count(self.devices().count(), "device"))?;
        let counts = DeviceType::ALL.map(|kind| (self.count(kind), kind.name()));
        let counts = counts.iter().filter(|(number, _)| *number > 0);
        let counts: Vec<_> = counts
            .map(|(number, name)| format!("{number} {name}"))
            .collect();
        if !counts.is_empty() {
            write!(f, " ({})", counts.join(", "))?;
        }
        if let Some(default) = self.devices().find(|device| device.default) {
            write!(f, "; the default is {}", line(&default.full_name()))?;
        }
        write!(f, "; {}", count(self.problems.len(), "problem"))
    }
}

/// Writes nothing if there are no lines.
fn section(
    f: &mut Formatter<'_>,
    title: &str,
    lines: impl IntoIterator<Item = String>,
) -> fmt::Result {
    let lines: String = lines
        .into_iter()
        .map(|text| format!("  {text}\n"))
        .collect();
    if lines.is_empty() {
        return Ok(());
    }
    writeln!(f, "{}\n{lines}", paint(f, Tone::Heading, title))
}

fn loader(loader: &Loader, role: &str) -> String {
    let family = match loader.family {
        Family::Khronos => "Khronos's",
        Family::OclIcd => "ocl-icd",
        Family::Direct => "reads no registrations",
    };
    format!("{} ({family}; {role})", line(&loader.path))
}

fn driver(f: &Formatter<'_>, driver: &Driver) -> String {
    let (tone, state) = match driver {
        Driver {
            registration: None, ..
        } => (Tone::Doubtful, "not registered".to_owned()),
        Driver { fatal: true, .. } => (Tone::Bad, "crashes or hangs".to_owned()),
        Driver { loads: false, .. } => (Tone::Bad, "will not load".to_owned()),
        Driver { platforms: 0, .. } => (Tone::Doubtful, "loads, but finds no hardware".to_owned()),
        Driver {
            devices: Some(0), ..
        } => (Tone::Doubtful, "loads, but gives no device".to_owned()),
        Driver {
            devices: Some(devices),
            ..
        } => (Tone::Good, format!("gives {}", count(devices, "device"))),
        _ => (Tone::Good, "loads".to_owned()),
    };
    let place = driver
        .registration
        .iter()
        .map(|place| format!("{} -> ", line(place)));
    let (place, library) = (place.collect::<String>(), line(&driver.library));
    format!("{place}{library}: {}", paint(f, tone, &state))
}

fn platform(f: &mut Formatter<'_>, platform: &Platform) -> fmt::Result {
    let title = format!("Platform {}", line(&platform.name));
    writeln!(f, "{}", paint(f, Tone::Heading, &title))?;
    field(f, 2, "vendor", &platform.vendor)?;
    field(f, 2, "version", &platform.version)?;
    field(f, 2, "extensions", &platform.extensions.join(" "))?;
    if platform.devices.is_empty() {
        field(f, 2, "devices", "")?;
    }
    platform.devices.iter().try_for_each(|one| device(f, one))?;
    writeln!(f)
}

fn device(f: &mut Formatter<'_>, device: &Device) -> fmt::Result {
    let name = match &device.selector {
        Some(selector) => format!("Device {selector} {}", line(&device.full_name())),
        None => format!("Device {}", line(&device.full_name())),
    };
    let title = paint(f, Tone::Heading, &name);
    let kind = device.device_type.name();
    let default = if device.default { ", the default" } else { "" };
    writeln!(f, "\n  {title} ({kind}{default})")?;
    let versions = format!(
        "OpenCL {} ({} the minimum); OpenCL C {}; driver {}",
        device.version,
        if device.meets_minimum {
            "meets"
        } else {
            "below"
        },
        device.languages.join(", "),
        device.driver_version,
    );
    field(f, 4, "versions", &versions)?;
    let size = format!(
        "{}; {} global, {} in one buffer, {} local",
        count(device.compute_units, "compute unit"),
        bytes(device.global_memory),
        bytes(device.largest_buffer),
        bytes(device.local_memory),
    );
    field(f, 4, "size", &size)?;
    field(f, 4, "IL", &device.il.join(" "))?;
    for trial in &device.trials {
        let (tone, word) = trial.status.word();
        writeln!(
            f,
            "    {:1$}{2}",
            trial.feature,
            VALUES - 4,
            paint(f, tone, word)
        )?;
    }
    Ok(())
}

/// A label and its value, which is wrapped between words.
fn field(f: &mut Formatter<'_>, indent: usize, label: &str, value: &str) -> fmt::Result {
    write!(f, "{:1$}", format!("{:indent$}{label}", ""), VALUES - 1)?;
    let value = if value.is_empty() {
        "none".to_owned()
    } else {
        line(value)
    };
    let mut column = VALUES;
    for word in value.split_whitespace() {
        if column > VALUES && column + word.len() > WIDTH {
            write!(f, "\n{:1$}", "", VALUES - 1)?;
            column = VALUES;
        }
        write!(f, " {word}")?;
        column += word.len() + 1;
    }
    writeln!(f)
}

fn bytes(number: u64) -> String {
    match number {
        ..0x10_0000 => format!("{} KiB", number >> 10),
        0x10_0000..0x4000_0000 => format!("{} MiB", number >> 20),
        _ => format!("{:.1} GiB", number as f64 / f64::from(1 << 30)),
    }
}
