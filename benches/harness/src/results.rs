//! The figures, each beside its baseline and target, and the TSV file that holds them.

use crate::race::Spread;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::path::{Path, PathBuf};

/// How a figure is compared with its baseline, and what the ratio should be, if anything.
#[derive(Clone, Copy)]
pub enum Target {
    /// The baseline's time over clforge's is at least this.
    Faster(Option<f64>),
    /// clforge's figure over the baseline's is at most this.
    Cost(Option<f64>),
}

impl Target {
    pub const fn faster(times: f64) -> Self {
        Self::Faster(Some(times))
    }

    pub const fn at_most(times: f64) -> Self {
        Self::Cost(Some(times))
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Seconds,
    Kilobytes,
    Count,
}

#[derive(Deserialize, Serialize)]
pub struct Row {
    pub machine: String,
    pub group: String,
    pub what: String,
    pub baseline: String,
    pub unit: Unit,
    pub clforge_median: f64,
    pub baseline_median: f64,
    pub clforge_samples: usize,
    pub baseline_samples: usize,
    /// Whether the ratio is the baseline over clforge, so that more is better.
    pub is_speedup: bool,
    pub ratio: f64,
    pub low: f64,
    pub high: f64,
    pub target: Option<f64>,
    pub met: Option<bool>,
}

/// The rows of one group on one machine.
pub struct Results {
    group: String,
    machine: String,
    pub rows: Vec<Row>,
}

impl Results {
    pub fn new(group: &str, machine: &str) -> Self {
        Self {
            group: group.to_owned(),
            machine: machine.to_owned(),
            rows: Vec::new(),
        }
    }

    /// Adds a row of times.
    pub fn add(&mut self, ours: (&str, Spread), baseline: (&str, Spread), target: Target) {
        self.add_in(Unit::Seconds, ours, baseline, target);
    }

    pub fn add_in(
        &mut self,
        unit: Unit,
        (what, ours): (&str, Spread),
        (baseline, theirs): (&str, Spread),
        target: Target,
    ) {
        let (is_speedup, target, above, below) = match target {
            Target::Faster(target) => (true, target, theirs, ours),
            Target::Cost(target) => (false, target, ours, theirs),
        };
        let ratio = above.median / below.median;
        let meets = |target| {
            if is_speedup {
                ratio >= target
            } else {
                ratio <= target
            }
        };
        self.rows.push(Row {
            machine: self.machine.clone(),
            group: self.group.clone(),
            what: what.to_owned(),
            baseline: baseline.to_owned(),
            unit,
            clforge_median: ours.median,
            baseline_median: theirs.median,
            clforge_samples: ours.count,
            baseline_samples: theirs.count,
            is_speedup,
            ratio,
            low: above.low / below.high,
            high: above.high / below.low,
            target,
            met: target.map(meets),
        });
    }

    pub fn append_to(&self, path: &Path) -> Result<()> {
        let file = File::options().create(true).append(true).open(path);
        let file = file.with_context(|| format!("cannot write {path:?}"))?;
        let mut writer = csv::WriterBuilder::new()
            .delimiter(b'\t')
            .has_headers(file.metadata()?.len() == 0)
            .from_writer(file);
        self.rows.iter().try_for_each(|row| writer.serialize(row))?;
        Ok(writer.flush()?)
    }
}

/// The rows of all files. A row that was measured again takes the place of the earlier one.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Row>> {
    let key = |row: &Row| [&row.machine, &row.group, &row.what, &row.baseline].map(String::clone);
    let mut rows = Vec::<Row>::new();
    for path in paths {
        let reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(path);
        for row in reader
            .with_context(|| format!("cannot read {path:?}"))?
            .deserialize()
        {
            let row = row?;
            match rows.iter_mut().find(|earlier| key(earlier) == key(&row)) {
                Some(earlier) => *earlier = row,
                None => rows.push(row),
            }
        }
    }
    Ok(rows)
}

/// The rows of each machine, in the order that the machines first appear.
pub fn by_machine<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<Vec<&'a Row>> {
    let mut lists = Vec::<Vec<&Row>>::new();
    for row in rows {
        match lists.iter_mut().find(|list| list[0].machine == row.machine) {
            Some(list) => list.push(row),
            None => lists.push(vec![row]),
        }
    }
    lists
}
