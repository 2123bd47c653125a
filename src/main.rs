//! The `clforge` command.

fn main() -> std::process::ExitCode {
    clforge::cli::main()
}
