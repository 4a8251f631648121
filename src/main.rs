fn main() -> std::process::ExitCode {
    cupper::main()
}
