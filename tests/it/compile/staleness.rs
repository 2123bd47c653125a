//! An artifact is made again whenever anything that went into it has changed.

use super::{SCALE, forge, holds, script};
use crate::support::{Driver, Project, Run, assert_has, tree, write};
use crate::verify::fake::OnFake;
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};
use std::{fs, process::Command};

/// `~` stands for optional white space, and `^` for the same within a directive.
const MACROS: &str = "#define HERE^ __LINE__\n#define AT(x)^ x^+^HERE\n#define EARLY^ LATE\n#define LATE^ __LINE__\n\
    #define TEXT(x)^ #x\n#define SUM^ TEXT(a^+^b)\n#define JOIN(a,b)^ a^##^b\n#define SAME(x)^ x\n";
const USES: [&str; 9] = [
    "int~ a~=~1~;",
    "int~ b~=~SAME~(~2~)~;",
    "int~ c~=~AT~(~1~)~;",
    "int~ d~=~EARLY~;",
    "constant char e[]~=~TEXT(~1~+~2~)~;",
    "constant char f[]~=~SUM;",
    "int~ g~=~JOIN(~LA~,~TE~)~;",
    "~\n#if^ __LINE__ % 2\nint h;\n#endif",
    "int~ i~=~SAME(~__LINE__~)~;",
];

#[test]
fn an_unchanged_hash_means_unchanged_code_on_every_device() {
    const EDITS: usize = 12;
    let mut random = Rng::with_seed(3);
    let folder = tree(&[]);
    let folder = folder.path();
    let mut names = Vec::new();
    for (number, usage) in USES.iter().enumerate() {
        for (branch, condition) in ["#if 1", "#ifdef __VENDOR__", "#ifndef cl_khr_fp64"]
            .iter()
            .enumerate()
        {
            let pattern =
                format!("{MACROS}{condition}\n{usage}\n#endif\nkernel void k~(~)~{{~}}\n");
            let places = pattern.matches(['~', '^']).count();
            for edit in 0..EDITS {
                // Half of the edits move a line break within the use, and leave all other lines.
                let chosen = random.usize(..places);
                let breaks: Vec<_> = pattern
                    .match_indices(['~', '^'])
                    .enumerate()
                    .filter(|(_, it)| it.1 == "~")
                    .map(|it| it.0)
                    .collect();
                let moved = breaks[random.usize(..breaks.len() - 4)];
                let mut text = String::new();
                for (place, part) in pattern.split_inclusive(['~', '^']).enumerate() {
                    text += part.trim_end_matches(['~', '^']);
                    text += match part.chars().last() {
                        _ if edit % 2 == 0 => ["", "\n"][usize::from(place == moved)],
                        Some('~') if place == chosen => {
                            [" ", "\n", "/**/", "// note\n"][random.usize(..4)]
                        }
                        Some('^') if place == chosen => [" ", "\\\n", "/*\n*/"][random.usize(..3)],
                        _ => "",
                    };
                }
                let name = format!("p{number}_{branch}_{edit}");
                write(folder.join(format!("k/{name}.cl")), text);
                names.push(name);
            }
        }
    }
    forge(folder, "compile k -o p")
        .env("CLFORGE_CLANG", "none")
        .ok();
    let json = forge(folder, "inspect p --json").ok().json();
    let mut by_hash = BTreeMap::<_, Vec<_>>::new();
    for program in json["programs"].as_array().unwrap() {
        by_hash
            .entry(program["content"].to_string())
            .or_default()
            .push(program["name"].as_str().unwrap());
    }
    let blind = by_hash
        .values()
        .filter(|group| group[0].starts_with("p0_") || group[0].starts_with("p1_"));
    assert!(
        blind.count() <= 12,
        "spacing that no code can see changes the hash"
    );
    assert!(by_hash.len() < names.len() * 3 / 4);
    for macros in [&["-D__VENDOR__"][..], &["-Xclang", "-cl-ext=-all"], &[]] {
        for group in by_hash.values().filter(|group| group.len() > 1) {
            let all: String = group
                .iter()
                .map(|name| format!("#include \"k/{name}.cl\"\n@\n"))
                .collect();
            write(folder.join("all.cl"), all);
            let mut clang = Command::new("clang-15");
            clang
                .args([
                    "-target",
                    "spir64",
                    "-cl-no-stdinc",
                    "-E",
                    "-P",
                    "-w",
                    "all.cl",
                ])
                .args(macros);
            let output = clang.current_dir(folder).ok().stdout;
            // Spaces count only in strings.
            let squeeze = |code: &str| -> String {
                let parts = code.split('"').enumerate();
                parts
                    .map(|(at, part)| {
                        if at % 2 == 1 {
                            part.to_owned()
                        } else {
                            part.split_whitespace().collect()
                        }
                    })
                    .collect()
            };
            let codes: BTreeSet<_> = output
                .trim_end()
                .split_terminator('@')
                .map(squeeze)
                .collect();
            assert_eq!(codes.len(), 1, "{group:?} with {macros:?}: {codes:?}");
        }
    }
}

#[test]
fn a_compilers_output_follows_its_script_and_its_defines() {
    let project = Project::new("hooked");
    let tools = tree(&[("script", "{ echo first; cat program.cl; } > \"$1\"")]);
    let (script_path, cache) = (tools.path().join("script"), tools.path().join("cache"));
    project
        .file("kernels/a.cl", SCALE)
        .file("src/main.rs", "fn main() {}")
        .file("packs/.keep", "");
    project.build_rs(&format!(
        r#"let compiler = clforge::Compiler::new("sh").args([{script_path:?}, "{{output}}"]).device("*").define("WAVE", "32");
        clforge::Build::new().dir("kernels").prebuilt("packs").emit(clforge::Emit::compiler(compiler)).compile("kernels");"#
    ));
    let export = project.root.join("exported/kernels.clpack");
    let build = || {
        let mut cargo = project.cargo(&["check"]);
        cargo
            .env("CLFORGE_EXPORT_DIR", "exported")
            .env("CLFORGE_BUILD_CACHE", &cache)
            .ok();
        super::unpacked(&export)
    };
    assert!(holds(&build(), "first"));
    write(&script_path, "{ echo other; cat program.cl; } > \"$1\"");
    assert!(holds(&build(), "other"));

    project
        .file("packs/old.clpack", fs::read(&export).unwrap())
        .edit("build.rs", "32", "64");
    let pack = build();
    assert!(holds(&pack, "WAVE 64") && !holds(&pack, "WAVE 32"));
    project.file("packs/old.clpack", fs::read(&export).unwrap());
    write(&script_path, "{ echo third; cat program.cl; } > \"$1\"");
    assert!(holds(&build(), "third"));
    // A machine without the script ships what was committed.
    fs::remove_file(&script_path).unwrap();
    assert!(holds(&build(), "other"));

    let program = script(tools.path().join("cc"), "echo one > \"$1\"");
    project
        .edit("build.rs", "\"sh\"", &format!("{program:?}"))
        .edit("build.rs", &format!("{script_path:?}, "), "");
    assert!(holds(&build(), "one\n"));
    script(program, "echo two > \"$1\"");
    assert!(holds(&build(), "two\n"));
}

fn with_binaries(name: &str, source: &str) -> Project {
    let project = Project::new(name);
    project
        .file("kernels/a.cl", source)
        .file("src/main.rs", "fn main() {}")
        .edit("Cargo.toml", "\"bindings\"", "\"bindings\", \"runtime\"")
        .build_rs(
            r#"use std::io::Write;
            let environment = || std::env::vars_os().collect::<Vec<_>>();
            let before = environment();
            let log = std::env::var("OUT_DIR").unwrap() + "/runs";
            write!(std::fs::File::options().create(true).append(true).open(&log).unwrap(), "x").unwrap();
            let runs = std::fs::read(&log).unwrap();
            clforge::Build::new().dir("kernels").emit(clforge::Emit::binary("")).compile("kernels");
            assert_eq!((environment(), std::fs::read(log).unwrap()), (before, runs));
            let libraries = std::fs::read_to_string("/proc/self/maps").unwrap();
            assert!(!libraries.contains("libOpenCL"), "a driver has started here");"#,
        );
    project
}

#[test]
fn a_build_script_makes_the_command_lines_binary_in_another_process() {
    let source = SCALE.replace(
        "kernel",
        "kernel __attribute__((reqd_work_group_size(4, 1, 1)))",
    );
    let project = with_binaries("same-binary", &source);
    let cache = tree(&[]);
    let mut cargo = project.cargo(&["check"]);
    cargo
        .env("CLFORGE_EXPORT_DIR", "exported")
        .env("CLFORGE_BUILD_CACHE", cache.path())
        .on(Driver::Pocl)
        .ok();
    forge(
        &project.root,
        "inspect exported/kernels.clpack --extract script",
    )
    .ok();
    forge(&project.root, "compile kernels --device 0 -o p")
        .on(Driver::Pocl)
        .ok();
    forge(&project.root, "inspect p --extract command").ok();
    // PoCL's binaries differ in the name of a folder, but not in the code for each launch.
    let code = |folder: &str| {
        let binary = fs::read(project.root.join(folder).join("a.bin")).unwrap();
        ["", "-smallgrid", "-goffs0", "-goffs0-smallgrid"].map(|launch| {
            let name = format!("/4-1-1{launch}/scale.so");
            let at = binary
                .windows(name.len())
                .position(|part| part == name.as_bytes())
                .unwrap()
                + name.len();
            let size = u32::from_le_bytes(binary[at..at + 4].try_into().unwrap()) as usize;
            binary[at + 4..][..size].to_vec()
        })
    };
    assert!(code("script") == code("command"));
}

#[test]
fn a_build_script_survives_a_driver_that_crashes_or_hangs() {
    let project = with_binaries("bad-driver", SCALE);
    for (fault, message) in [
        ("FAKE_CRASH", "the driver crashed"),
        ("FAKE_HANG", "the driver hung"),
    ] {
        let mut cargo = project.cargo(&["check"]);
        cargo.on_fake(&[(fault, "build"), ("CLFORGE_TIMEOUT", "2")]);
        assert_has(&cargo.fails().stderr, &["failed for `a`", message]);
    }
}

#[test]
fn the_cache_follows_a_compilers_response_file_and_the_lines_that_its_defines_read() {
    let folder = tree(&[("a.cl", SCALE), ("my dir/flags", "first")]);
    let path = folder.path();
    let described = format!(
        "command = ['sh', '-c', 'cat \"${{1#@}}\" program.cl > $0', '{{output}}', '@{}/my dir/flags']
        device = '*'\ndefines.V = '__LINE__'",
        path.display()
    );
    write(path.join("cc.toml"), described);
    let binary = || {
        let mut compile = forge(path, "compile a.cl -o p --compiler cc.toml");
        compile.env("CLFORGE_BUILD_CACHE", path.join("cache")).ok();
        forge(path, "inspect p --extract out").ok();
        fs::read(path.join("out/a.bin")).unwrap()
    };
    assert!(holds(&binary(), "first"));
    write(path.join("my dir/flags"), "other");
    assert!(holds(&binary(), "other"));
    write(path.join("a.cl"), format!("// moved\n{SCALE}"));
    assert!(holds(&binary(), "// moved"));
}
