//! The GPUs that Linux knows of, and the device nodes through which drivers reach them.

use crate::drivers::{GPU_VENDORS, GpuVendor};
use crate::sys::{Env, System, paths};
use std::fs;
use std::path::{Path, PathBuf};

/// A GPU on the PCI bus.
pub(super) struct Gpu {
    pub(super) address: String,
    pub(super) vendor: &'static GpuVendor,
    pub(super) kernel_driver: Option<String>,
    /// Its render node, if the kernel has one and `/dev` lacks it.
    pub(super) missing_node: Option<PathBuf>,
}

/// A device node that this user may not open.
pub(super) struct ClosedNode {
    pub(super) path: PathBuf,
    pub(super) vendor: Option<&'static GpuVendor>,
    pub(super) group_id: u32,
    pub(super) group: Option<String>,
    /// Whether the members of that group may open it.
    pub(super) is_open_to_group: bool,
}

#[derive(Default)]
pub(super) struct Hardware {
    pub(super) gpus: Vec<Gpu>,
    pub(super) closed: Vec<ClosedNode>,
}

impl Hardware {
    /// Other systems have none.
    pub(super) fn read(env: &Env) -> Self {
        if System::CURRENT != System::Linux {
            return Self::default();
        }
        let render = paths::glob("/dev/dri/renderD*", env)
            .into_iter()
            .map(|node| {
                let class = Path::new("/sys/class/drm").join(paths::file_name(&node));
                (node, vendor_at(&class.join("device")))
            });
        let own = GPU_VENDORS.iter().flat_map(|vendor| {
            let nodes = vendor.nodes.iter().flat_map(|node| paths::glob(node, env));
            nodes.map(move |node| (node, Some(vendor)))
        });
        let devices = paths::glob("/sys/bus/pci/devices/*", env);
        Self {
            gpus: devices.iter().filter_map(|device| gpu_at(device)).collect(),
            closed: render
                .chain(own)
                .filter_map(|(node, vendor)| closed(node, vendor))
                .collect(),
        }
    }
}

fn vendor_at(device: &Path) -> Option<&'static GpuVendor> {
    let id = fs::read_to_string(device.join("vendor")).ok()?;
    let id = u32::from_str_radix(id.trim().strip_prefix("0x")?, 16).ok()?;
    GPU_VENDORS.iter().find(|vendor| vendor.id == id)
}

fn gpu_at(device: &Path) -> Option<Gpu> {
    const DISPLAY_CLASS: &str = "0x03";
    if !fs::read_to_string(device.join("class"))
        .ok()?
        .starts_with(DISPLAY_CLASS)
    {
        return None;
    }
    let mut names = paths::list(&device.join("drm")).into_iter();
    let node = names.find(|name| name.starts_with("renderD"));
    let node = node.map(|name| Path::new("/dev/dri").join(name));
    let kernel_driver = device.join("driver").read_link().ok();
    Some(Gpu {
        address: paths::file_name(device),
        vendor: vendor_at(device)?,
        kernel_driver: kernel_driver.map(|link| paths::file_name(&link)),
        missing_node: node.filter(|node| !node.exists()),
    })
}

#[cfg(unix)]
fn closed(path: PathBuf, vendor: Option<&'static GpuVendor>) -> Option<ClosedNode> {
    use std::os::unix::{ffi::OsStrExt, fs::MetadataExt};
    const GROUP_READ_WRITE: u32 = 0o060;

    let metadata = path.metadata().ok().filter(|it| !it.is_dir())?;
    let name = std::ffi::CString::new(path.as_os_str().as_bytes()).ok()?;
    // Opening the node would wake the GPU.
    // SAFETY: the name is a C string.
    if unsafe { libc::access(name.as_ptr(), libc::R_OK | libc::W_OK) } == 0 {
        return None;
    }
    let groups = fs::read_to_string("/etc/group").unwrap_or_default();
    let group = groups.lines().find_map(|entry| {
        let mut fields = entry.split(':');
        let name = fields.next()?;
        (fields.nth(1)?.parse() == Ok(metadata.gid())).then(|| name.to_owned())
    });
    Some(ClosedNode {
        path,
        vendor,
        group_id: metadata.gid(),
        group,
        is_open_to_group: metadata.mode() & GROUP_READ_WRITE == GROUP_READ_WRITE,
    })
}

#[cfg(not(unix))]
fn closed(_: PathBuf, _: Option<&'static GpuVendor>) -> Option<ClosedNode> {
    None
}
