//! Interleaved, repeated measurements.

use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

const MIN_ROUNDS: usize = 3;
const MAX_ROUNDS: usize = 41;

type Figures = Vec<(String, f64)>;

/// Ways to do a job, which take turns so that a change in the machine's load falls on all of them.
#[derive(Default)]
pub struct Race<'a> {
    arms: Vec<Box<dyn FnMut() -> Result<Figures> + 'a>>,
}

impl<'a> Race<'a> {
    /// Adds a way that gives one figure.
    pub fn arm(&mut self, name: &'a str, mut run: impl FnMut() -> Result<f64> + 'a) {
        self.arm_with_figures(move || Ok(vec![(name.to_owned(), run()?)]));
    }

    pub fn arm_with_figures(&mut self, run: impl FnMut() -> Result<Figures> + 'a) {
        self.arms.push(Box::new(run));
    }

    /// Runs every arm a few times, and then for as long as it has used less than `seconds`.
    pub fn run(mut self, seconds: u64) -> Result<Samples> {
        let mut samples = Samples::default();
        let mut used = vec![Duration::ZERO; self.arms.len()];
        for round in 0..MAX_ROUNDS {
            for (arm, used) in self.arms.iter_mut().zip(&mut used) {
                if round < MIN_ROUNDS || used.as_secs() < seconds {
                    let start = Instant::now();
                    for (name, value) in arm()? {
                        samples.0.entry(name).or_default().push(value);
                    }
                    *used += start.elapsed();
                }
            }
        }
        Ok(samples)
    }
}

#[derive(Default)]
pub struct Samples(BTreeMap<String, Vec<f64>>);

/// The quartiles of an arm's figures. With three, they are the least, the middle and the greatest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub low: f64,
    pub median: f64,
    pub high: f64,
    pub count: usize,
}

impl Samples {
    /// The spread of an arm whose name also serves as its label.
    pub fn named<'a>(&self, name: &'a str) -> Result<(&'a str, Spread)> {
        Ok((name, self.spread(name)?))
    }

    pub fn spread(&self, name: &str) -> Result<Spread> {
        let values = self.0.get(name);
        let mut values = values
            .with_context(|| format!("no figure for {name}"))?
            .clone();
        values.sort_by(f64::total_cmp);
        let (count, last) = (values.len(), values.len() - 1);
        Ok(Spread {
            low: values[last / 4],
            median: values[last / 2].midpoint(values[count / 2]),
            high: values[last - last / 4],
            count,
        })
    }
}
