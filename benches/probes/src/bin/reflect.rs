//! Prints the seconds that it takes to reflect and load each program in a folder: `reflect load FOLDER`.
//!
//! It is no part of `load`, whose times are those of a program that links no front end.

use clforge::Build;
use probes::Result;
use std::time::Instant;

fn main() -> Result<()> {
    let [_, folder] = probes::arguments()?;
    let (context, files) = (probes::context()?, probes::files(folder.as_ref(), "cl")?);
    let start = Instant::now();
    let mut loaded = Vec::new();
    for file in &files {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        loaded.push(Build::new().file(file).reflect()?.load(&name, &context)?);
    }
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
