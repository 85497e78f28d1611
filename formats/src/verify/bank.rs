//! Whether XACT's files would load, alone and together.

use super::{Checker, Finding};
use crate::Target;
use crate::samples::Adpcm;
use crate::xact::{Bank, BankError, ByteOrder, Codec, SoundBank, layout};

impl From<&BankError> for Finding {
    fn from(error: &BankError) -> Self {
        Self::error(
            "damaged-file",
            error.to_string(),
            "copy it afresh, or build it again from its source",
        )
    }
}

const REBUILD: &str = "unpack it and build it again";

impl Checker {
    pub(super) fn bank(&mut self, bank: &Bank, file: &[u8]) {
        let (header, title) = (bank.header(), self.target.title());
        if header.byte_order == ByteOrder::Big {
            let message = "the bank has the Xbox 360's byte order";
            let remedy = "unpack it, and build it without `big-endian`";
            self.add(match self.target {
                Target::Fna => Finding::warning(
                    "bank-version",
                    format!("{message}, in which FNA misreads curves and variables"),
                    remedy,
                ),
                _ => Finding::error(
                    "bank-version",
                    format!("{message}, which {title} cannot load"),
                    remedy,
                ),
            });
        }
        if header.content_version != 46 && self.target == Target::Xna {
            self.add(Finding::error(
                "bank-version",
                "the bank is for an XNA before 4.0",
                "unpack it, and build it without `content-version`",
            ));
        }
        let Bank::Waves(waves) = bank else {
            let mut stated = [file[8], file[9]];
            if header.byte_order == ByteOrder::Big {
                stated.reverse();
            }
            if u16::from_le_bytes(stated) != layout::checksum(&file[layout::CHECKED_FROM..]) {
                let finding =
                    if self.target == Target::Xna { Finding::error } else { Finding::warning };
                self.add(finding(
                    "bank-checksum",
                    "the checksum is wrong, so the bank is damaged or was patched",
                    REBUILD,
                ));
            }
            return;
        };
        for (index, wave) in waves.waves.iter().enumerate() {
            let format = wave.format.unpack();
            let data = &file[wave.data.start as usize..wave.data.end as usize];
            if let Some(offset) = Adpcm::of(&format).and_then(|adpcm| adpcm.first_bad_block(data)) {
                let (offset, part) = (wave.data.start + offset as u64, format!("wave {index}"));
                self.add(
                    (&BankError {
                        offset,
                        part,
                        problem: "an ADPCM block has a bad header".into(),
                    })
                        .into(),
                );
            }
            let (codec, name) = (wave.format.codec(), format.codec_name());
            if codec == Codec::Xma || (codec == Codec::Xwma && self.target != Target::Xna) {
                let message =
                    format!("the bank has {name} waves, which {title} cannot play on every system");
                self.add(Finding::warning(
                    "bank-codec",
                    message,
                    format!("{REBUILD}, with FFmpeg on PATH"),
                ));
            }
        }
    }
}

/// What a sound bank needs and the other banks of its folder do not have.
pub fn verify_together(sounds: &SoundBank, beside: &[Bank]) -> Vec<Finding> {
    let missing = |message| {
        Finding::warning(
            "bank-missing",
            message,
            "ship it, if the game does not load it from another folder",
        )
    };
    let mismatch =
        |message| Finding::error("bank-mismatch", message, "use settings and banks from one build");
    let mut findings = Vec::new();
    let settings = beside
        .iter()
        .filter_map(|bank| if let Bank::Settings(it) = bank { Some(it) } else { None });
    match settings.map(|settings| sounds.mismatch(settings)).min() {
        None => findings.push(missing("there is no .xgs file beside the bank".into())),
        Some(problem) => findings.extend(problem.map(mismatch)),
    }
    for (index, name) in (0..=u8::MAX).zip(&sounds.wave_banks) {
        let waves = beside
            .iter()
            .filter_map(|bank| if let Bank::Waves(it) = bank { Some(it) } else { None });
        let count = waves.filter(|bank| bank.name == *name).map(|bank| bank.waves.len()).max();
        let used =
            sounds.sounds.iter().flat_map(|sound| sound.plays()).flat_map(|play| &play.waves);
        let last = used
            .filter(|wave| wave.item.bank == index)
            .map(|wave| usize::from(wave.item.wave))
            .max();
        match (count, last) {
            (None, _) => findings.push(missing(format!(
                "the wave bank `{}` is not beside the bank",
                name.escape_debug()
            ))),
            (Some(count), Some(last)) if last >= count => {
                findings.push(mismatch(format!(
                    "the wave bank `{}` has no wave {last}",
                    name.escape_debug()
                )));
            }
            _ => {}
        }
    }
    findings
}
