//! Random structs, whose generated layouts are compared with real drivers'.

use crate::support::{Driver, Project, Run, assert_has};
use fastrand::Rng;
use std::process::Command;

const STRUCTS: usize = 40;
const NUMBERS: [&str; 10] = [
    "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double",
];

/// The kernels' source and the Rust statements that check it.
#[derive(Default)]
struct Case {
    types: String,
    kernels: String,
    checks: String,
}

impl Case {
    /// Adds the struct `S{id}`. Its kernel reports the layout and each field's bytes as it sees
    /// them in a value, and then copies that value field by field into a buffer.
    fn add(&mut self, id: usize, rng: &mut Rng) {
        let (mut fields, mut body, mut expected) = (String::new(), String::new(), String::new());
        for field in (0..rng.usize(1..7)).map(|n| format!("f{n}")) {
            let number = rng.choice(NUMBERS).unwrap();
            let ty = match rng.u8(..10) {
                0..4 => format!("{number}{}", rng.choice([2, 3, 4, 8]).unwrap()),
                4 if id > 0 => format!("S{}", rng.usize(..id.min(10))),
                _ => number.to_owned(),
            };
            let suffix = match rng.u8(..10) {
                0 | 1 => format!("[{}]", rng.u8(1..4)),
                2 => format!(" __attribute__((aligned({})))", 1 << rng.u8(..6)),
                _ => String::new(),
            };
            fields += &format!("{ty} {field}{suffix}; ");
            body += &format!("*layout++ = __builtin_offsetof(S{id}, {field}); COPY({field});\n");
            expected +=
                &format!("(offset_of!(S{id}, {field}), size_of_val(&{{ value.{field} }})), ");
        }
        let attribute = match rng.u8(..8) {
            0 => "__attribute__((packed))",
            1 => "__attribute__((aligned(32)))",
            2 => "__attribute__((packed, aligned(4)))",
            _ => "",
        };
        self.types += &format!("typedef struct {attribute} {{ {fields}}} S{id};\n");
        self.kernels += &format!(
            "kernel void copy{id}(global ulong *layout, global S{id} *out, S{id} value) {{\n\
             *layout++ = sizeof(S{id}); *layout++ = __alignof__(S{id});\n{body}}}\n"
        );
        self.checks += &format!(
            "let (value, out) = (pattern::<S{id}>(), buffer(&context, 1));\n\
             unsafe {{ program.copy{id}(&layout, &out, value).global(1).enqueue(&queue) }}.unwrap();\n\
             compare(&queue, &layout, &out, value, &[{expected}]);\n"
        );
    }
}

#[test]
fn layouts_agree_with_real_drivers_both_ways() {
    let (mut case, mut rng) = (Case::default(), Rng::with_seed(0x5eed));
    (0..STRUCTS).for_each(|id| case.add(id, &mut rng));
    let copy = "#define COPY(f) for (uint i = 0; i < sizeof value.f; i++) \
                ((global uchar *)&out->f)[i] = ((uchar *)&value.f)[i]\n";
    let project = Project::copy_of("random-structs");
    project.file(
        "kernels/structs.cl",
        [copy, &case.types, &case.kernels].concat(),
    );
    project.edit(
        "src/main.rs",
        "// The test puts its checks here.",
        &case.checks,
    );
    let program = project.build();
    for driver in [Driver::Intel, Driver::Oclgrind] {
        let ran = Command::new(&program).on(driver).ok();
        assert_eq!(ran.stdout.lines().count(), STRUCTS);
        assert_has(&ran.stdout, &["S39 agrees"]);
    }
}
