//! The flags that shape a job.

use super::{Config, Result, Workspace};
use crate::api;
use crate::job::Feature;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Time for each job [default: the service's]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<f64>,
    /// Work for each job, where 1 is about a second; the answers are then the same on any machine
    #[arg(long, value_name = "N", value_parser = effort)]
    effort: Option<f64>,
    /// Memory for each job, such as 512M or 4G [default: the service's]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    memory: Option<u64>,
    /// Switch off a mechanism of the engine
    #[arg(long, value_name = "FEATURE", value_delimiter = ',', value_parser = features())]
    disable: Vec<String>,
}

impl Limits {
    /// A job with these limits, and as yet no program, entry or property.
    pub fn spec(&self, priority: api::Priority) -> api::JobSpec {
        api::JobSpec {
            limits: Some(api::Limits {
                timeout_seconds: self.timeout,
                memory_bytes: self.memory,
                tree_events: Some(0),
                effort: self.effort,
            }),
            disabled_features: self.disable.clone(),
            priority: priority.into(),
            ..api::JobSpec::default()
        }
    }
}

/// How everyday code, with libraries and without `Verifier` calls, is to be read.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Program")]
pub struct CodeOptions {
    /// Jars and folders that the program needs, with `:` between them
    #[arg(long, alias = "class-path", value_name = "CP")]
    classpath: Vec<String>,
    /// Take this exception as an assumption, not a finding
    #[arg(long, value_name = "CLASS", value_delimiter = ',')]
    allow: Vec<String>,
    /// Take every exception that the program throws on purpose, or documents, as an assumption; `check` and `lsp` always do
    #[arg(long)]
    allow_own: bool,
    /// Give the methods that match arbitrary results, such as 'java.net.*'
    #[arg(long, value_name = "PATTERN")]
    pub stub: Vec<String>,
    /// Let every reference parameter of the entry be null
    #[arg(long)]
    nullable: bool,
}

impl CodeOptions {
    /// As `check` has them: with the settings of a project, and `--allow-own`.
    pub fn with(mut self, config: &Config) -> Self {
        self.classpath.extend(config.classpath.iter().map(|entry| config.folder.join(entry).display().to_string()));
        self.allow.extend(config.allow.iter().cloned());
        self.stub.extend(config.stub.iter().cloned());
        Self { allow_own: true, nullable: self.nullable || config.nullable, ..self }
    }

    /// Adds the files that these options call for.
    pub fn add_files(&self, workspace: &mut Workspace) -> Result<()> {
        if self.allow_own {
            workspace.add_shown_sources()?;
        }
        self.classpath.iter().try_for_each(|classpath| workspace.add_classpath(classpath))
    }

    pub fn apply(&self, spec: api::JobSpec) -> api::JobSpec {
        api::JobSpec {
            allowed_exceptions: self.allow.clone(),
            allow_own: self.allow_own,
            stubs: self.stub.clone(),
            nullable_parameters: self.nullable,
            open_world: true,
            ..spec
        }
    }
}

fn features() -> clap::builder::PossibleValuesParser {
    let names = <Feature as strum::VariantArray>::VARIANTS.iter().map(|feature| &*feature.to_string().leak());
    clap::builder::PossibleValuesParser::new(names)
}

pub fn seconds(text: &str) -> Result<f64> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds > 0.0);
    seconds.ok_or_else(|| "expected a number of seconds above zero".into())
}

fn effort(text: &str) -> Result<f64> {
    let effort = text.parse().ok().filter(|effort: &f64| effort.is_finite() && *effort > 0.0);
    effort.ok_or_else(|| "expected a number above zero".into())
}

/// A unit is required: a bare 512 could mean bytes or megabytes.
fn bytes(text: &str) -> Result<u64> {
    let text = text.to_uppercase();
    let text = text.trim_end_matches('B').trim_end_matches('I');
    let scaled = |(unit, shift): (char, u32)| {
        let number: f64 = text.strip_suffix(unit)?.trim().parse().ok()?;
        Some((number * f64::from(1 << shift)) as u64).filter(|&bytes| bytes > 0)
    };
    [('K', 10), ('M', 20), ('G', 30)]
        .into_iter()
        .find_map(scaled)
        .ok_or_else(|| "expected a size such as 512M or 4G".into())
}
