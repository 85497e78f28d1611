//! A temporary folder in which projects are built and played.

use std::path::Path;
use std::sync::Mutex;

use cna_audio::{AudioDevice, Banks, Cue, OfflineMixer};
use cna_formats::WaveFormat;
use cna_formats::xact::Bank;
use cna_pipeline::*;
use cna_testkit::signal::{RATE, sine};
use cna_writers::export::wav_file;

/// Frames in a millisecond.
pub const MS: usize = RATE as usize / 1000;

pub struct Studio(tempfile::TempDir);

#[derive(Debug, Default)]
pub struct Outcome {
    pub built: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Studio {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn copy_of(folder: &Path) -> Self {
        let studio = Self::new();
        cna_testkit::copy_folder(folder, studio.0.path());
        studio
    }

    pub fn path(&self, name: &str) -> Utf8PathBuf {
        self.0.path().join(name).try_into().unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        cna_testkit::write_file(self.path(name), contents);
        self
    }

    pub fn wave(&self, name: &str, samples: &[i16], looped: Option<(u32, u32)>) -> &Self {
        self.write(
            name,
            wav_file(&WaveFormat::pcm(1, RATE, 16), bytemuck::cast_slice(samples), None, looped),
        )
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn bank(&self, name: &str) -> Bank {
        Bank::read(&self.read(name)).unwrap().unwrap()
    }

    /// The names of the files below a folder, without the build's own.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let names = cna_testkit::files_below(self.path(folder).as_std_path()).into_iter();
        let names = names.map(|path| {
            path.strip_prefix(self.path(folder)).unwrap().to_str().unwrap().replace('\\', "/")
        });
        names.filter(|name| !name.starts_with('.')).collect()
    }

    /// Builds the folder into `bin`. Waves that are not part of a project are copied.
    pub fn build(&self) -> Outcome {
        let compiler = cna_xact::kinds().into_iter().fold(Compiler::new("test"), Compiler::kind);
        let compiler = compiler.copied(&["wav", "xgs", "xsb", "xwb"]);
        let outcome = Mutex::new(Outcome::default());
        let report = |event: Event<'_>| {
            let mut outcome = outcome.lock().unwrap();
            outcome.diagnostics.extend_from_slice(event.diagnostics());
            if let Event::Built { output, .. } = event {
                outcome.built.push(output.into());
            }
        };
        let project = Project::folder(&self.path("."));
        Session::new(&compiler, project, Options::default()).unwrap().build(&report).unwrap();
        outcome.into_inner().unwrap()
    }

    pub fn build_cleanly(&self) -> &Self {
        let diagnostics = self.build().diagnostics;
        assert!(diagnostics.is_empty(), "{diagnostics:#?}");
        self
    }

    /// Unpacks the banks of `folder` into a new studio.
    pub fn unpack(&self, folder: &str) -> (Self, cna_xact::Unpacked) {
        let is_bank = |name: &String| {
            Bank::EXTENSIONS.iter().any(|it| name.ends_with(it)) && !name.contains('/')
        };
        let files: Vec<_> = self.list(folder).into_iter().filter(is_bank).map(Into::into).collect();
        let sources = Self::new();
        let outcome = cna_xact::unpack(&self.path(folder), &files, &sources.path("."));
        (sources, outcome)
    }
}

/// A project that has been built and opened on an offline device.
pub struct Stage {
    pub studio: Studio,
    pub device: AudioDevice,
    pub mixer: OfflineMixer,
    pub banks: Banks,
}

impl Stage {
    /// `settings` stands at the top of the project, and `bank` in its sound bank. The waves are
    /// `level`, two seconds at 0.5; `a`, `b` and `c`, 10 ms at 1, 2 and 3 eighths; `tone`, two
    /// seconds at 1 kHz; and `count`, which counts to 3000 in 32,768ths and loops its middle third.
    pub fn new(settings: &str, bank: &str) -> Self {
        Self::with_waves("", settings, bank)
    }

    /// The same, with further keys for the wave bank.
    pub fn with_waves(keys: &str, settings: &str, bank: &str) -> Self {
        let studio = Studio::new();
        for (name, level, milliseconds) in
            [("level", 16384, 2000), ("a", 4096, 10), ("b", 8192, 10), ("c", 12288, 10)]
        {
            studio.wave(&format!("{name}.wav"), &vec![level; milliseconds * MS], None);
        }
        studio.wave("tone.wav", &sine(1000.0, RATE, 2000 * MS), None);
        studio.wave("count.wav", &(1..=3000).collect::<Vec<_>>(), Some((1000, 1000)));
        let waves = r#"waves = ["level.wav", "a.wav", "b.wav", "c.wav", "tone.wav", "count.wav"]"#;
        let text = format!(
            "{settings}\n[[wave-bank]]\nname = 'Waves'\n{keys}\n{waves}\n[[sound-bank]]\nname = 'Sounds'\n{bank}"
        );
        studio.write("Game.xact", text).build_cleanly();

        // Every project of every test is also a test of unpacking.
        let (sources, _) = studio.unpack("bin");
        sources.build_cleanly();
        for name in ["bin/Game.xgs", "bin/Sounds.xsb", "bin/Waves.xwb"] {
            assert!(sources.read(name) == studio.read(name), "{name}");
        }
        let (device, mixer) = AudioDevice::offline(RATE);
        let banks = Banks::open(&device, studio.path("bin/Game.xgs")).unwrap();
        banks.engine().set_seed(1);
        Self { studio, device, mixer, banks }
    }

    pub fn play(&self, name: &str) -> Cue {
        let cue = self.banks.cue(name).unwrap();
        cue.play().unwrap();
        cue
    }

    pub fn set(&self, variable: &str, value: f32) {
        self.banks.engine().set_global_variable(variable, value).unwrap();
    }

    /// The next frames, which are also a test that the callback neither allocates nor frees.
    pub fn frames(&mut self, frames: usize) -> Vec<[f32; 2]> {
        let mut output = vec![[0.0; 2]; frames];
        for block in output.chunks_mut(512) {
            self.device.do_chores();
            let counted = allocation_counter::measure(|| self.mixer.callback(block));
            assert_eq!((counted.count_total, counted.count_current), (0, 0));
        }
        output
    }

    pub fn hear(&mut self, milliseconds: usize) -> Vec<[f32; 2]> {
        self.frames(milliseconds * MS)
    }

    /// The left sample after a change has had time to settle.
    pub fn level(&mut self) -> f32 {
        self.hear(20)[20 * MS - 1][0]
    }
}

/// Each stretch of one level on the left: the level in eighths, and its frames.
pub fn runs(frames: &[[f32; 2]]) -> Vec<(i32, usize)> {
    let eighths = |frame: &[f32; 2]| (frame[0] * 8.0).round() as i32;
    frames
        .chunk_by(|a, b| eighths(a) == eighths(b))
        .map(|run| (eighths(&run[0]), run.len()))
        .collect()
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}
