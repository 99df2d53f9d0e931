//! Plays a match between bots across a simulated network.

fn main() -> std::process::ExitCode {
    arena::cli::main()
}
