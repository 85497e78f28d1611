//! The `cna-content` program.

// It keeps freed memory for the next asset, where the system's allocator would fault it in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cna_content::run(&cna_content::compiler())
}
