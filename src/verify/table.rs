//! The verifier's report as text.

use super::{DeviceReport, ProgramReport, Report, Status, Subject};
use crate::sys::text::{Tone, block, count, line, paint};
use std::fmt;

const COLUMNS: [(Subject, &str); 5] = [
    (Subject::Requirements, "requirements"),
    (Subject::Artifacts, "artifacts"),
    (Subject::Kernels, "kernels"),
    (Subject::Arguments, "arguments"),
    (Subject::Layouts, "layouts"),
];

impl Status {
    pub(crate) fn word(self) -> (Tone, &'static str) {
        match self {
            Self::Passed => (Tone::Good, "passed"),
            Self::Unchecked => (Tone::Doubtful, "unchecked"),
            Self::Failed => (Tone::Bad, "FAILED"),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for device in &self.devices {
            let name = paint(f, Tone::Heading, &line(&device.name));
            writeln!(f, "{name} ({})", line(&device.platform))?;
            table(f, &device.programs)?;
            findings(f, device)?;
            writeln!(f)?;
        }
        let verdict = if self.ok() {
            paint(f, Tone::Good, "verified")
        } else {
            paint(f, Tone::Bad, "NOT verified")
        };
        let programs = self
            .devices
            .first()
            .map_or(0, |device| device.programs.len());
        write!(
            f,
            "{verdict}: {} on {}; {} passed, {} failed, {} could not be made",
            count(programs, "program"),
            count(self.devices.len(), "device"),
            count(self.count(Status::Passed), "check"),
            self.count(Status::Failed),
            self.count(Status::Unchecked),
        )
    }
}

fn table(f: &mut fmt::Formatter<'_>, programs: &[ProgramReport]) -> fmt::Result {
    let lengths = programs
        .iter()
        .map(|program| line(&program.name).chars().count());
    let width = lengths.fold("program".len(), usize::max).min(60);
    let cell = |title: &str, text: &str| format!("{text:0$}", title.len().max("unchecked".len()));
    let titles = COLUMNS.map(|(_, title)| cell(title, title)).join("  ");
    writeln!(
        f,
        "  {:width$}  from    {:>10}  {}",
        "program",
        "time",
        titles.trim_end()
    )?;
    for program in programs {
        let (from, time) = match program.loaded {
            Some((kind, time)) => (kind.name(), format!("{:.1} ms", time.as_secs_f64() * 1e3)),
            None => ("-", "-".to_owned()),
        };
        let cells =
            COLUMNS.map(
                |(subject, title)| match program.status(subject).map(Status::word) {
                    Some((tone, word)) => cell(title, word).replace(word, &paint(f, tone, word)),
                    None => cell(title, "-"),
                },
            );
        let (name, cells) = (line(&program.name), cells.join("  "));
        writeln!(
            f,
            "  {name:width$}  {from:6}  {time:>10}  {}",
            cells.trim_end()
        )?;
    }
    Ok(())
}

fn findings(f: &mut fmt::Formatter<'_>, device: &DeviceReport) -> fmt::Result {
    let mut gap = "\n";
    let mut print = |tone, label, who: &str, text: &str| {
        let (gap, label) = (std::mem::take(&mut gap), paint(f, tone, label));
        writeln!(f, "{gap}  {label}: {who}: {}", block(text, 4))
    };
    if let Some(error) = &device.error {
        print(Tone::Bad, "FAILED", "this device", error)?;
    }
    for status in [Status::Failed, Status::Unchecked] {
        let (tone, label) = status.word();
        let details = |program| details_of(program, status);
        for (who, detail) in grouped(&device.programs, details) {
            print(tone, label, &who, detail)?;
        }
    }
    for (who, reason) in grouped(&device.programs, |program| program.passed_over.iter()) {
        print(Tone::Heading, "passed over", &who, reason)?;
    }
    Ok(())
}

fn details_of(program: &ProgramReport, status: Status) -> impl Iterator<Item = &String> {
    let checks = program
        .checks
        .iter()
        .filter(move |check| check.status == status);
    checks.map(|check| &check.detail)
}

/// Each text once, with the programs that it is said of.
fn grouped<'a, T: Iterator<Item = &'a String>>(
    programs: &'a [ProgramReport],
    texts: impl Fn(&'a ProgramReport) -> T,
) -> Vec<(String, &'a str)> {
    const NAMED: usize = 3;
    let mut groups: Vec<(Vec<String>, &str)> = Vec::new();
    for program in programs {
        for text in texts(program) {
            let name = format!("`{}`", line(&program.name));
            match groups.iter_mut().find(|(_, known)| known == text) {
                Some((names, _)) if names.last() == Some(&name) => {}
                Some((names, _)) => names.push(name),
                None => groups.push((vec![name], text)),
            }
        }
    }
    let who = |names: Vec<String>| match names.len() {
        ..=NAMED => names.join(", "),
        all if all == programs.len() => format!("all {all} programs"),
        many => format!("{} and {} more", names[..NAMED].join(", "), many - NAMED),
    };
    groups
        .into_iter()
        .map(|(names, text)| (who(names), text))
        .collect()
}
