//! Why a GPU that is present is not among the devices.

use super::hardware::{ClosedNode, Gpu};
use super::{Driver, Problem, Setup, stems};
use crate::drivers::GpuVendor;

impl Setup {
    /// A vendor with one GPU that works has no finding: jobs and containers are often given a part.
    pub(super) fn unusable_gpus(&self) -> Vec<Problem> {
        let Some(served) = &self.gpu_vendors else {
            return Vec::new();
        };
        let is_served = |vendor: Option<&GpuVendor>| match vendor {
            Some(vendor) => served.contains(&vendor.id),
            None => !served.is_empty(),
        };
        let closed = self.hardware.closed.iter();
        let closed: Vec<_> = closed.filter(|node| !is_served(node.vendor)).collect();
        let mut problems: Vec<_> = closed.iter().map(|node| closed_node(node)).collect();
        let mut explained: Vec<_> = closed.iter().filter_map(|it| Some(it.vendor?.id)).collect();
        for gpu in &self.hardware.gpus {
            if !is_served(Some(gpu.vendor)) && !explained.contains(&gpu.vendor.id) {
                explained.push(gpu.vendor.id);
                let (cause, remedy) = self.why_unusable(gpu);
                let (name, address) = (gpu.vendor.name, &gpu.address);
                let message = format!("no program can use the {name} GPU at {address}: {cause}");
                problems.push(Problem::warning(message, remedy));
            }
        }
        problems
    }

    fn why_unusable(&self, gpu: &Gpu) -> (String, String) {
        let vendor = gpu.vendor;
        let Some(kernel) = &gpu.kernel_driver else {
            let remedy = format!("install or load {}'s kernel driver", vendor.name);
            return ("no kernel driver has taken it".to_owned(), remedy);
        };
        if let Some(node) = &gpu.missing_node {
            let remedy = format!(
                "pass the GPU to this container or sandbox; {}",
                vendor.in_docker
            );
            return (format!("`{}` is missing", node.display()), remedy);
        }
        let fitting = |drivers: &[Driver]| -> Vec<Driver> {
            let fits = |driver: &&Driver| driver.row().kernel_drivers.contains(&kernel.as_str());
            drivers.iter().filter(fits).cloned().collect()
        };
        let hidden = [fitting(&self.hidden), fitting(&self.skipped)].concat();
        if let Some(variable) = self.vendors.1.filter(|_| !hidden.is_empty()) {
            let remedy = format!("unset {variable}, unless that is what you want");
            return (format!("{variable} hides {}", stems(&hidden)), remedy);
        }
        let installed = [fitting(&self.drivers), fitting(&self.skipped)].concat();
        let wanted = vendor.driver;
        if installed.is_empty() {
            let cause = format!("no OpenCL driver is installed for the kernel's `{kernel}`");
            return (cause, format!("install {wanted}"));
        }
        let names = stems(&installed);
        let remedy = format!("see what is said of {names}, or install {wanted}");
        (format!("it is not offered by {names}"), remedy)
    }
}

fn closed_node(node: &ClosedNode) -> Problem {
    let (path, id) = (node.path.display(), node.group_id);
    let group = node.group.clone().unwrap_or_else(|| id.to_string());
    let message = format!(
        "this user may not open `{path}`, whose group is `{group}`, so drivers cannot reach that GPU"
    );
    let remedy = if !node.is_open_to_group || id == 0 {
        format!("have an administrator let you read and write `{path}`")
    } else if node.group.is_some() {
        format!(
            "join the group with `sudo usermod -aG {group} $USER`, and log in again; \
             start a container with `--group-add {id}`"
        )
    } else {
        format!("join the group {id}; start a container with `--group-add {id}`")
    };
    Problem::warning(message, remedy)
}
