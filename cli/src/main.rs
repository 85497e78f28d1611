//! The `cna-content` program.

#[global_allocator]
static ALLOCATOR: cna_content::Allocator = cna_content::Allocator;

fn main() -> std::process::ExitCode {
    cna_content::run(&cna_content::compiler())
}
