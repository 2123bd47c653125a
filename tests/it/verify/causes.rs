//! Each way to lose a device: the doctor and a program's own error name it, and the remedy works.

use super::doctor::{devices, doctor, pocl_and, problems};
use super::fake::{self, OnFake};
use crate::support::{Driver, Run, assert_has, clforge, in_copies, repo, tool, tree, write};
use clforge::health::Doctor;
use serde_json::Value;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};
use tempfile::TempDir;

/// The one finding that has `cause` in its message.
#[track_caller]
fn finding<'a>(report: &'a Value, cause: &str) -> &'a Value {
    let all = report["problems"].as_array().unwrap().iter();
    let found: Vec<_> = all
        .filter(|it| it["message"].as_str().unwrap().contains(cause))
        .collect();
    assert_eq!(found.len(), 1, "`{cause}` in {:#}", report["problems"]);
    found[0]
}

/// The variables that the first `export` in a finding's remedy sets.
#[track_caller]
fn exports(finding: &Value) -> Vec<(&str, &str)> {
    let (_, rest) = finding["remedy"]
        .as_str()
        .unwrap()
        .split_once("`export ")
        .unwrap();
    let words = rest.split('`').next().unwrap().split(' ');
    words.map(|word| word.split_once('=').unwrap()).collect()
}

#[track_caller]
fn export(finding: &Value) -> (&str, &str) {
    exports(finding)[0]
}

/// A folder with two empty `.icd` files, and those in the order in which ocl-icd meets them.
fn registrations_in_order() -> (TempDir, Vec<PathBuf>) {
    let folder = tree(&[("a.icd", ""), ("b.icd", "")]);
    let files = fs::read_dir(folder.path())
        .unwrap()
        .map(|it| it.unwrap().path())
        .collect();
    (folder, files)
}

/// What a program is told when `select_device` fails, under the settings of `command`.
fn own_error(command: &Command) -> String {
    let kernels = super::Kernels::packed(&[("scale.cl", super::SCALE)]);
    let mut verify = kernels.verify(&[]);
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => verify.env(name, value),
            None => verify.env_remove(name),
        };
    }
    verify.fails().stderr
}

fn system_loader() -> PathBuf {
    let report = doctor(&["--json"]).on_fake(&[]).run().json();
    report["loader"]["path"].as_str().unwrap().into()
}

/// Two drivers, each with its own `libruntime.so.1`. The loader meets the older one first.
fn drivers_with_clashing_runtimes() -> TempDir {
    let (machine, files) = registrations_in_order();
    let releases = [
        ("old", "V1 { old; };"),
        ("new", "V1 { old; }; V2 { new; } V1;"),
    ];
    for (file, (name, versions)) in files.iter().zip(releases) {
        let folder = machine.path().join(name);
        write(folder.join("versions"), versions);
        write(folder.join("runtime.c"), "int old, new;");
        write(
            folder.join("driver.c"),
            format!("extern int {name}; int *used = &{name};"),
        );
        fs::copy(fake::library(), folder.join("libfake.so")).unwrap();
        let cc = |args: &str| {
            let mut cc = Command::new("cc");
            cc.current_dir(&folder)
                .args(["-shared", "-fPIC"])
                .args(args.split(' '));
            cc
        };
        cc("runtime.c -o libruntime.so.1 -Wl,-soname,libruntime.so.1,--version-script,versions")
            .ok();
        cc("driver.c -o libdriver.so libruntime.so.1 -Wl,-rpath,$ORIGIN,--no-as-needed")
            .arg(folder.join("libfake.so"))
            .ok();
        write(file, format!("{}/libdriver.so\n", folder.display()));
    }
    machine
}

#[test]
fn a_driver_that_cannot_load_after_another_is_named_and_its_remedy_brings_it_back() {
    let machine = drivers_with_clashing_runtimes();
    let mut command = doctor(&["--json"]);
    command.on_fake(&[]).env("OCL_ICD_VENDORS", machine.path());
    let report = command.run().json();
    assert_eq!(devices(&report).len(), 1);
    let lost = finding(&report, "will not load after an older copy");
    assert_has(&lost.to_string(), &["new/libdriver.so", "`V2' not found"]);

    let error = own_error(command.env("CLFORGE_DEVICE", "1:0"));
    assert_has(
        &error,
        &[
            "no OpenCL device matches",
            "after an older copy",
            "LD_PRELOAD",
        ],
    );

    let (name, value) = export(lost);
    assert_eq!(devices(&command.env(name, value).run().json()).len(), 2);
}

#[test]
fn the_doctor_in_a_program_loads_drivers_in_the_loaders_order() {
    let machine = std::cell::LazyCell::new(drivers_with_clashing_runtimes);
    let start = |()| {
        let mut copy = Command::new(env::current_exe().unwrap());
        copy.on_fake(&[]).env("OCL_ICD_VENDORS", machine.path());
        copy
    };
    in_copies(&[()], start, |()| {
        let report = Doctor::new().run();
        assert_eq!(report.devices().count(), 1);
        assert_has(&report.to_string(), &["will not load after an older copy"]);
    });
}

#[test]
#[ignore = "needs PoCL 7"]
fn the_second_of_two_pocls_is_named_and_works_alone() {
    // Both call themselves `libpocl.so.2`, so the newer one's device modules meet the older library.
    let pocl = |name| fs::read_to_string(tool(&format!("vendors/{name}/{name}.icd"))).unwrap();
    let (vendors, files) = registrations_in_order();
    for (file, name) in files.iter().zip(["pocl", "pocl7"]) {
        write(file, pocl(name));
    }
    let mut command = doctor(&["--json"]);
    command
        .on(Driver::Pocl7)
        .env("OCL_ICD_VENDORS", vendors.path());
    let report = command.ok().json();
    assert_eq!(
        (devices(&report).len(), problems(&report).len()),
        (1, 1),
        "{report:#}"
    );
    let lost = finding(&report, "pocl7/lib/libpocl");
    assert_has(&lost["message"].to_string(), &["gives a device alone"]);
    let alone = command.envs(exports(lost)).ok().json();
    assert_ne!(
        alone["platforms"][0]["version"],
        report["platforms"][0]["version"]
    );
}

#[test]
fn a_driver_that_is_registered_twice_or_finds_no_hardware_is_a_finding() {
    let pocl = fs::read_to_string(tool("vendors/pocl/pocl.icd")).unwrap();
    let fake = fake::library().to_str().unwrap();
    let vendors = pocl_and(&[("second.icd", &pocl), ("fake.icd", fake)]);
    let mut command = doctor(&["--json"]);
    command
        .on_fake(&[("FAKE_FAIL", "platforms")])
        .env("OCL_ICD_VENDORS", vendors.path());
    let report = command.ok().json();
    assert_has(
        &finding(&report, "listed twice")["remedy"].to_string(),
        &["second.icd"],
    );
    assert_has(
        &finding(&report, "finds no hardware").to_string(),
        &["fake.icd"],
    );

    for name in ["second.icd", "fake.icd"] {
        fs::remove_file(vendors.path().join(name)).unwrap();
    }
    assert!(problems(&command.ok().json()).is_empty());
}

#[test]
fn a_platform_that_the_loader_leaves_out_is_a_finding() {
    // ocl-icd wants `clGetPlatformInfo` too.
    let source = "static void *table[200], *platform = table;
        static int list(unsigned room, void **out, unsigned *count) {
            if (room) *out = &platform;
            if (count) *count = 1;
            return 0;
        }
        void *clGetExtensionFunctionAddress(const char *name) {
            return __builtin_strcmp(name, \"clIcdGetPlatformIDsKHR\") ? 0 : list;
        }";
    let machine = tree(&[("odd.c", source)]);
    let library = machine.path().join("libodd.so");
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-o"])
        .args([&library, &machine.path().join("odd.c")])
        .ok();
    let vendors = pocl_and(&[("odd.icd", library.to_str().unwrap())]);
    let mut command = doctor(&["--json"]);
    let report = command
        .on_fake(&[])
        .env("OCL_ICD_VENDORS", vendors.path())
        .ok()
        .json();
    assert_has(
        &finding(&report, "the loader leaves it out").to_string(),
        &["odd.icd"],
    );
    fs::remove_file(vendors.path().join("pocl.icd")).unwrap();
    assert_has(
        &own_error(&command),
        &["the loader leaves it out", "help: update the driver"],
    );
}

#[test]
fn pocl_without_a_home_to_write_in_is_told_of_its_cache_variable() {
    // Not even root can make a folder in a file.
    let machine = tree(&[("home", "")]);
    let mut command = doctor(&["--json"]);
    command
        .on(Driver::Pocl)
        .env("HOME", machine.path().join("home"));
    command
        .env_remove("XDG_CACHE_HOME")
        .env_remove("POCL_CACHE_DIR");
    let report = command.fails().json();
    let cause = finding(&report, "home/.cache/pocl");
    for text in [
        cause.to_string(),
        report["problems"][0].to_string(),
        own_error(&command),
    ] {
        assert_has(&text, &["set POCL_CACHE_DIR"]);
        assert!(!text.contains("pocl-opencl-icd"), "{text}");
    }
    let report = command
        .env("POCL_CACHE_DIR", machine.path().join("cache"))
        .ok()
        .json();
    assert!(problems(&report).is_empty());

    let error = own_error(command.env("POCL_DEVICES", "none"));
    assert_has(
        &error,
        &[
            "offers no device, and POCL_DEVICES hides",
            "unset POCL_DEVICES",
        ],
    );
}

#[test]
fn rusticl_with_nothing_turned_on_is_told_of_its_variable() {
    let mut command = doctor(&["--json"]);
    command
        .on(Driver::Rusticl)
        .env_remove("RUSTICL_ENABLE")
        .env_remove("LP_CL");
    let report = command.fails().json();
    assert_has(
        &own_error(&command),
        &["RUSTICL_ENABLE turns on", "export RUSTICL_ENABLE="],
    );
    let (name, value) = export(finding(
        &report,
        "RUSTICL_ENABLE turns on, and that is not set",
    ));
    assert!(!devices(&command.env(name, value).run().json()).is_empty());
}

/// Checks the doctor under a loader whose own folder is not the system's.
fn skips_the_systems_folder(loader: &Path) -> Command {
    let mut command = doctor(&["--json"]);
    command
        .env("OPENCL_DYLIB_PATH", loader)
        .env_remove("OCL_ICD_VENDORS");
    let report = command.run().json();
    let skipped = finding(&report, "skips `/etc/OpenCL/vendors`, which registers");
    assert_has(&skipped.to_string(), &["libpocl"]);
    assert!(!report["problems"].to_string().contains("no `.icd` file"));

    let (name, value) = export(skipped);
    let cured = command.env(name, value).run().json();
    assert!(!devices(&cured).is_empty() && !cured["problems"].to_string().contains("skips"));
    command.env_remove(name);
    command
}

#[test]
fn a_loader_with_a_folder_of_its_own_is_said_to_skip_the_systems() {
    // This is the system's loader as it would be if it were built for another prefix.
    let mut bytes = fs::read(system_loader()).unwrap();
    let usual = b"/etc/OpenCL/vendors\0";
    let at = bytes
        .windows(usual.len())
        .position(|it| it == usual)
        .unwrap();
    bytes[at..][..4].copy_from_slice(b"/own");
    let machine = tree(&[]);
    let loader = machine.path().join("libOpenCL.so.1");
    write(&loader, bytes);
    let error = own_error(&skips_the_systems_folder(&loader));
    assert_has(
        &error,
        &["skips `/etc/OpenCL/vendors`", "export OCL_ICD_VENDORS="],
    );
    assert!(!error.contains("pocl-opencl-icd"), "{error}");
}

#[test]
#[ignore = "needs PoCL 7"]
fn condas_loader_is_said_to_skip_the_systems_folder() {
    skips_the_systems_folder(&tool("pocl7/lib/libOpenCL.so.1"));
}

#[test]
fn a_loader_that_only_a_nix_shell_knows_of_is_offered() {
    // The empty file keeps the dynamic linker from the system's loader.
    let machine = tree(&[("none/libOpenCL.so.1", "")]);
    let store = machine.path().join("store/ocl-icd/lib");
    write(
        store.join("libOpenCL.so.1"),
        fs::read(system_loader()).unwrap(),
    );
    let mut command = doctor(&["--json"]);
    command
        .on(Driver::Pocl)
        .env("LD_LIBRARY_PATH", machine.path().join("none"));
    command.env(
        "NIX_LDFLAGS",
        format!("-rpath /out/lib  -L{}", store.display()),
    );
    let report = command.fails().json();
    let (name, value) = export(finding(&report, "no OpenCL loader"));
    assert!(value.starts_with(store.to_str().unwrap()), "{value}");
    assert_has(&own_error(&command), &[name, value]);
    command.env(name, value).ok();
}

/// A machine's `/dev`, groups and PCI bus, with an Intel GPU that has these of its parts.
fn machine_with_gpu(has_kernel_driver: bool, node_mode: Option<u32>) -> TempDir {
    let machine = tree(&[
        ("group", "render:x:109:\n"),
        ("dev/null", ""),
        ("dev/urandom", ""),
        ("bus/pci/devices/0000:00:02.0/class", "0x030000\n"),
        ("bus/pci/devices/0000:00:02.0/vendor", "0x8086\n"),
        ("bus/pci/devices/0000:00:02.0/drm/renderD128", ""),
        ("class/drm/renderD128/device/vendor", "0x8086\n"),
    ]);
    let path = |name| machine.path().join(name);
    if has_kernel_driver {
        symlink(
            "../../drivers/i915",
            path("bus/pci/devices/0000:00:02.0/driver"),
        )
        .unwrap();
    }
    if let Some(mode) = node_mode {
        let node = path("dev/dri/renderD128");
        write(&node, "");
        fs::set_permissions(node, fs::Permissions::from_mode(mode)).unwrap();
    }
    machine
}

/// Runs `clforge` there, as a user who owns its files, in the group `render`, with no privileges.
fn inside(machine: &TempDir, args: &[&str]) -> Command {
    let script = "mount --bind /dev/null dev/null; mount --bind /dev/urandom dev/urandom
        mount --rbind dev /dev; mount --bind group /etc/group
        mount --bind bus /sys/bus; mount --bind class /sys/class
        exec unshare --map-user=1000 --map-group=109 \"$@\"";
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-ec", script, "sh"]);
    command
        .arg(clforge().get_program())
        .args(args)
        .current_dir(machine.path());
    command.on(Driver::Pocl).env("CLFORGE_CLANG", "none");
    command
}

#[test]
#[ignore = "needs user namespaces"]
fn a_gpu_that_cannot_be_used_is_a_finding_though_the_cpu_serves() {
    let cases: [(_, _, &[&str]); 5] = [
        (
            true,
            Some(0o060),
            &[
                "may not open `/dev/dri/renderD128`",
                "usermod -aG render",
                "--group-add 109",
            ],
        ),
        (
            true,
            Some(0o000),
            &["whose group is `render`", "have an administrator"],
        ),
        (
            true,
            None,
            &["`/dev/dri/renderD128` is missing", "--device /dev/dri"],
        ),
        (
            false,
            None,
            &["Intel GPU at 0000:00:02.0", "no kernel driver"],
        ),
        (
            true,
            Some(0o660),
            &["Intel GPU at", "OCL_ICD_VENDORS hides", "librusticlopencl"],
        ),
    ];
    let kernels = super::Kernels::packed(&[("scale.cl", super::SCALE)]);
    let pack = kernels.pack();
    for (has_kernel_driver, node_mode, parts) in cases {
        let machine = machine_with_gpu(has_kernel_driver, node_mode);
        let report = inside(&machine, &["doctor", "--json"]).ok().json();
        assert_eq!(
            report["problems"].as_array().unwrap().len(),
            1,
            "{report:#}"
        );
        assert_has(&report["problems"][0].to_string(), parts);
        let verify = ["verify", pack.to_str().unwrap(), "--device", "Iris"];
        assert_has(&inside(&machine, &verify).fails().stderr, parts);
    }

    let machine = machine_with_gpu(true, Some(0o660));
    let mut command = inside(&machine, &["doctor", "--json"]);
    command
        .on(Driver::Rusticl)
        .env_remove("RUSTICL_ENABLE")
        .env_remove("LP_CL");
    let report = command.fails().json();
    assert_eq!(
        export(finding(&report, "turns on")),
        ("RUSTICL_ENABLE", "iris")
    );

    // A GPU that some driver does offer needs no render node.
    let cpu = fs::read_to_string(repo().join("tests/it/runtime/profiles/cpu.txt")).unwrap();
    let profile = cpu.replace("TYPE=cpu", "TYPE=gpu\nVENDOR_ID=0x8086");
    let machine = machine_with_gpu(true, Some(0o060));
    write(machine.path().join("profile"), profile);
    let mut command = inside(&machine, &["doctor", "--json"]);
    let report = command.on_fake(&[("FAKE_PROFILE", "profile")]).run().json();
    assert_eq!(report["drivers"][0]["devices"], 1);
    assert_eq!(
        problems(&report).len(),
        report["problems"].as_array().unwrap().len()
    );
}

#[test]
fn a_driver_for_another_architecture_or_in_an_old_place_is_told_from_a_broken_one() {
    let mut foreign = fs::read(env::current_exe().unwrap()).unwrap()[..4096].to_vec();
    foreign[18] ^= 1;
    let folder = tree(&[]);
    let library = folder.path().join("libforeign.so");
    write(&library, foreign);
    let others = [
        ("foreign.icd", library.to_str().unwrap()),
        ("intel.icd", "/old/libintelocl.so"),
    ];
    let vendors = pocl_and(&others);
    let mut command = doctor(&["--json"]);
    command.env("OCL_ICD_VENDORS", vendors.path());
    let report = command
        .env("LD_LIBRARY_PATH", tool("intel/lib"))
        .ok()
        .json();
    finding(&report, "built for another architecture");
    finding(&report, "libintelocl.so` is installed");
}

#[test]
fn a_variable_that_is_at_fault_is_named_before_any_driver_is_blamed() {
    for (name, value, words) in [
        (
            "OPENCL_DYLIB_PATH",
            "libz.so.1",
            "which OPENCL_DYLIB_PATH names, has no OpenCL functions",
        ),
        (
            "OCL_ICD_VENDORS",
            "/no/such/folder",
            "correct OCL_ICD_VENDORS or unset it",
        ),
        (
            "POCL_EXTRA_BUILD_FLAGS",
            "-bogus",
            "POCL_EXTRA_BUILD_FLAGS; otherwise",
        ),
    ] {
        let ran = doctor(&[]).on(Driver::Pocl).env(name, value).fails();
        assert_has(&ran.stdout, &[words]);
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn a_driver_in_a_folder_that_anyone_may_write_is_not_opened() {
    for (mode, words) in [(0o777, "so it was not opened"), (0o755, "nor will it load")] {
        let opt = tree(&[("rocm/lib/libamdocl64.so", "no library")]);
        fs::set_permissions(
            opt.path().join("rocm/lib"),
            fs::Permissions::from_mode(mode),
        )
        .unwrap();
        let script = "mount --bind \"$0\" /opt; exec \"$1\" doctor --json";
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-ec", script]);
        command.arg(opt.path()).arg(clforge().get_program());
        let report = command
            .on(Driver::Pocl)
            .env("CLFORGE_CLANG", "none")
            .ok()
            .json();
        assert_has(&finding(&report, "libamdocl64.so").to_string(), &[words]);
    }
}
