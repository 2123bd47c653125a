//! The speed-ups that have a target, as bars on a logarithmic scale.

use crate::results::{Row, by_machine};
use crate::table::rounded;

const WIDTH: f64 = 960.0;
/// Where a ratio of 1 is. Labels lie to its left.
const ORIGIN: f64 = 560.0;
const DECADE: f64 = 110.0;
const LINE: f64 = 20.0;

pub fn svg(rows: &[Row]) -> String {
    let x = |ratio: f64| ORIGIN + DECADE * ratio.log10().clamp(-0.05, 3.2);
    let mut y = LINE;
    let title =
        "Times faster than the baseline. Thin lines are the spread, upright marks the targets.";
    let mut parts = vec![text(10.0, y, "", title)];
    let has_bar = |row: &&Row| row.is_speedup && row.target.is_some_and(|target| target > 1.0);
    for rows in by_machine(rows.iter().filter(has_bar)) {
        y += 1.5 * LINE;
        parts.push(text(10.0, y, r#"font-weight="bold""#, &rows[0].machine));
        for row in rows {
            y += LINE;
            let label = format!("{}, against {}", row.what, row.baseline);
            let colour = if row.met == Some(true) {
                "#4a90c4"
            } else {
                "#e08a3c"
            };
            let (middle, target) = (y - 4.0, x(row.target.unwrap_or(1.0)));
            let ratio = format!("{}×", rounded(row.ratio));
            parts.extend([
                text(ORIGIN - 10.0, y, r#"text-anchor="end""#, &label),
                line([ORIGIN, middle, x(row.ratio), middle], colour, 13),
                line([x(row.low), middle, x(row.high), middle], "#222", 1),
                line([target, middle - 8.0, target, middle + 8.0], "#222", 2),
                text(x(row.high).max(target) + 6.0, y, "", &ratio),
            ]);
        }
    }
    for ratio in [1.0, 10.0, 100.0, 1000.0] {
        let label = format!("{ratio}×");
        parts.insert(
            0,
            line([x(ratio), 2.0 * LINE, x(ratio), y + 8.0], "#ddd", 1),
        );
        parts.push(text(x(ratio), y + LINE, r#"text-anchor="middle""#, &label));
    }
    let (height, parts) = (y + 1.5 * LINE, parts.join("\n"));
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
{parts}
</svg>
"#
    )
}

fn text(x: f64, y: f64, style: &str, words: &str) -> String {
    let words = words
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('`', "");
    format!(r#"<text x="{x:.1}" y="{y:.1}" {style}>{words}</text>"#)
}

fn line([x1, y1, x2, y2]: [f64; 4], colour: &str, width: u8) -> String {
    format!(
        r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{colour}" stroke-width="{width}"/>"#
    )
}
