//! What a build could not carry over, counted by kind.

use std::collections::BTreeMap;

use cna_pipeline::{Diagnostic, Severity};

use crate::tags::Finding;

macro_rules! losses {
    ($($name:ident $severity:ident $code:literal $message:literal $help:literal;)*) => {
        /// A kind of loss.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Loss {
            $(#[doc = $message] $name,)*
        }

        impl Loss {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            fn details(self) -> (Severity, &'static str, &'static str, &'static str) {
                match self {
                    $(Self::$name => (Severity::$severity, $code, $message, $help),)*
                }
            }
        }
    };
}

losses! {
    JointWeights Warning "model-joint-weights"
        "a vertex keeps only its four strongest joints" "limit the weights to four when exporting";
    ExtraLights Note "model-extra-lights"
        "a light past the third is in the Tag, but the stock effects have three" "";
    Extension Warning "model-extension-ignored" "an extension is ignored" "";
    Transmission Warning "model-transmission" "transmission is approximated by alpha blending" "";
    OtherScenes Note "model-other-scenes" "a mesh outside the default scene is left out" "";
    Attribute Note "model-attribute-ignored" "a vertex attribute is left out" "";
    Ignored Warning "model-feature-ignored" "something that a Model cannot hold is left out" "";
    Approximated Warning "model-feature-approximated" "something is only approximated" "";
    Incomplete Warning "model-incomplete-primitive"
        "indices that make no whole triangle or line are left out" "";
    MissingFile Warning "model-file-missing" "the model is built without a file that it names"
        "put the file beside the model; absolute paths are not followed";
    MissingUvs Warning "model-uvs-missing"
        "a textured part lacks its texture coordinates, so it shows one texel" "unwrap the mesh";
    Empty Warning "model-empty" "the model has no meshes and no clips"
        "check what was selected or visible when it was exported";
    NotTriangles Note "model-not-triangles"
        "a part of lines or points is in the model, but `Model.Draw` skips it" "";
    StockEffect Note "model-stock-effect" "a part's stock effect cannot show a feature" "";
    DoubleSided Note "model-double-sided"
        "a double-sided part shows one side unless the game turns culling off"
        "draw it with `RasterizerState.CullNone`, or set `back-faces = true`";
    TagsOff Note "model-tags-off" "`tags = false` leaves something out" "";
}

impl Loss {
    /// The stable code that it is reported under.
    pub fn code(self) -> &'static str {
        self.details().1
    }
}

/// How often each loss happened.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Losses(BTreeMap<(Loss, String), usize>);

impl Losses {
    /// Counts one loss. `subject` says what was lost, where the kind alone does not.
    pub fn add(&mut self, loss: Loss, subject: &str) {
        self.count(loss, subject, 1);
    }

    /// Counts any number of losses, zero included.
    pub fn count(&mut self, loss: Loss, subject: &str, count: usize) {
        if count > 0 {
            *self.0.entry((loss, subject.into())).or_default() += count;
        }
    }

    /// The losses as the build reports them.
    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        self.0.iter().map(|((loss, subject), &count)| {
            let (severity, code, message, help) = loss.details();
            let colon = if subject.is_empty() { "" } else { ": " };
            let times = if count > 1 { format!(" ({count} times)") } else { String::new() };
            let found =
                Diagnostic::new(severity, code, format!("{message}{colon}{subject}{times}"));
            if help.is_empty() { found } else { found.with_help(help) }
        })
    }

    /// The losses as the model records them.
    pub fn findings(&self) -> Vec<Finding> {
        let finding = |((loss, subject), &count): (&(Loss, String), &usize)| Finding {
            code: loss.code().into(),
            subject: subject.clone(),
            count,
        };
        self.0.iter().map(finding).collect()
    }
}
