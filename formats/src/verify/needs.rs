//! Works out where a runtime will look for the files that an asset names.

use serde::Serialize;

use super::{Checker, Finding};
use crate::{Reference, ReferenceKind, Target};

/// A file that must lie beside the asset.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Need {
    /// What kind of file it is. An [`Asset`](ReferenceKind::Asset) should be verified in turn.
    pub kind: ReferenceKind,
    /// The paths that the runtime tries, in order; one must exist. They are relative to the
    /// asset's folder, use `/`, and may begin with `..`.
    pub candidates: Vec<String>,
}

impl Need {
    /// The finding for when no candidate exists.
    pub fn missing(&self) -> Finding {
        let message =
            format!("the asset needs `{}`, which is missing", self.candidates.join("` or `"));
        let remedy = match self.kind {
            ReferenceKind::Asset => "ship that asset with this one",
            _ => "ship that file beside the asset, converting it if it is in another format",
        };
        Finding::error("missing-reference", message, remedy)
    }

    /// The finding for when `candidate` exists only as `found`, in another letter case.
    pub fn wrong_case(&self, candidate: &str, found: &str) -> Finding {
        let message = format!(
            "the asset needs `{candidate}`, but the file is `{found}`, so it will not load on Linux"
        );
        Finding::error("reference-case", message, "rename the file, or build both again")
    }

    /// The finding for when `candidate` is the asset itself, or leads back to it.
    pub fn circular(&self, candidate: &str) -> Finding {
        let message = format!("the asset needs `{candidate}`, which leads back to itself");
        Finding::error(
            "circular-reference",
            message,
            "remove the reference; the runtimes overflow their stacks on it",
        )
    }
}

impl Checker {
    pub(super) fn reference(&mut self, reference: &Reference) {
        let (kind, path) = (reference.kind, reference.path.replace('\\', "/"));
        if path.starts_with('/') || path.contains([':', '\0']) {
            let message = format!(
                "`{}` is not a path within the content folder",
                reference.path.escape_debug()
            );
            return self.add(Finding::error(
                "absolute-reference",
                message,
                "build the asset again with a relative path",
            ));
        }
        let extensions: &[&str] = match (kind, self.target) {
            (ReferenceKind::Asset, _) => {
                return self
                    .report
                    .needs
                    .push(Need { kind, candidates: vec![format!("{path}.xnb")] });
            }
            (ReferenceKind::Song, Target::Fna) => &["ogg", "oga", "qoa"],
            (ReferenceKind::Song, Target::MonoGame) => &["ogg"],
            (ReferenceKind::Song, Target::Xna) => &["wma", "mp3"],
            (ReferenceKind::Video, Target::Fna) => &["ogv", "ogg"],
            (ReferenceKind::Video, Target::Xna) => &["wmv"],
            (ReferenceKind::Video, Target::MonoGame) => {
                let message = "MonoGame's DesktopGL platform does not play videos";
                return self.add(Finding::error(
                    "unsupported-codec",
                    message,
                    "leave the video out for this target",
                ));
            }
        };
        let candidates = if self.target == Target::Fna {
            // FNA takes the last four characters to be XNA's extension, and tries its own.
            let stem = path.char_indices().nth_back(3).map_or("", |(end, _)| &path[..end]);
            extensions.iter().map(|extension| format!("{stem}.{extension}")).collect()
        } else {
            let extension = path.rsplit('.').next().unwrap_or_default();
            if !extensions.iter().any(|it| it.eq_ignore_ascii_case(extension)) {
                self.refuse(
                    "unsupported-codec",
                    format_args!("`{path}`: it plays only .{}", extensions.join(" and .")),
                );
            }
            vec![path]
        };
        self.report.needs.push(Need { kind, candidates });
    }
}
