//! What can be set, each by a flag and an environment variable.

use std::path::PathBuf;

/// What an embedded service and a listening one have in common.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Settings {
    /// The folder for caches and a server's jobs [default: $XDG_DATA_HOME/cupper or ~/.local/share/cupper]
    #[arg(long, env = "CUPPER_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// The JDK that programs run on [default: $JAVA_HOME, or the one on the PATH]
    #[arg(long, env = "CUPPER_JDK", value_name = "DIR")]
    pub jdk: Option<PathBuf>,
    /// How many jobs run at once [default: the number of cores]
    #[arg(long, env = "CUPPER_WORKERS", value_name = "N")]
    pub workers: Option<std::num::NonZeroUsize>,
    /// Write each query that reaches Z3 to this folder, as SMT-LIB
    #[arg(long, env = "CUPPER_RECORD_QUERIES", value_name = "DIR")]
    pub record_queries: Option<PathBuf>,
}

#[derive(Clone, Debug, clap::Args)]
pub struct ServeArgs {
    #[command(flatten)]
    pub settings: Settings,
}
