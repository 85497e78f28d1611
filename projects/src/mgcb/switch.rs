//! The spellings of MGCB's switches.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Switch {
    Include,
    Define,
    WorkingDir,
    OutputDir,
    IntermediateDir,
    Platform,
    Profile,
    Config,
    Reference,
    Importer,
    Processor,
    ProcessorParam,
    Build,
    Copy,
    Compress,
    Rebuild,
    Clean,
    Incremental,
    Quiet,
    Help,
    Debugger,
    /// Ours, like the next: MGCB has neither.
    Set,
    Mgcb,
}

/// Long names ignore letter case; the short ones do not.
const SPELLINGS: [(&str, Option<char>, Switch); 24] = [
    ("@", None, Switch::Include),
    ("define", None, Switch::Define),
    ("workingDir", Some('w'), Switch::WorkingDir),
    ("outputDir", Some('o'), Switch::OutputDir),
    ("intermediateDir", Some('n'), Switch::IntermediateDir),
    ("platform", Some('t'), Switch::Platform),
    ("profile", Some('g'), Switch::Profile),
    ("config", None, Switch::Config),
    ("reference", Some('f'), Switch::Reference),
    ("importer", Some('i'), Switch::Importer),
    ("processor", Some('p'), Switch::Processor),
    ("processorParam", Some('P'), Switch::ProcessorParam),
    ("build", Some('b'), Switch::Build),
    ("copy", None, Switch::Copy),
    ("compress", None, Switch::Compress),
    ("rebuild", Some('r'), Switch::Rebuild),
    ("clean", Some('c'), Switch::Clean),
    ("incremental", Some('I'), Switch::Incremental),
    ("quiet", Some('q'), Switch::Quiet),
    ("help", Some('h'), Switch::Help),
    ("launchdebugger", Some('d'), Switch::Debugger),
    ("waitfordebugger", Some('a'), Switch::Debugger),
    ("set", None, Switch::Set),
    ("mgcb", None, Switch::Mgcb),
];

impl Switch {
    /// Whether it means something with no value after it.
    pub fn is_flag(self) -> bool {
        use Switch::*;
        matches!(self, Compress | Rebuild | Clean | Incremental | Quiet | Help | Debugger)
    }

    fn long(name: &str) -> Option<Self> {
        let found = SPELLINGS.iter().find(|it| it.0.eq_ignore_ascii_case(name));
        found.map(|it| it.2)
    }

    fn short(letter: char) -> Option<Self> {
        let found = SPELLINGS.iter().find(|it| it.1 == Some(letter));
        found.map(|it| it.2)
    }
}

/// Splits `/name:value`, `--name=value`, `-n:value` or a run of flags such as `-rq` into its
/// switches and its value. `None` for anything else, such as an absolute path.
pub(super) fn parse(argument: &str) -> Option<(Vec<Switch>, Option<&str>)> {
    let mut prefixes = ["--", "-", "/"].into_iter();
    let rest = prefixes.find_map(|prefix| argument.strip_prefix(prefix))?;
    let (name, value) = match rest.split_once([':', '=']) {
        Some((name, value)) => (name, Some(value)),
        None => (rest, None),
    };
    if let Some(switch) = Switch::long(name) {
        return Some((vec![switch], value));
    }
    let switches: Vec<_> = name.chars().map(Switch::short).collect::<Option<_>>()?;
    let is_run = value.is_none() && switches.iter().all(|switch| switch.is_flag());
    let fits = switches.len() == 1 || (is_run && !switches.is_empty());
    (fits && !argument.starts_with("--")).then_some((switches, value))
}
