//! What `clforge check` says of programs on GPUs.

use crate::artifacts::GpuReport;
use crate::error::Result;
use crate::pack::Pack;
use crate::sys::text::line;
use crate::toolchain::{CompiledKernel, GpuBuild, findings};
use serde_json::{Value, json};

const LEGEND: &str = "A kernel's figures: registers / bytes spilled / bytes of local memory.\n";

/// A table for each vendor, with a row for each program and for each of its kernels.
pub(super) fn tables(pack: &Pack, reports: &[GpuReport]) -> String {
    let mut text = String::new();
    for reports in reports.chunk_by(|a, b| a.vendor == b.vendor) {
        let row = |title: String, cell: &dyn Fn(&GpuReport) -> String| {
            Vec::from_iter([title].into_iter().chain(reports.iter().map(cell)))
        };
        let mut rows = vec![row(reports[0].vendor.to_owned(), &|it| it.gpu.clone())];
        for (index, program) in pack.interfaces().enumerate() {
            let verdict = |it: &GpuReport| {
                if it.programs[index].is_ok() {
                    "ok"
                } else {
                    "FAILS"
                }
            };
            rows.push(row(line(&program.name), &|it| verdict(it).to_owned()));
            for kernel in &program.kernels {
                rows.push(row(format!("  {}", kernel.name), &|it| {
                    let found = kernels(&it.programs[index])
                        .iter()
                        .find(|it| it.name == kernel.name);
                    found.map_or("-".to_owned(), figures)
                }));
            }
        }
        let width = |column: usize| rows.iter().map(|it| it[column].chars().count()).max();
        let widths = Vec::from_iter((0..=reports.len()).filter_map(width));
        for row in &rows {
            let cells = row.iter().zip(&widths);
            let cells: String = cells
                .map(|(cell, width)| format!("{cell:width$}  "))
                .collect();
            text.extend([cells.trim_end(), "\n"]);
        }
        text.push('\n');
    }
    text + LEGEND
}

fn kernels(result: &Result<GpuBuild>) -> &[CompiledKernel] {
    result.as_ref().map_or(&[], |build| &build.kernels)
}

fn figures(kernel: &CompiledKernel) -> String {
    let shown = |figure: Option<u64>| figure.map_or("?".to_owned(), |it| it.to_string());
    let (registers, spilled) = (shown(kernel.registers), shown(kernel.spill_bytes));
    format!("{registers}/{spilled}/{}", kernel.local_bytes)
}

fn log(result: &Result<GpuBuild>) -> &str {
    match result {
        Ok(build) => &build.log,
        Err(error) => error.message(),
    }
}

/// What two compilers' forms of one message have in common.
fn heading(text: &str) -> Option<&str> {
    text.lines().next()?.split(" [-W").next()
}

/// The compilers' messages and the spills, errors last. Each is given once, with the GPUs that have it.
pub(super) fn messages(pack: &Pack, reports: &[GpuReport]) -> Vec<String> {
    let mut all = Vec::<(bool, String, Vec<String>)>::new();
    let mut add = |is_error, text: String, gpu: String| match all
        .iter_mut()
        .find(|it| heading(&it.1) == heading(&text))
    {
        Some((.., gpus)) if gpus.contains(&gpu) => {}
        Some((.., gpus)) => gpus.push(gpu),
        None => all.push((is_error, text, vec![gpu])),
    };
    for (index, program) in pack.interfaces().enumerate() {
        for GpuReport { gpu, programs, .. } in reports {
            for finding in findings(log(&programs[index])) {
                add(finding.is_error, finding.text, gpu.clone());
            }
            for kernel in kernels(&programs[index]) {
                if let Some(bytes @ 1..) = kernel.spill_bytes {
                    let (kernel, program) = (&kernel.name, line(&program.name));
                    let text = format!(
                        "warning: the kernel `{kernel}` of `{program}` spills registers to memory"
                    );
                    add(false, text, format!("{gpu} ({bytes} bytes)"));
                }
            }
        }
    }
    all.sort_by_key(|it| it.0);
    let with_gpus = |(_, text, gpus): (_, String, Vec<_>)| {
        format!("{}\n  = on {}", text.trim_end(), gpus.join(", "))
    };
    all.into_iter().map(with_gpus).collect()
}

pub(super) fn json(pack: &Pack, report: &GpuReport) -> Value {
    let programs = pack.interfaces().zip(&report.programs).map(|(program, result)| {
        let kernels = kernels(result).iter().map(|kernel| {
            json!({
                "name": kernel.name,
                "registers": kernel.registers,
                "spill_bytes": kernel.spill_bytes,
                "local_bytes": kernel.local_bytes,
                "private_bytes": kernel.private_bytes,
            })
        });
        json!({
            "name": program.name,
            "ok": result.is_ok(),
            "diagnostics": Value::from_iter(findings(log(result)).into_iter().map(|it| it.text)),
            "kernels": Value::from_iter(kernels),
        })
    });
    json!({
        "vendor": report.vendor,
        "gpu": report.gpu,
        "ok": report.programs.iter().all(Result::is_ok),
        "programs": Value::from_iter(programs),
    })
}
