//! Loads effects through Debian's MojoShader, which is what FNA loads them with.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use cna_formats::effect::CompiledEffect;

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mojoshader-reflect");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/reflect.c");
    let status =
        Command::new("cc").args([source, "-lmojoshader", "-lm", "-o"]).arg(&program).status();
    assert!(status.unwrap().success(), "this test needs libmojoshader-dev");
    program
});

pub struct Seen {
    /// A line for each parameter and pass.
    pub reflection: Vec<String>,
    /// The components of the constant registers: of each pass's vertex shader, then its pixel shader.
    pub registers: Vec<Vec<f32>>,
}

pub fn load_bytes(binary: &[u8]) -> Result<Seen, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, binary).unwrap();
    let output = Command::new(&*PROGRAM).arg(file.path()).output().unwrap();
    if !output.status.success() {
        return Err(format!(
            "MojoShader: {}: {}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        ));
    }
    let text = String::from_utf8_lossy(&output.stdout);
    let numbers = |line: &str| line.split(' ').map(|it| it.parse().unwrap()).collect();
    Ok(Seen {
        reflection: text.lines().filter(|it| !it.starts_with("c ")).map(String::from).collect(),
        registers: text.lines().filter_map(|it| it.strip_prefix("c ")).map(numbers).collect(),
    })
}

pub fn load(effect: &CompiledEffect) -> Result<Seen, String> {
    load_bytes(&cna_writers::effect::to_xna_vec(effect).unwrap())
}
