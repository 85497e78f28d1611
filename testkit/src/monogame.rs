//! Runs scripts in a real MonoGame DesktopGL.

use std::path::Path;
use std::process::Command;

use crate::Peer;

/// Follows a script of `MonoGameProbe.cs`, which lists the commands, on the content in `folder`.
/// Gives the answer to each `load` and `draw`.
///
/// # Panics
/// If MonoGame is not set, or crashes.
pub fn monogame_probe(folder: &Path, script: &str) -> Vec<Result<String, String>> {
    crate::write_file(folder.join("script"), script);
    let probe = crate::repository().join("testkit/src/MonoGameProbe.cs");
    let output = Command::new(Peer::MonoGame.path()).arg(probe).arg(folder).output();
    let output = output.expect("MonoGame starts");
    let text = String::from_utf8_lossy(&output.stdout);
    let answer = |line: &str| match line.split_once('\t')? {
        ("ok", result) => Some(Ok(result.to_owned())),
        ("error", why) => Some(Err(why.to_owned())),
        _ => None,
    };
    let answers: Vec<_> = text.lines().filter_map(answer).collect();
    let asked = script.lines().filter(|it| it.starts_with("load") || it.starts_with("draw"));
    assert_eq!(answers.len(), asked.count(), "{}", String::from_utf8_lossy(&output.stderr));
    answers
}
