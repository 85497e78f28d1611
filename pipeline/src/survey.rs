//! Says what a project would build, without building it or writing anything.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::compiler::Handling;
use crate::plan::Job;
use crate::planner::Planner;
use crate::query::World;
use crate::scan::{self, Tree};
use crate::{Compiler, Diagnostic, Project, Result, paths};

/// What a project would build. Assets that others ask for, such as a model's textures, follow from
/// these.
#[derive(Debug)]
pub struct Survey {
    /// The assets that can be built.
    pub assets: Vec<Asset>,
    /// The source of each one that cannot, and why.
    pub refused: Vec<(String, Diagnostic)>,
    /// Every file that a build of the whole folder would see, with the kind that it has if no rule
    /// gives it one. A file of no kind is not shipped.
    pub files: BTreeMap<String, Option<String>>,
    /// The output folder's project path.
    pub output: String,
}

/// One asset of a [`Survey`]. Equal ones build to equal files.
#[derive(Debug, Clone, PartialEq)]
pub struct Asset {
    /// Its source's project path.
    pub source: String,
    /// Its main output's path in the output folder.
    pub output: String,
    /// The name of its kind.
    pub kind: String,
    /// The settings that it reads and that are not their defaults.
    pub settings: BTreeMap<String, Value>,
}

impl Compiler {
    /// Looks `project` over.
    pub fn survey(&self, project: Project) -> Result<Survey> {
        let planner = Planner::new(self, project)?;
        let project = &planner.project;
        let output =
            paths::relative(&paths::absolute(&project.output)?, &paths::absolute(&project.root)?);
        let tree = Tree { root: &project.root, output: &output, ignored: &project.ignored_folders };
        let scan = scan::scan(tree, "");
        if let Some(error) = scan.errors.first() {
            return Err(error.clone());
        }
        let members = planner.members(&scan.files);
        let kind_of = |source: &String| {
            let name =
                match planner.unruled_handling(source, &paths::extension(source), &members)? {
                    Handling::Compile { kind, .. } => self.kinds[kind].name,
                    Handling::Copy => "copy",
                    Handling::Ignore => "ignore",
                };
            Some(name.to_owned())
        };
        let files = scan.files.iter().map(|file| (file.clone(), kind_of(file))).collect();
        let (mut assets, mut refused) = (Vec::new(), Vec::new());
        for job in planner.jobs(&scan.files, &World::new(tree)) {
            match self.describe(&job) {
                Ok(asset) => assets.push(asset),
                Err(error) => refused.push((job.source, error)),
            }
        }
        Ok(Survey { assets, refused, files, output })
    }

    fn describe(&self, job: &Job) -> Result<Asset> {
        let description = &job.recipe.as_ref().map_err(Clone::clone)?.description;
        let mut settings = BTreeMap::new();
        let (handling, _) =
            self.named_handling(&description.kind, &paths::extension(&job.source))?;
        if let Handling::Compile { kind, route } = handling {
            for (key, json) in &description.settings {
                let value = serde_json::from_str(json).expect("a recipe holds JSON");
                if !self.kinds[kind].routes[route].is_default(key, &value) {
                    settings.insert(key.clone(), value);
                }
            }
        }
        let (source, output) = (job.source.clone(), job.output.clone());
        Ok(Asset { source, output, kind: description.kind.clone(), settings })
    }
}
