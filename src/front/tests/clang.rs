//! Tokens, kernel names, argument types and layouts, beside clang's.

use super::{clean, file_request, messages, request};
use crate::front::preprocess::Search;
use crate::front::source::{File, Symbols};
use crate::front::{Input, Request, Session, profile};
use crate::interface::{ArgKind, Number, Program, Type, Version};
use std::path::{Path, PathBuf};
use std::{fmt::Write, process::Command};

/// Runs clang on `text`, as a device with fp64, and gives what it prints or its errors.
pub(super) fn clang(text: &str, args: &[impl AsRef<std::ffi::OsStr>]) -> Result<String, String> {
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, text).unwrap();
    let mut command = Command::new("clang-15");
    command
        .args(["-x", "cl", "-target", "spir64", "-w"])
        .args(args)
        .arg(input.path());
    let output = command.output().expect("scripts/test installs clang-15");
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into_owned())
    }
}

/// The arguments that leave clang with no macro or extension of a device.
pub(super) const BARE: [&str; 6] = [
    "-E",
    "-P",
    "-undef",
    "-cl-no-stdinc",
    "-Xclang",
    "-cl-ext=-all",
];

/// The tokens of preprocessed text, without its pragmas.
pub(super) fn split<'a>(text: &str, symbols: &'a Symbols) -> Vec<&'a str> {
    let lines: Vec<_> = text
        .lines()
        .filter(|line| !line.trim_start().starts_with("#pragma"))
        .collect();
    let file = File::from_text(&lines.join("\n"), symbols).unwrap();
    file.tokens
        .iter()
        .map(|token| symbols.text(token.symbol))
        .collect()
}

#[track_caller]
pub(super) fn assert_same(ours: &[&str], theirs: &[&str], what: &str) {
    if ours != theirs {
        let same = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
        let near = |tokens: &[&str]| {
            tokens[same.saturating_sub(15)..tokens.len().min(same + 15)].join(" ")
        };
        panic!("{what}\n  ours: {}\n clang: {}", near(ours), near(theirs));
    }
}

/// Preprocessed text with empty function bodies, and the names of the kernels that it defines.
fn outline(text: &str, tokens: &[&str]) -> (String, Vec<String>) {
    let (mut outline, mut kernels) = (String::new(), Vec::new());
    let (mut depth, mut is_kernel, mut name, mut is_body) = (0, false, None, false);
    for (index, token) in tokens.iter().enumerate() {
        match *token {
            "kernel" | "__kernel" => is_kernel = true,
            "(" if depth == 0
                && name.is_none()
                && !tokens[index - 1].starts_with("__attribute") =>
            {
                name = Some(tokens[index - 1]);
            }
            "{" if depth == 0 && name.is_some() && tokens[index - 1] == ")" => {
                kernels.extend(name.filter(|_| is_kernel).map(str::to_owned));
                is_body = true;
            }
            _ => {}
        }
        depth += i32::from(matches!(*token, "(" | "{")) - i32::from(matches!(*token, ")" | "}"));
        if !is_body {
            outline.extend([token, " "]);
        }
        if depth == 0 && (is_body || *token == ";") {
            outline += if is_body { "{}\n" } else { "\n" };
            (is_kernel, name, is_body) = (false, None, false);
        }
    }
    (
        if text.contains("#pragma pack") {
            text.to_owned()
        } else {
            outline
        },
        kernels,
    )
}

/// The interface as declarations that compile only if it is right.
fn assertions(program: &Program) -> String {
    let mut text = String::new();
    let mut hold =
        |condition: String| writeln!(text, "_Static_assert({condition}, \"\");").unwrap();
    for record in &program.records {
        let Some(name) = &record.spelling else {
            continue;
        };
        hold(format!(
            "sizeof({name}) == {} && _Alignof({name}) == {}",
            record.size, record.align
        ));
        let mut fields: Vec<_> = record
            .fields
            .iter()
            .map(|field| (String::new(), 0, field))
            .collect();
        while let Some((path, base, field)) = fields.pop() {
            let (mut path, offset, size) = (
                path + &field.name,
                base + field.offset,
                field.ty.size(program),
            );
            if !field.name.is_empty() {
                hold(format!("__builtin_offsetof({name}, {path}) == {offset}"));
                if size > 0 {
                    hold(format!("sizeof((({name} *)0)->{path}) == {size}"));
                }
                path.push('.');
            }
            if let Type::Record(inner) = field.ty
                && program.records[inner].spelling.is_none()
            {
                fields.extend(
                    program.records[inner]
                        .fields
                        .iter()
                        .map(|field| (path.clone(), offset, field)),
                );
            }
        }
    }
    for value in program.enums.iter().flat_map(|list| &list.values) {
        let Number::Integer(number) = value.value else {
            panic!()
        };
        hold(format!(
            "{} == ({}){}UL",
            value.name,
            value.ty.name(),
            number as u64
        ));
    }
    for arg in program.kernels.iter().flat_map(|kernel| &kernel.args) {
        let (value, ty) = match &arg.kind {
            ArgKind::Value(ty) => (arg.spelling.clone(), ty),
            ArgKind::Pointer { pointee, .. } => {
                (format!("__typeof__(*({})0)", arg.spelling), pointee)
            }
            ArgKind::Raw(reason) => panic!("{arg}: {reason}"),
            _ => continue,
        };
        if *ty != Type::Void {
            hold(format!("sizeof({value}) == {}", ty.size(program)));
        }
    }
    for kernel in &program.kernels {
        let args: Vec<_> = kernel.args.iter().map(ToString::to_string).collect();
        writeln!(text, "kernel void {}({});", kernel.name, args.join(", ")).unwrap();
    }
    text
}

/// Compares one program, and tells whether clang accepts its declarations.
fn compare(session: &Session, request: &Request) -> bool {
    let Input::File(path) = &request.inputs[0] else {
        panic!()
    };
    let standard = format!("-cl-std=CL{}", request.language);
    let mut args = Vec::from(BARE.map(str::to_owned));
    args.push(standard.clone());
    args.extend(
        request
            .include_dirs
            .iter()
            .map(|folder| format!("-I{}", folder.display())),
    );
    args.extend(
        request
            .defines
            .iter()
            .map(|(name, value)| format!("-D{name}={value}")),
    );
    let wrapper = format!(
        "{}#include \"{}\"\n",
        profile::predefined(request.language, &[]),
        path.display()
    );
    let Ok(text) = clang(&wrapper, &args) else {
        return false;
    };
    let (search, files) = (Search::new(request), boxcar::Vec::new());
    let output = session.preprocess(request, &[], &search, &files);
    let ours = output.tokens[..output.end]
        .iter()
        .map(|token| output.symbols.text(token.symbol));
    let (theirs, what) = (split(&text, output.symbols), path.display().to_string());
    assert_same(&ours.collect::<Vec<_>>(), &theirs, &what);

    let (outline, kernels) = outline(&text, &theirs);
    let outline = format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{outline}");
    let unit = session.reflect(request);
    let check = |assertions: &str| {
        clang(
            &(outline.clone() + assertions),
            &["-fsyntax-only", &standard],
        )
    };
    if !unit.is_sound() && check("").is_err() {
        return false;
    }
    assert_eq!(messages(&unit), "");
    let names: Vec<_> = unit
        .interface
        .kernels
        .iter()
        .map(|kernel| kernel.name.clone())
        .collect();
    assert_eq!(names, kernels, "{what}");
    match check(&assertions(&unit.interface)) {
        Err(errors) if check("").is_ok() => panic!("{what}\n{errors}"),
        result => result.is_ok(),
    }
}

/// The `.cl` files of a folder of this repository whose names start with `prefix`.
fn programs(folder: &str, prefix: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let entries = std::fs::read_dir(folder).expect("scripts/test installs the kernels");
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with(prefix) && name.ends_with(".cl")
    });
    paths.sort();
    paths
}

fn count_agreeing(requests: &[Request]) -> usize {
    let session = Session::default();
    let verdicts = crate::sys::parallel(requests, |request| compare(&session, request));
    verdicts.into_iter().filter(|agrees| *agrees).count()
}

fn hashcat() -> Vec<Request> {
    const DEFINES: &str = "KERNEL_STATIC=1 XM2S(x)=#x M2S(x)=XM2S(x) INCLUDE_PATH=. VENDOR_ID=64 \
        DEVICE_TYPE=2 LOCAL_MEM_TYPE=2 VECT_SIZE=1 DGST_R0=0 DGST_R1=3 DGST_R2=2 DGST_R3=1 \
        DGST_ELEM=4 KERN_TYPE=0 ATTACK_EXEC=11 ATTACK_KERN=3 ATTACK_MODE=3";
    let defines = DEFINES
        .split_whitespace()
        .filter_map(|word| word.split_once('='));
    let defines: Vec<_> = defines
        .map(|(name, value)| (name.into(), value.into()))
        .collect();
    let request = |path: &PathBuf| Request {
        include_dirs: vec![path.parent().unwrap().into()],
        defines: defines.clone(),
        ..file_request(path)
    };
    programs(".tools/kernels/usr/share/hashcat/OpenCL", "m")
        .iter()
        .map(request)
        .collect()
}

#[test]
#[ignore = "needs clang"]
fn darktable_agrees() {
    let paths = programs(".tools/kernels/usr/share/darktable/kernels", "");
    let requests: Vec<_> = paths.iter().map(|path| file_request(path)).collect();
    assert!(requests.len() > 30);
    assert_eq!(count_agreeing(&requests), requests.len());
}

#[test]
#[ignore = "needs clang"]
fn a_sample_of_hashcat_agrees() {
    let sample: Vec<_> = hashcat().into_iter().step_by(120).collect();
    assert!(count_agreeing(&sample) >= 9);
    let (_, text) = clean(&sample[0]);
    clang(&text.source, &["-fsyntax-only"]).unwrap();
}

#[test]
#[ignore = "takes minutes"]
fn all_of_hashcat_agrees() {
    let count = count_agreeing(&hashcat());
    println!("{count} programs agree");
    assert!(count >= 1137);
}

#[test]
#[ignore = "needs clang"]
fn awkward_cases_agree() {
    for path in programs("tests/it/front/cases", "") {
        let is_later = path.ends_with("version_2.cl");
        let language = if is_later {
            Version::new(2, 0)
        } else {
            Version::default()
        };
        let request = Request {
            language,
            ..file_request(&path)
        };
        assert!(
            compare(&Session::default(), &request),
            "clang refuses {}",
            path.display()
        );
    }
}

#[test]
#[ignore = "needs clang"]
fn a_wrong_layout_would_be_noticed() {
    let text = "typedef struct { char a; int b; } T; kernel void k(T t) {}\n";
    let (mut program, _) = clean(&request(text));
    let check = |program: &Program| {
        clang(
            &format!("{text}{}", assertions(program)),
            &["-fsyntax-only"],
        )
    };
    assert!(check(&program).is_ok());
    program.records[0].fields[1].offset = 1;
    assert!(check(&program).is_err());
}

#[test]
#[ignore = "needs clang"]
fn constants_have_the_types_and_values_that_clang_gives_them() {
    let mut expressions: Vec<_> =
        "1u-2 0x7fffffff+1L 0xffffffff 4294967296 -1>>1 1<<31 -7/2 -7%2 ~0UL 017 0b101 \
        (char)300 (uchar)-1+1 -1<0u 1?2:3.0f 0&&1/0 '\\377' '\\n' 1e3 .5f 0x1.8p1f 1.0f/3 (int)2.9 \
        sizeof(float3) sizeof(short[3]) !5 (bool)7+0 1/2.0 16777217.0f true+true"
            .split_whitespace()
            .map(str::to_owned)
            .collect();
    let predefined = profile::predefined(Version::default(), &[]);
    let names = predefined.lines().filter_map(|line| line.split(' ').nth(1));
    let is_number = |name: &&str| {
        [
            "FLT", "DBL", "M_", "INT_", "UINT", "LONG", "ULONG", "SHRT", "CHAR",
        ]
        .iter()
        .any(|p| name.starts_with(p))
    };
    expressions.extend(names.filter(is_number).map(str::to_owned));
    let mut text = String::new();
    for (index, expression) in expressions.iter().enumerate() {
        writeln!(text, "#define C{index} ({expression})").unwrap();
    }
    let unsure = [
        "1<<33",
        "'ab'",
        "vec_step(int3)",
        "1ULL",
        "sizeof(true)",
        "(int)3e9f",
        "INT_MAX+1",
    ];
    for (index, expression) in unsure.iter().enumerate() {
        writeln!(text, "#define UNSURE{index} ({expression})").unwrap();
    }
    let (program, _) = clean(&request(&text));
    assert_eq!(program.constants.len(), expressions.len());
    for constant in &program.constants {
        let (name, ty) = (&constant.name, constant.ty.name());
        let value = match constant.value {
            Number::Integer(value) => format!("{}UL", value as u64),
            Number::Float(value) => format!("{value:e}"),
        };
        let same_type = format!("__builtin_types_compatible_p(__typeof__({name}), {ty})");
        writeln!(
            text,
            "_Static_assert(__builtin_constant_p(0) ? {same_type} && {name} == ({ty}){value} : 0, \"\");"
        )
        .unwrap();
    }
    clang(&text, &["-fsyntax-only"]).unwrap();
}
