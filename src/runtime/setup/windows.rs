//! Reading Windows's registry and its tree of devices.

use super::Driver;
use super::registry::{self, Node, VENDORS};
use libloading::os::windows::{LOAD_LIBRARY_SEARCH_SYSTEM32, Library};
use windows_registry::{LOCAL_MACHINE, Type};

const ADAPTERS: &str = "{4d36e968-e325-11ce-bfc1-08002be10318}";
const COMPONENTS: &str = "{5c4c3332-344d-483c-8739-259e934c9cc8}";

/// `CM_GETIDLIST_FILTER_CLASS` and `_PRESENT`. A GPU that was removed keeps its registry key.
const PRESENT_OF_CLASS: u32 = 0x300;
const DN_NEED_RESTART: u32 = 0x100;
const DN_HAS_PROBLEM: u32 = 0x400;
const CM_PROB_NEED_RESTART: u32 = 14;

type ListSize = unsafe extern "system" fn(*mut u32, *const u16, u32) -> u32;
type List = unsafe extern "system" fn(*const u16, *mut u16, u32, u32) -> u32;
type Locate = unsafe extern "system" fn(*mut u32, *const u16, u32) -> u32;
type Status = unsafe extern "system" fn(*mut u32, *mut u32, u32, u32) -> u32;
type Parent = unsafe extern "system" fn(*mut u32, u32, u32) -> u32;

/// A device that is present, with its own handle and its parent's.
struct Present {
    node: Node,
    handle: u32,
    parent: u32,
}

/// The registered drivers.
pub(super) fn drivers() -> Vec<Driver> {
    let mut vendors = Vec::new();
    if let Ok(key) = LOCAL_MACHINE.open(VENDORS) {
        for (name, value) in key.values().into_iter().flatten() {
            let number = key.get_u32(&name).ok().filter(|_| value.ty() == Type::U32);
            vendors.push((name, number));
        }
    }
    let mut adapters = present(ADAPTERS).unwrap_or_default();
    for component in present(COMPONENTS).unwrap_or_default() {
        if let Some(adapter) = adapters.iter_mut().find(|it| it.handle == component.parent) {
            adapter.node.components.push(component.node);
        }
    }
    let adapters: Vec<_> = adapters.into_iter().map(|adapter| adapter.node).collect();
    registry::drivers(&adapters, &vendors)
}

fn present(class: &str) -> Option<Vec<Present>> {
    let class: Vec<_> = class.encode_utf16().chain([0]).collect();
    // SAFETY: the functions have the signatures of `cfgmgr32.h`, and the library outlives their
    // use. Each string ends in a zero, and the list has the room that is stated.
    unsafe {
        let library =
            Library::load_with_flags("cfgmgr32.dll", LOAD_LIBRARY_SEARCH_SYSTEM32).ok()?;
        let list_size = library
            .get::<ListSize>("CM_Get_Device_ID_List_SizeW")
            .ok()?;
        let list = library.get::<List>("CM_Get_Device_ID_ListW").ok()?;
        let locate = library.get::<Locate>("CM_Locate_DevNodeW").ok()?;
        let status = library.get::<Status>("CM_Get_DevNode_Status").ok()?;
        let parent_of = library.get::<Parent>("CM_Get_Parent").ok()?;

        let mut room = 0;
        if list_size(&mut room, class.as_ptr(), PRESENT_OF_CLASS) != 0 {
            return None;
        }
        let mut ids = vec![0; room as usize + 1];
        if list(class.as_ptr(), ids.as_mut_ptr(), room, PRESENT_OF_CLASS) != 0 {
            return None;
        }
        let ids = ids.split(|&unit| unit == 0).take_while(|id| !id.is_empty());
        let devices = ids.filter_map(|id| {
            let (mut handle, mut parent, mut flags, mut problem) = (0, 0, 0, 0);
            if locate(&mut handle, id.as_ptr(), 0) != 0
                || status(&mut flags, &mut problem, handle, 0) != 0
            {
                return None;
            }
            parent_of(&mut parent, handle, 0);
            let needs_restart = flags & DN_NEED_RESTART != 0
                || (flags & DN_HAS_PROBLEM != 0 && problem == CM_PROB_NEED_RESTART);
            let node = node(&String::from_utf16_lossy(id), needs_restart)?;
            Some(Present {
                node,
                handle,
                parent,
            })
        });
        Some(devices.collect())
    }
}

fn node(id: &str, needs_restart: bool) -> Option<Node> {
    const SYSTEM: &str = r"SYSTEM\CurrentControlSet";
    let device = LOCAL_MACHINE.open(format!(r"{SYSTEM}\Enum\{id}")).ok()?;
    let key = format!(
        r"{SYSTEM}\Control\Class\{}",
        device.get_string("Driver").ok()?
    );
    let driver = LOCAL_MACHINE.open(&key).ok()?;
    // Windows sets this variable for a 32-bit program on a 64-bit system.
    let name = if usize::BITS == 32 && std::env::var_os("PROCESSOR_ARCHITEW6432").is_some() {
        "OpenCLDriverNameWow"
    } else {
        "OpenCLDriverName"
    };
    let one = |_| driver.get_string(name).map(|library| vec![library]);
    Some(Node {
        libraries: driver
            .get_multi_string(name)
            .or_else(one)
            .unwrap_or_default(),
        key,
        needs_restart,
        components: Vec::new(),
    })
}
