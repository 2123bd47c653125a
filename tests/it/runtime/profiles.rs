//! Devices that are not at hand, as the fake driver shows them from the files in `profiles/`.
//!
//! A profile has only the answers that clforge asks for, and a few of the device's extensions.

use super::rig::{Rig, again, assert_fails, pack, pack_bytes, part};
use crate::support::{Driver, Run, assert_has, clforge, on_drivers, repo, tree};
use crate::verify::fake::{self, OnFake};
use clforge::{Kind, LoadOptions, Program, Programs, arg::Any};
use serde_json::{Value, json};
use std::{fs, process::Command};
use tempfile::TempDir;

/// Each real machine, and the device to choose there.
const MACHINES: [(&str, &str); 8] = [
    ("amd-discrete", "gfx1100"),
    ("amd-apu", "gfx902:xnack+"),
    ("intel-integrated", "Intel(R) Graphics [0x46a6]"),
    ("intel-arc", "Intel(R) Arc(TM) A770 Graphics"),
    ("apple-silicon", "Apple M1"),
    ("intel-mac", "AMD Radeon Pro 560X Compute Engine"),
    ("adreno", "QUALCOMM Adreno(TM)"),
    ("mali", "Mali-LODX r0p0"),
];
const CPU: &str = "AMD Ryzen 9 5900HX with Radeon Graphics";
const PLAIN: &str = "kernel void k(global int *out) {}\n";

/// The platforms of some profiles, as the only ones that a command sees.
pub struct Machine(String, TempDir);

impl Machine {
    pub fn with(profiles: &[&str]) -> Self {
        let folder = repo().join("tests/it/runtime/profiles");
        let read = |name| fs::read_to_string(folder.join(format!("{name}.txt"))).unwrap();
        Self::of_text(profiles.iter().map(read).collect())
    }

    fn of_text(text: String) -> Self {
        let folder = tree(&[("profile.txt", &text)]);
        Self(text, folder)
    }

    pub fn edited(&self, old: &str, new: &str) -> Self {
        assert_has(&self.0, &[old]);
        Self::of_text(self.0.replace(old, new))
    }

    /// With the platforms, and the devices of each, in the opposite order.
    fn reversed(&self) -> Self {
        let reverse = |text: &str, mark: &str, each: &dyn Fn(&str) -> String| {
            let mut parts: Vec<_> = text.split(mark).map(each).collect();
            parts[1..].reverse();
            parts.join(mark)
        };
        let devices = |platform: &str| reverse(platform, "[device]", &str::to_owned);
        Self::of_text(reverse(&self.0, "[platform]", &devices))
    }

    pub fn hosts(&self, mut command: Command) -> Command {
        command.on_fake(&[("OCL_ICD_PLATFORM_SORT", "none")]);
        command.env("FAKE_PROFILE", self.1.path().join("profile.txt"));
        command
    }

    /// The running test once more, on this machine.
    fn again(&self, part: &str) -> Command {
        self.hosts(again(&[], part))
    }

    pub fn clforge(&self, args: &[&str]) -> Command {
        let mut command = self.hosts(clforge());
        command.args(args).env("CLFORGE_CLANG", "none");
        command
    }

    /// The doctor, whose trials are compiled and run on the host.
    fn doctor(&self, args: &[&str]) -> Command {
        let mut doctor = self.clforge(&["doctor"]);
        doctor
            .args(args)
            .env("FAKE_COMPILER", fake::host_compiler());
        doctor
    }

    /// Expects the device for `source` to be `name`, in whichever order the devices come.
    #[track_caller]
    fn chooses(&self, source: &str, selector: &str, name: &str) {
        for machine in [self, &self.reversed()] {
            let ran = machine.again(source).env("CLFORGE_DEVICE", selector).ok();
            assert_has(&ran.stdout, &[&format!("chose `{name}`")]);
        }
    }
}

/// The other side of [`Machine::chooses`]. An empty source stands for no programs.
fn print_choice(source: &str) {
    let chosen = match source {
        "" => clforge::select_device(),
        _ => pack(&[("a.cl", source)], &[]).select_device(),
    };
    println!("chose `{}`", chosen.unwrap().name().unwrap());
}

/// Runs a test's body in a process that [`Machine::again`] can repeat. The driver is replaced there.
fn with_parts(test: impl Fn(Driver)) {
    on_drivers(&[Driver::Pocl], test);
}

fn requiring(x: usize, y: usize) -> String {
    format!("__attribute__((reqd_work_group_size({x}, {y}, 1))) {PLAIN}")
}

/// Launches the kernel `k` over one work-group.
fn launch(rig: &Rig, program: &mut Program, size: [usize; 2]) -> clforge::Result<()> {
    let out = rig.buffer(&[0]);
    let launch = program.call("k", [Any::buffer(&out)])?;
    // SAFETY: the kernel does nothing.
    unsafe { launch.global(size).local(size).enqueue(&rig.queue) }
}

fn devices(report: &Value) -> Vec<&Value> {
    let platforms = report["platforms"].as_array().unwrap().iter();
    platforms
        .flat_map(|platform| platform["devices"].as_array().unwrap())
        .collect()
}

fn messages(report: &Value) -> Vec<&str> {
    let problems = report["problems"].as_array().unwrap().iter();
    problems.map(|it| it["message"].as_str().unwrap()).collect()
}

#[test]
fn each_machine_loads_the_main_example_on_its_best_device() {
    with_parts(|_| {
        if let Some(path) = part() {
            let programs = Programs::open(path).unwrap();
            let device = programs.select_device().unwrap();
            let context = clforge::opencl3::context::Context::from_device(&device).unwrap();
            let loaded = programs.load_all(&context, &LoadOptions::new()).unwrap();
            return println!("{} programs on `{}`", loaded.len(), device.name().unwrap());
        }
        let folder = tree(&[]);
        let pack = folder.path().join("pipeline.clpack");
        let kernels = repo().join("examples/pipeline/kernels");
        clforge()
            .arg("compile")
            .arg(kernels)
            .arg("-o")
            .arg(&pack)
            .ok();
        for (profile, best) in MACHINES {
            let machine = Machine::with(&["cpu", profile]);
            for machine in [machine.reversed(), machine] {
                let ran = machine.again(pack.to_str().unwrap()).ok();
                assert_has(&ran.stdout, &[&format!("3 programs on `{best}`")]);
            }
        }
    });
}

#[test]
fn the_doctor_finds_only_what_is_wrong_with_each_machine() {
    for (profile, best) in MACHINES {
        let report = Machine::with(&[profile]).doctor(&["--json"]).ok().json();
        let problems = messages(&report);
        if profile == "amd-discrete" {
            assert_eq!(problems.len(), 1, "{problems:#?}");
            assert_has(problems[0], &["LLVM 15.0.7", "has OpenCL 1.1, and 1.2"]);
        } else {
            assert!(problems.is_empty(), "{profile}: {problems:#?}");
        }
        for device in devices(&report) {
            assert_eq!(device["default"], device["name"] == best, "{device:#}");
            let trials = device["trials"].as_array().unwrap();
            assert!(trials.len() >= 4 && trials.iter().all(|it| it["status"] == "passed"));
            assert_eq!(
                trials.iter().any(|it| it["feature"] == "fp64"),
                device["extensions"].to_string().contains("cl_khr_fp64")
            );
        }
    }
}

#[test]
fn the_doctor_names_an_amd_gpu_by_its_board_too() {
    let machine = Machine::with(&["amd-apu"]);
    let report = machine.doctor(&["--json"]).ok().json();
    assert_eq!(
        devices(&report)[0]["board_name"],
        "AMD Radeon Vega 8 Graphics"
    );
    let broken = fake::host_compiler() + " -Ddouble=float";
    let ran = machine.doctor(&[]).env("FAKE_COMPILER", broken).fails();
    let name = "gfx902:xnack+ [AMD Radeon Vega 8 Graphics]";
    let parts = [
        format!("Device 0:0 {name}"),
        format!("`{name}` advertises fp64, but fails"),
        format!("the default is {name}"),
    ];
    assert_has(&ran.stdout, &parts.each_ref().map(String::as_str));
}

#[test]
fn a_board_name_selects_an_amd_gpu() {
    with_parts(|_| {
        if let Some(source) = part() {
            return print_choice(&source);
        }
        let machine = Machine::with(&["cpu", "amd-apu"]);
        for selector in ["radeon", "vega", "amd:vega 8"] {
            machine.chooses(PLAIN, selector, "gfx902:xnack+");
        }
        let ran = machine.again("").env("CLFORGE_DEVICE", "geforce").fails();
        assert_has(&ran.text(), &["1:0  gfx902:xnack+ [AMD Radeon Vega 8"]);
    });
}

#[test]
fn drivers_are_known_by_each_name_of_their_platforms() {
    with_parts(|_| {
        if let Some(source) = part() {
            return print_choice(&source);
        }
        let machine = Machine::with(&["amd-discrete", "adreno", "mali", "intel-integrated"]);
        machine.chooses("", "adreno:", "QUALCOMM Adreno(TM)");
        machine.chooses("", "mali:", "Mali-LODX r0p0");
        for name in ["HD Graphics", "Graphics", "Graphics (integrated)"] {
            let machine = machine.edited("HD Graphics", name);
            machine.chooses("", "intel gpu:", "Intel(R) Graphics [0x46a6]");
        }
    });
}

#[test]
fn a_kernel_that_requires_1024_work_items_goes_to_an_amd_gpu() {
    with_parts(|_| {
        if let Some(source) = part() {
            return print_choice(&source);
        }
        let machine = Machine::with(&["cpu", "amd-discrete"]);
        machine.chooses(&requiring(32, 32), "", "gfx1100");
        machine.chooses(&requiring(64, 32), "", CPU);
    });
}

#[test]
fn amd_launches_1024_work_items_only_for_a_kernel_that_requires_them() {
    with_parts(|_| {
        if part().is_none() {
            return drop(Machine::with(&["amd-discrete"]).again("launch").ok());
        }
        let rig = Rig::new();
        let programs = pack(&[("free.cl", PLAIN), ("fixed.cl", &requiring(32, 32))], &[]);
        let mut fixed = programs.load("fixed", &rig.context).unwrap();
        launch(&rig, &mut fixed, [32, 32]).unwrap();
        let mut free = programs.load("free", &rig.context).unwrap();
        assert_fails(
            launch(&rig, &mut free, [32, 32]),
            &[
                "allows 256 for this kernel",
                "`reqd_work_group_size`",
                "up to 1024",
            ],
        );
        let error = assert_fails(launch(&rig, &mut free, [64, 32]), &["allows 256"]);
        assert_eq!(error.remedy(), None);
    });
}

#[test]
fn an_amd_gpu_with_opencl_1_2_takes_a_smaller_last_group_in_opencl_c_2() {
    with_parts(|_| {
        if part().is_none() {
            let machine = Machine::with(&["amd-apu"]);
            let machine = machine.edited("\nVERSION=OpenCL 2.0", "\nVERSION=OpenCL 1.2");
            return drop(machine.again("launch").ok());
        }
        let rig = Rig::new();
        let out = rig.buffer(&[0]);
        for (option, is_allowed) in [("-cl-std=CL2.0", true), ("-cl-std=CL1.2", false)] {
            let program = rig.build(PLAIN, &LoadOptions::new().option(option));
            let launch = program.call("k", [Any::buffer(&out)]).unwrap();
            // SAFETY: the kernel does nothing.
            let launched = unsafe { launch.global(100).local(64).enqueue(&rig.queue) };
            assert_eq!(launched.is_ok(), is_allowed, "{launched:?}");
        }
    });
}

#[test]
fn a_global_size_that_amd_refuses_is_explained() {
    with_parts(|_| {
        if part().is_none() {
            let machine = Machine::with(&["amd-discrete"]);
            let refusal = [("FAKE_FAIL", "launch"), ("FAKE_CODE", "-63")];
            return drop(machine.again("launch").envs(refusal).ok());
        }
        let rig = Rig::new();
        let mut program = rig.build(PLAIN, &LoadOptions::new());
        assert_fails(
            launch(&rig, &mut program, [1 << 32, 1]),
            &["at most 4294967295"],
        );
    });
}

#[test]
fn apples_cpu_has_work_groups_of_one_dimension() {
    with_parts(|_| match part().as_deref() {
        Some("launch") => {
            let rig = Rig::new();
            let mut program = rig.build(PLAIN, &LoadOptions::new());
            assert_fails(launch(&rig, &mut program, [8, 8]), &["up to [1024, 1, 1]"]);
        }
        Some(source) => print_choice(source),
        None => {
            let mac = Machine::with(&["intel-mac"]);
            mac.chooses(
                &requiring(1024, 1),
                "",
                "Intel(R) Core(TM) i7-8750H CPU @ 2.20GHz",
            );
            // No device can run this, so it is no reason to leave the GPU.
            mac.chooses(&requiring(32, 32), "", "AMD Radeon Pro 560X Compute Engine");
            mac.again("launch").env("CLFORGE_DEVICE", "cpu").ok();
        }
    });
}

#[test]
fn an_integrated_gpu_comes_after_a_discrete_one_even_if_it_reports_memory_of_its_own() {
    with_parts(|_| match part() {
        Some(source) => print_choice(&source),
        None => {
            Machine::with(&["amd-apu", "amd-discrete"]).chooses(PLAIN, "", "gfx1100");
            let intel = Machine::with(&["intel-integrated", "intel-arc"]);
            intel.chooses(PLAIN, "", "Intel(R) Arc(TM) A770 Graphics");
        }
    });
}

#[test]
fn translation_layers_and_mesa_give_way_to_the_makers_driver() {
    with_parts(|_| {
        if let Some(source) = part() {
            return print_choice(&source);
        }
        for other in ["clvk", "openclon12", "rusticl"] {
            Machine::with(&[other, "amd-discrete"]).chooses("", "", "gfx1100");
        }
        for layer in ["clvk", "openclon12"] {
            Machine::with(&[layer, "cpu"]).chooses("", "", CPU);
        }
        Machine::with(&["openclon12"]).chooses("", "", "AMD Radeon RX 7900 XTX");
        let mesa = Machine::with(&["rusticl", "intel-integrated", "cpu"]);
        mesa.chooses("", "", "Radeon RX 7900 XTX (radeonsi, navi31)");
        // These leave llvmpipe and the other CPU.
        mesa.edited("llvmpipe", "llvmpipe on Ryzen")
            .chooses("", "ryzen", CPU);
    });
}

#[test]
fn a_binary_is_not_offered_to_an_intel_gpu_of_the_same_name_and_another_architecture() {
    with_parts(|_| {
        if let Some(path) = part() {
            if !fs::exists(&path).unwrap() {
                fs::write(&path, pack_bytes(&[("a.cl", PLAIN)], &["--device", "0"])).unwrap();
            }
            let program = Programs::open(path).unwrap().load("a", &Rig::new().context);
            return println!("{:?}", program.unwrap().report().loaded_from());
        }
        let folder = tree(&[]);
        let path = folder.path().join("a.clpack");
        let machine = Machine::with(&["intel-integrated"]);
        let other = machine.edited("IP_VERSION_INTEL=0x300c000", "IP_VERSION_INTEL=0x3000000");
        for (machine, kind) in [(machine, Kind::Binary), (other, Kind::Source)] {
            let ran = machine.again(path.to_str().unwrap()).ok();
            assert_has(&ran.stdout, &[&format!("{kind:?}\n")]);
        }
    });
}

#[test]
fn a_driver_whose_version_hides_its_updates_gets_no_cached_binary() {
    with_parts(|_| {
        if let Some(cache) = part() {
            let (rig, options) = (Rig::new(), LoadOptions::new().cache_dir(cache));
            rig.build(PLAIN, &options);
            return println!("{:?}", rig.build(PLAIN, &options).report().loaded_from());
        }
        for (profile, kind) in [("mali", Kind::Cache), ("openclon12", Kind::Source)] {
            let cache = tree(&[]);
            let machine = Machine::with(&[profile]);
            let ran = machine
                .again(cache.path().to_str().unwrap())
                .env_remove("CLFORGE_CACHE_DIR")
                .ok();
            assert_has(&ran.stdout, &[&format!("{kind:?}\n")]);
        }
    });
}

#[test]
fn an_opencl_1_1_driver_loads_and_launches() {
    with_parts(|_| {
        if part().is_none() {
            return drop(Machine::with(&["adreno-opencl-1.1"]).again("load").ok());
        }
        let rig = Rig::new();
        let mut program = pack(&[("a.cl", PLAIN)], &[])
            .load("a", &rig.context)
            .unwrap();
        launch(&rig, &mut program, [8, 8]).unwrap();
        let out = rig.buffer(&[0]);
        // SAFETY: the kernel does nothing.
        unsafe {
            let empty = program.call("k", [Any::buffer(&out)]).unwrap().global(0);
            let event = empty.enqueue_with_event(&rig.queue).unwrap();
            let empty = program.call("k", [Any::buffer(&out)]).unwrap().global(0);
            empty.wait_for([&event]).enqueue(&rig.queue).unwrap();
            let huge = program
                .call("k", [Any::buffer(&out)])
                .unwrap()
                .global(1_usize << 32);
            assert_fails(
                huge.enqueue(&rig.queue),
                &["must fit in the device's `size_t`"],
            );
        }
    });
}

#[test]
fn an_opencl_1_1_driver_passes_the_doctor_that_asks_for_no_more() {
    let machine = Machine::with(&["adreno-opencl-1.1"]);
    let report = machine
        .doctor(&["--json", "--min-version", "1.1"])
        .run()
        .json();
    assert_eq!(report["problems"], json!([]));
    assert_has(&devices(&report)[0]["trials"].to_string(), &["images"]);
}

#[test]
fn the_fake_compiler_gets_each_source_and_gives_each_log_when_threads_build_at_once() {
    with_parts(|_| {
        if part().is_none() {
            let folder = tree(&[]);
            let sources = folder.path().join("sources");
            let compiler = "grep -o 'mark[0-9]'; echo $FAKE_OPTIONS >&2; sleep 0.1; false";
            let variables = [
                ("FAKE_COMPILER", compiler),
                ("FAKE_SOURCES", sources.to_str().unwrap()),
            ];
            again(&[], "build").on_fake(&variables).ok();
            let record = |n| format!("// options: -DN={n}\n");
            let sources = fs::read_to_string(sources).unwrap();
            return (0..8).for_each(|n| assert_has(&sources, &[&record(n), &format!("mark{n}")]));
        }
        std::thread::scope(|scope| {
            for n in 0..8 {
                scope.spawn(move || {
                    let source = format!("kernel void mark{n}() {{}}");
                    let options = LoadOptions::new().option(format!("-DN={n}"));
                    let built = Program::from_source(&Rig::new().context, &source, &options);
                    let log = [format!("mark{n}\n"), format!("-DN={n}")];
                    assert_fails(built, &["CL_BUILD_PROGRAM_FAILURE", &log[0], &log[1]]);
                });
            }
        });
    });
}
