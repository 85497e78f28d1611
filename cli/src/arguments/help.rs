//! What `--help` says after the options. An example is an indented line, under what it does.

pub const PROGRAM: &str = "\
Examples:
  Compile a folder into Content/bin. It needs no project file:
    cna-content build Content
  Compile a project of MonoGame or XNA as it is:
    cna-content build Content/Content.mgcb -o Game/Content
  Rebuild as files are saved:
    cna-content watch Content
  Learn more of a command:
    cna-content help unpack
  Use MGCB's own command line:
    cna-content /@:Content.mgcb /platform:DesktopGL
  Use mgfxc's:
    cna-content mgfxc Bloom.fx Bloom.mgfxo /Profile:OpenGL

The exit status is 0 for success, 1 if an asset failed or the output cannot be written,
and 2 if the command line or the project file is wrong.";

pub const INIT: &str = "\
In a bare folder, the file changes nothing and suggests rules for what is there. From a .mgcb or a
.contentproj, it builds the same files as that project. Nothing is ever overwritten.

Examples:
  Start a project for MonoGame:
    cna-content init Content --target monogame
  Convert a project, and build it for FNA from now on:
    cna-content init Content/Content.mgcb --target fna";

pub const BUILD: &str = "\
A file's extension says what it is, so Art/hero.png becomes Art/hero.xnb. An asset that fails does
not stop the others. For settings that differ from file to file, see `cna-content init`.

Examples:
  Compile ./Content into Content/bin:
    cna-content build
  Make compressed content for an XNA game:
    cna-content build Content -o Game/Content --target xna --compress lzx
  Compile one texture to DXT with mipmaps:
    cna-content build hero.png -o out --set format=dxt --set mipmaps=true
  Find out why an asset is built again:
    cna-content build --explain";

pub const WATCH: &str = "\
It runs until you press Ctrl-C. A save that does not build leaves the last good output in place.

Examples:
  Keep a running game's content fresh:
    cna-content watch Content -o Game/bin/Debug/Content
  Follow a project of MonoGame:
    cna-content watch Content/Content.mgcb";

pub const CLEAN: &str = "\
An output that someone has changed since it was built is left alone.

Examples:
  Undo a build, by naming the same folders:
    cna-content clean Content -o Game/Content";

pub const INSPECT: &str = "\
Examples:
  See a texture's size, format and levels:
    cna-content inspect Content/bin/hero.xnb
  List a sound bank's cues for a script:
    cna-content inspect Content/bin/Audio/Game.xsb --json";

pub const VERIFY: &str = "\
Examples:
  Check a game's content before shipping it:
    cna-content verify Game/Content
  Find what a port to MonoGame must rebuild:
    cna-content verify Game/Content --target monogame";

pub const UNPACK: &str = "\
The folder gets a content.toml, so `cna-content build` on it gives the original files back.

Examples:
  Get pictures, sounds and models out of a game:
    cna-content unpack Game/Content -o Mod
  Get its own data types too, as XML:
    cna-content unpack Game/Content -o Mod --schema Game/Game.exe";

pub const SCHEMA: &str = "\
A build finds any .cnaschema file in its folder, and compiles XML that names those types.

Examples:
  Let artists build levels without the game's code:
    cna-content schema bin/Debug/Game.dll -o Content/Game.cnaschema";

#[cfg(feature = "runtime")]
pub const RENDER: &str = "\
It needs no display, GPU or sound card. A source is built first, as its content.toml says.

Examples:
  Pose a model half a second into a clip:
    cna-content render Content/robot.glb -o robot.png --clip Walk --time 0.5
  Record a cue of XACT:
    cna-content render Content/bin/Audio/Game.xsb -o step.wav --cue Step";

#[cfg(feature = "runtime")]
pub const VIEW: &str = "\
Drag to turn or move, and turn the wheel to zoom. The title names the other keys.

Examples:
  See a shader change as you edit it:
    cna-content view Content/Shaders/Bloom.fx
  Look at a model that is already compiled:
    cna-content view Game/Content/ship.xnb";

pub const COMPLETIONS: &str = "\
Examples:
  For Bash, in ~/.local/share/bash-completion/completions/cna-content:
    cna-content completions bash
  For Zsh, in a file _cna-content in a folder of $fpath:
    cna-content completions zsh
  For fish, in ~/.config/fish/completions/cna-content.fish:
    cna-content completions fish";

pub const MAN: &str = "\
Examples:
  Install them for yourself:
    cna-content man -o ~/.local/share/man/man1";

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use crate::arguments::Arguments;

    #[test]
    fn every_command_has_examples_that_parse() {
        for command in Arguments::command().get_subcommands() {
            let help = command.get_after_help().expect("it has examples").to_string();
            let examples: Vec<_> = help.lines().filter(|it| it.starts_with("    ")).collect();
            assert!(!examples.is_empty(), "{command}");
            for example in examples {
                let words: Vec<_> = example.split_whitespace().collect();
                assert_eq!(words[1], command.get_name());
                Arguments::try_parse_from(words).unwrap();
            }
        }
    }
}
