//! The `clforge` command.

fn main() -> std::process::ExitCode {
    clforge::__private::main()
}
