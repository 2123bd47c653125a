//! The results as Markdown, with one table for each machine.

use crate::results::{Row, Unit, by_machine};

const HEAD: &str = "\
| Group | What | clforge | Baseline | Its figure | Ratio (spread) | Target | Met |
|---|---|--:|---|--:|--:|--:|---|";

pub fn markdown(rows: &[Row]) -> String {
    let table = |rows: Vec<&Row>| {
        let lines: String = rows.iter().copied().map(line).collect();
        format!("### {}\n\n{HEAD}\n{lines}\n", rows[0].machine)
    };
    by_machine(rows).into_iter().map(table).collect()
}

fn line(row: &Row) -> String {
    let [ratio, low, high] = [row.ratio, row.low, row.high].map(rounded);
    let (sense, bound) = if row.is_speedup {
        (" faster", "≥")
    } else {
        ("", "≤")
    };
    let cells: [&str; 8] = [
        &format!("`{}`", row.group),
        &row.what,
        &amount(row.clforge_median, row.unit),
        &row.baseline,
        &amount(row.baseline_median, row.unit),
        &format!("{ratio}×{sense} ({low}–{high})"),
        &(row.target).map_or(String::new(), |target| format!("{bound} {target}×")),
        row.met.map_or("", |met| if met { "yes" } else { "**no**" }),
    ];
    format!("| {} |\n", cells.join(" | "))
}

fn amount(value: f64, unit: Unit) -> String {
    let (scale, unit) = match unit {
        Unit::Count => return value.to_string(),
        Unit::Kilobytes => (1024.0, "MiB"),
        Unit::Seconds if value >= 1.0 => (1.0, "s"),
        Unit::Seconds if value >= 1e-3 => (1e-3, "ms"),
        Unit::Seconds if value >= 1e-6 => (1e-6, "µs"),
        Unit::Seconds => (1e-9, "ns"),
    };
    format!("{} {unit}", rounded(value / scale))
}

/// Three digits, or two after the point.
pub fn rounded(value: f64) -> String {
    let places = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.places$}")
}
