//! Turns a project's sources, rules and settings into a plan.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::compiler::Handling;
use crate::kind::Route;
use crate::output::OutputFolder;
use crate::plan::{Job, Plan};
use crate::query::{self, World};
use crate::recipe::{self, Recipe, Table};
use crate::record::Request;
use crate::rules::{self, PatternId, RuleSet};
use crate::scan::{self, Scan, Tree};
use crate::{Compiler, Diagnostic, Item, Kind, Project, Result, Setting, Sources, paths};

/// A project whose rules and settings have been checked against a compiler.
pub(crate) struct Planner<'c> {
    pub compiler: &'c Compiler,
    pub project: Project,
    rules: RuleSet,
}

impl<'c> Planner<'c> {
    pub fn new(compiler: &'c Compiler, project: Project) -> Result<Self> {
        let in_rules = project.rules.iter().flat_map(|rule| &rule.settings);
        let mut checked = HashSet::default();
        for setting in project.settings.iter().chain(in_rules).chain(&project.overrides) {
            if checked.insert((&setting.key, &setting.value)) {
                recipe::check_setting(compiler, setting)?;
            }
        }
        for (name, span) in project.rules.iter().filter_map(|rule| rule.kind.as_ref()) {
            compiler.named_handling(name, "").map_err(|error| error.maybe_at(span.as_ref()))?;
        }
        Ok(Self { compiler, rules: RuleSet::new(&project.rules)?, project })
    }

    /// Lists the sources of a project that does not list them itself.
    pub fn scan(&self, output: &OutputFolder) -> Scan {
        match self.project.sources {
            Sources::Folder => scan::scan(Tree::of(&self.project, output), ""),
            Sources::Listed(_) => Scan::default(),
        }
    }

    pub fn plan(&self, scan: &Scan, world: &World, output: &OutputFolder) -> Plan {
        let mut draft = Draft::new(self);
        let mut plan = draft.project(&scan.files, world);
        let sources = match self.project.sources {
            Sources::Folder => vec![""],
            Sources::Listed(_) => draft.listed.iter().map(String::as_str).collect(),
        };
        let in_output = sources.into_iter().filter_map(|source| output.locate(source));
        plan.sources_in_output = in_output.map(|path| paths::fold(&path)).collect();
        let unused = draft.unused_rules(scan.files.iter().chain(&draft.listed).map(String::as_str));
        plan.diagnostics = [&self.project.diagnostics[..], &scan.errors, &unused].concat();
        plan
    }

    /// The project's jobs, if its folder holds `files`.
    pub fn jobs(&self, files: &[String], world: &World) -> Vec<Job> {
        Draft::new(self).project(files, world).jobs
    }

    /// Brings the plan of a folder up to date with the file `source`, if that takes no more than
    /// adding its job. Gives whether it did.
    pub fn amend(&self, plan: &mut Plan, source: &String, is_new: bool) -> bool {
        if plan.has_bundles || self.bundle_kind(source).is_some() {
            return false;
        }
        let job = Draft::new(self).folder(std::slice::from_ref(source)).jobs.pop();
        let Some(job) = job else { return is_new };
        match plan.claimant(&job.output) {
            Some(holder) => holder.is_same_as(&job),
            None if is_new => {
                plan.add(job, None, |_, _| false);
                true
            }
            None => false,
        }
    }

    /// The job for an asset that the one built from `asker` asks for.
    pub fn requested_job(&self, request: &Request, asker: &str) -> Job {
        let extension = paths::extension(&request.source);
        let handling = self.compiler.named_handling(&request.kind, &extension).map(|it| it.0);
        let own: Table = serde_json::from_str(&request.settings).unwrap_or_default();
        let own: Vec<_> = own.into_iter().map(|(key, value)| Setting::new(key, value)).collect();
        let settings = self.project.settings.iter().chain(&self.project.overrides).chain(&own);
        let name = paths::join("", &request.name);
        Job {
            source: request.source.clone(),
            output: match handling {
                Ok(Handling::Compile { kind, .. }) => self.with_output_extension(&name, kind),
                _ => name,
            },
            recipe: handling.and_then(|handling| Recipe::new(self.compiler, handling, settings)),
            requested_by: Some(asker.to_owned()),
        }
    }

    fn with_output_extension(&self, stem: &str, kind: usize) -> String {
        [stem, ".", self.compiler.kinds[kind].output_extension].concat()
    }

    /// Whether `job`'s source is there to be read by `other`'s, as a model's image is.
    fn is_companion(&self, job: &Job, other: &Job) -> bool {
        let kinds = self.kind_of(job).zip(self.kind_of(other));
        kinds.is_some_and(|(kind, other)| other.companions.contains(&kind.name))
    }

    /// Whether `job`'s source might be there only to be included.
    pub fn may_be_include(&self, job: &Job) -> bool {
        let is_found =
            matches!(self.project.sources, Sources::Folder) && job.requested_by.is_none();
        is_found && self.kind_of(job).is_some_and(|kind| kind.includable)
    }

    /// The kind of `source`, if it is built as a [bundle](crate::KindBuilder::bundle).
    pub fn bundle_kind(&self, source: &str) -> Option<&Kind> {
        let kinds = &self.compiler.kinds;
        let (_, extension) = source.rsplit_once('.')?;
        let imports =
            |route: &Route| route.extensions.iter().any(|it| it.eq_ignore_ascii_case(extension));
        kinds.iter().find(|kind| kind.members.is_some() && kind.routes.iter().any(imports))?;
        let extension = paths::extension(source);
        let ruled = self.ruled_handling(&self.rules.matches(source), &extension);
        match ruled
            .or_else(|| self.compiler.default_handling(&self.project.root, source, &extension))?
        {
            Handling::Compile { kind, .. } => {
                Some(&kinds[kind]).filter(|kind| kind.members.is_some())
            }
            Handling::Copy | Handling::Ignore => None,
        }
    }

    /// The files that belong to the bundles among `files`.
    pub fn members(&self, files: &[String]) -> HashSet<String> {
        let list = |source: &String| {
            Some((self.bundle_kind(source)?.members?)(&self.project.root, source.as_str().into()))
        };
        let members = files.iter().filter_map(list).flatten().map(String::from);
        members.filter(|member| self.bundle_kind(member).is_none()).collect()
    }

    /// What happens to a file of a folder that no rule gives a kind. `None`: it is not shipped.
    pub fn unruled_handling(
        &self,
        source: &str,
        extension: &str,
        members: &HashSet<String>,
    ) -> Option<Handling> {
        match members.contains(source) {
            true => Some(Handling::Ignore),
            false => self.compiler.default_handling(&self.project.root, source, extension),
        }
    }

    fn kind_of(&self, job: &Job) -> Option<&Kind> {
        let name = &job.recipe.as_ref().ok()?.description.kind;
        self.compiler.kinds.iter().find(|kind| kind.name == name)
    }

    /// The kind that the last fitting rule names. A rule passes over the files that its kind does
    /// not import, such as notes among sounds, unless its pattern spells out their extension.
    fn ruled_handling(&self, matches: &[PatternId], extension: &str) -> Option<Handling> {
        matches.iter().rev().find_map(|&(rule, pattern)| {
            let rule = &self.project.rules[rule];
            let (name, _) = rule.kind.as_ref()?;
            let (handling, expected) = self.compiler.named_handling(name, extension).ok()?;
            let pattern = &rule.patterns[pattern].0;
            let spelt_out = paths::extension(pattern) == extension && !pattern.ends_with('*');
            (expected || spelt_out).then_some(handling)
        })
    }
}

/// What makes two assets share a recipe: handling, rules, and an item's own settings.
type RecipeKey = (Handling, Vec<usize>, Vec<(String, serde_json::Value)>);

/// The working state of making one plan.
struct Draft<'a> {
    planner: &'a Planner<'a>,
    used: HashSet<PatternId>,
    /// The sources of a project that lists them, even of items whose names clash.
    listed: Vec<String>,
    recipes: HashMap<RecipeKey, Result<Arc<Recipe>>>,
}

impl<'a> Draft<'a> {
    fn new(planner: &'a Planner<'a>) -> Self {
        Self { planner, used: HashSet::default(), listed: Vec::new(), recipes: HashMap::default() }
    }

    fn project(&mut self, files: &[String], world: &World) -> Plan {
        match &self.planner.project.sources {
            Sources::Folder => self.folder(files),
            Sources::Listed(items) => self.listed(items, world),
        }
    }

    fn folder(&mut self, files: &[String]) -> Plan {
        let planner = self.planner;
        let mut plan = Plan::with_capacity(files.len());
        let (unlisted, members) = (Item::default(), planner.members(files));
        for source in files {
            if planner.project.files.iter().any(|file| file == source) {
                continue;
            }
            let extension = paths::extension(source);
            let matches = self.matches(source);
            let handling = planner
                .ruled_handling(&matches, &extension)
                .or_else(|| planner.unruled_handling(source, &extension, &members));
            match handling {
                None => *plan.not_shipped.entry(extension).or_default() += 1,
                Some(Handling::Ignore) => {}
                Some(handling) => {
                    let job = self.job(source, source, handling, &matches, &unlisted);
                    plan.add(job, None, |job, other| planner.is_companion(job, other));
                }
            }
        }
        plan.has_bundles = files.iter().any(|source| planner.bundle_kind(source).is_some());
        plan
    }

    fn listed(&mut self, items: &[Item], world: &World) -> Plan {
        let mut plan = Plan::with_capacity(items.len());
        for item in items {
            if let Some(job) = self.listed_job(item, world) {
                self.listed.push(job.source.clone());
                plan.add(job, item.span.as_ref(), Job::is_same_as);
            }
        }
        plan
    }

    fn listed_job(&mut self, item: &Item, world: &World) -> Option<Job> {
        let Planner { compiler, project, .. } = self.planner;
        let written = paths::join("", &item.source);
        let destination =
            item.destination.as_ref().map_or(written.clone(), |it| paths::join("", it));
        let found = query::only(&item.source, &world.spellings(&written, false));
        let source = found.clone().ok().flatten().unwrap_or(written);
        let extension = paths::extension(&source);
        let matches = self.matches(&source);
        let handling = match (self.planner.ruled_handling(&matches, &extension), &item.kind) {
            (Some(handling), _) => Ok(handling),
            (None, Some(name)) => compiler.named_handling(name, &extension).map(|it| it.0),
            (None, None) => {
                let handling = compiler.default_handling(&project.root, &source, &extension);
                handling.filter(|it| *it != Handling::Ignore).ok_or_else(|| {
                    Diagnostic::error("no-importer", format!("nothing builds `.{extension}` files"))
                        .with_help("save it in a format that is built, or copy it as it is")
                })
            }
        };
        let usable = handling.clone().unwrap_or(Handling::Copy);
        if usable == Handling::Ignore {
            return None;
        }
        let mut job = self.job(&source, &destination, usable, &matches, item);
        let missing = || Diagnostic::error("source-missing", format!("there is no file {source}"));
        let obstacle = item.refusal.clone().map_or(Ok(()), Err).and_then(|()| {
            let checked = found.and_then(|found| found.ok_or_else(missing)).and(handling);
            checked
                .and(paths::check_output(&job.output))
                .map_err(|it| it.maybe_at(item.span.as_ref()))
        });
        if let Err(error) = obstacle {
            job.recipe = Err(error.or_in_file(&source));
        }
        Some(job)
    }

    fn matches(&mut self, source: &str) -> Vec<PatternId> {
        let matches = self.planner.rules.matches(source);
        self.used.extend(&matches);
        matches
    }

    fn job(
        &mut self,
        source: &str,
        destination: &str,
        handling: Handling,
        matches: &[PatternId],
        item: &Item,
    ) -> Job {
        let Planner { compiler, project, .. } = self.planner;
        let own = item.settings.iter().map(|it| (it.key.clone(), it.value.clone())).collect();
        let key = (handling, matches.iter().map(|&(rule, _)| rule).collect(), own);
        let recipe = self.recipes.entry(key).or_insert_with(|| {
            let ruled = matches.iter().flat_map(|&(rule, _)| &project.rules[rule].settings);
            let settings = project.settings.iter().chain(&item.settings).chain(ruled);
            Recipe::new(compiler, handling, settings.chain(&project.overrides))
        });
        let renamed = |&(rule, _): &PatternId| project.rules[rule].output_name.as_deref();
        let destination = matches.iter().rev().find_map(renamed).unwrap_or(destination);
        let output = match handling {
            Handling::Compile { kind, .. } => {
                self.planner.with_output_extension(paths::split_extension(destination).0, kind)
            }
            Handling::Copy | Handling::Ignore => destination.to_owned(),
        };
        Job { source: source.to_owned(), output, recipe: recipe.clone(), requested_by: None }
    }

    /// Warnings for patterns that match nothing, and for settings that nothing matched reads.
    fn unused_rules<'s>(&self, sources: impl Iterator<Item = &'s str> + Clone) -> Vec<Diagnostic> {
        /// Each hint searches every source, so only the first few patterns get one.
        const MAX_HINTS: usize = 20;
        let mut recipes_by_rule: HashMap<usize, Vec<_>> = HashMap::default();
        for ((_, rules, _), recipe) in &self.recipes {
            rules.iter().for_each(|&rule| recipes_by_rule.entry(rule).or_default().push(recipe));
        }
        let mut warnings = Vec::new();
        for (index, rule) in self.planner.project.rules.iter().enumerate() {
            let mut matched = false;
            for (position, (pattern, span)) in rule.patterns.iter().enumerate() {
                if self.used.contains(&(index, position)) {
                    matched = true;
                } else {
                    let hint = || rules::similar(pattern, sources.clone());
                    let warning = rules::unmatched(
                        pattern,
                        (warnings.len() < MAX_HINTS).then(hint).flatten(),
                    );
                    warnings.push(warning.maybe_at(span.as_ref()));
                }
            }
            let recipes = recipes_by_rule.get(&index).map_or(&[][..], Vec::as_slice);
            for setting in rule.settings.iter().filter(|_| matched) {
                if recipes.iter().all(|it| it.as_ref().is_ok_and(|it| !it.reads(&setting.key))) {
                    let message = format!("no asset that this rule matches has `{}`", setting.key);
                    let warning = Diagnostic::warning("unused-setting", message);
                    warnings.push(warning.maybe_at(setting.span.as_ref()));
                }
            }
        }
        warnings
    }
}
