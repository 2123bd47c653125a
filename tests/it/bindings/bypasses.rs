//! Ways in which safe code could get round the types of bindings.

use crate::support::{Driver, Project, Run, assert_has};
use std::process::Command;

const MAIN: &str = r#"
use clforge::opencl3::{command_queue::CommandQueue, context::Context, memory::Buffer};
use clforge::arg::Any;
mod kernels {
    clforge::include_kernels!("kernels");
}
use kernels::{a, b};
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = clforge::select_device()?;
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let out = unsafe { Buffer::<i32>::create(&context, 0, 1, std::ptr::null_mut()) }?;
    let others = unsafe { Buffer::<b::params>::create(&context, 0, 1, std::ptr::null_mut()) }?;
    let mut program = a::load(&context)?;
    let mut takes = |kernel, arg| program.call(kernel, [arg]).is_ok();
    let (own, other, common) = (a::params::default(), b::params::default(), b::common::default());
    assert!(takes("value", Any::value(&own)) && takes("shared", Any::value(&common)));
    assert!(!takes("value", Any::value(&other)), "another program's struct");
    assert!(!takes("pointer", Any::buffer(&others)), "a buffer of it");
    assert!(takes("choice", Any::value(&a::mode::FAST)));
    assert!(!takes("choice", Any::value(&b::mode::FAST)), "another program's enum");

    let fill = |program: &mut a::Program| unsafe { program.fill(&out).global(1).enqueue(&queue) };
    *program = program.on_device(&device).unwrap();
    fill(&mut program)?;
    *program = kernels::PROGRAMS.load("a", &context)?;
    fill(&mut program)?;
    *program = kernels::PROGRAMS.load("b", &context)?;
    println!("{}", fill(&mut program).unwrap_err());
    Ok(())
}"#;

#[test]
fn another_programs_types_and_kernels_are_refused() {
    let source = |fields: &str, enumerators: &str| {
        format!(
            "typedef struct {{ {fields} }} params;\ntypedef enum {{ {enumerators} }} mode;
            typedef struct {{ int x; }} common;
            kernel void fill(global int *out) {{ *out = FAST; }}
            kernel void value(params p) {{}}\nkernel void pointer(global params *p) {{}}
            kernel void choice(mode m) {{}}\nkernel void shared(common c) {{}}\n"
        )
    };
    let project = Project::new("foreign-types");
    project
        .file(
            "kernels/a.cl",
            source("int count; float scale;", "SLOW, FAST"),
        )
        .file(
            "kernels/b.cl",
            source("float scale; int count;", "FAST, SLOW"),
        )
        .file("src/main.rs", MAIN);
    let ran = Command::new(project.build()).on(Driver::Pocl).ok();
    assert_has(&ran.stdout, &["replaced by another, `b`"]);
}

#[test]
fn a_mapped_type_must_be_plain_and_hold_the_right_numbers() {
    let project = Project::new("mapped-types");
    let source = "typedef struct { uchar4 flags; float gains[2]; } inner;
        typedef struct { inner first; } outer;\nkernel void k(outer o) {}\n";
    project
        .file("kernels/a.cl", source)
        .build_rs(r#"clforge::Build::new().dir("kernels").map_type("inner", "crate::Inner").compile("kernels");"#);
    let check = |fields: &str, is_plain: bool| {
        let promise = if is_plain {
            "unsafe impl clforge::types::Plain for Inner {}"
        } else {
            ""
        };
        let main = format!(
            "mod kernels {{ clforge::include_kernels!(\"kernels\"); }}
            #[derive(Clone, Copy, Debug, PartialEq)] #[repr(u32)] pub enum Flags {{ One = 1 }}
            #[derive(Clone, Copy, Debug, PartialEq)] #[repr(C)] pub struct Other(f32, f32);
            #[derive(Clone, Copy, Debug, PartialEq)] #[repr(C)] pub struct Inner {{ {fields} }}
            {promise}\nfn main() {{ println!(\"{{:?}}\", kernels::outer::default()); }}"
        );
        project.file("src/main.rs", main).cargo(&["check"])
    };
    check("flags: [u8; 4], gains: Other", true).ok();
    assert_has(
        &check("flags: Flags, gains: Other", false).fails().stderr,
        &["cannot be copied to a device"],
    );
    assert_has(
        &check("flags: [u8; 4], gains: [i32; 2]", true)
            .fails()
            .stderr,
        &["f32", "i32"],
    );
}

#[test]
fn a_mapped_type_cannot_hide_a_wrong_struct_or_enum_inside_it() {
    let project = Project::new("mapped-outer");
    let source = "typedef struct { int a; float b; } inner; typedef enum { ONE } mode;
        typedef struct { inner pair[2]; mode how; } outer;\nkernel void k(outer o) {}\n";
    project
        .file("kernels/a.cl", source)
        .build_rs(r#"clforge::Build::new().dir("kernels").map_type("outer", "crate::Outer").compile("kernels");"#);
    let check = |fields: &str| {
        let main = format!(
            "mod kernels {{ clforge::include_kernels!(\"kernels\"); }}
            #[derive(Clone, Copy)] #[repr(C)] pub struct Swapped {{ b: f32, a: i32 }}
            #[derive(Clone, Copy)] #[repr(C)] pub struct Outer {{ {fields} }}
            unsafe impl clforge::types::Plain for Outer {{}}\nfn main() {{}}"
        );
        project.file("src/main.rs", main).cargo(&["check"])
    };
    check("pair: [kernels::inner; 2], how: i32").ok();
    check("pair: [kernels::inner; 2], how: kernels::mode").ok();
    assert_has(
        &check("pair: [Swapped; 2], how: i32").fails().stderr,
        &["Swapped"],
    );
    assert_has(
        &check("pair: [kernels::inner; 2], how: f32").fails().stderr,
        &["f32"],
    );
}
