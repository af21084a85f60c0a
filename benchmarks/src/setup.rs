//! Where the programs and the data are.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;

use crate::job::Prepare;
use crate::systems::library;

/// A program that is timed.
#[derive(Clone, Copy)]
pub enum Tool {
    Ulearn,
    Aleph,
    Popper,
    Swipl,
    /// The `ulearn` crate, as the harness was built with it.
    Library,
    Python,
}

impl Tool {
    /// The environment variable that says where it is.
    pub fn variable(self) -> &'static str {
        match self {
            Tool::Ulearn | Tool::Library => "ULEARN",
            Tool::Aleph => "ALEPH",
            Tool::Popper => "POPPER",
            Tool::Swipl => "SWIPL",
            Tool::Python => "ULEARN_PYTHON",
        }
    }
}

/// How to start a tool.
pub struct Launcher {
    /// The program, and the arguments that come before a job's own.
    pub command: Vec<OsString>,
    /// The checksum of ulearn's binary, so that a new build is measured anew. Empty for a peer.
    pub build: String,
}

impl Launcher {
    fn of(path: PathBuf, first: Option<&str>) -> Result<Option<Launcher>> {
        let binary = fs::read(&path).with_context(|| format!("cannot read {path:?}"))?;
        let command = [path.into()].into_iter().chain(first.map(OsString::from)).collect();
        Ok(Some(Launcher { command, build: ulearn_datasets::sha256(&binary) }))
    }
}

#[derive(Args)]
pub struct Setup {
    /// The ulearn binary [default: build it with --release]
    #[arg(long, env = "ULEARN", value_name = "FILE")]
    ulearn: Option<PathBuf>,
    /// A Python that has the ulearn package, from the same commit as the binary
    #[arg(long, env = "ULEARN_PYTHON", value_name = "FILE")]
    ulearn_python: Option<PathBuf>,
    /// aleph_orig.pl, in a checkout of Aleph
    #[arg(long, env = "ALEPH", value_name = "FILE")]
    aleph: Option<PathBuf>,
    /// The SWI-Prolog binary. Aleph uses it too, or else the one on the PATH
    #[arg(long, env = "SWIPL", value_name = "FILE")]
    swipl: Option<PathBuf>,
    /// A checkout of Popper
    #[arg(long, env = "POPPER", value_name = "DIR")]
    popper: Option<PathBuf>,
    /// A Python that has Popper's dependencies
    #[arg(long, env = "POPPER_PYTHON", value_name = "FILE", default_value = "python3")]
    popper_python: PathBuf,
    /// A folder of Popper's tasks [default: examples/ in the checkout]
    #[arg(long, env = "POPPER_TASKS", value_name = "DIR")]
    popper_tasks: Option<PathBuf>,
    /// A folder of Aleph tasks, each as NAME/NAME.b with NAME/folds [default: made from the data sets]
    #[arg(long, env = "ULEARN_SUITE", value_name = "DIR")]
    pub suite: Option<PathBuf>,
    /// A folder of sets of tables, each with NAME/schema.toml and folds/NAME.csv
    #[arg(long, env = "ULEARN_TABLES", value_name = "DIR")]
    tables: Option<PathBuf>,
    /// Where `ulearn-datasets fetch` put the data sets
    #[arg(long, value_name = "DIR", default_value = ulearn_datasets::FOLDER)]
    pub datasets: PathBuf,
    /// Where measurements and generated inputs are kept
    #[arg(long, value_name = "DIR", default_value_os_t = workspace().join("target/benchmarks"))]
    pub output: PathBuf,
    /// The most runs of one job; repeating also stops once five seconds have gone on it
    #[arg(long, value_name = "N", default_value_t = 11, value_parser = clap::value_parser!(u32).range(1..))]
    pub runs: u32,
    #[arg(skip)]
    written: Rc<RefCell<HashSet<PathBuf>>>,
    #[arg(skip)]
    launchers: [OnceCell<Option<Launcher>>; Tool::Python as usize + 1],
}

/// The root of the repository.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in a workspace")
}

/// What a folder holds, in order of name.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

impl Setup {
    /// How to start the tool, unless nothing says where it is.
    pub fn launcher(&self, tool: Tool) -> Result<Option<&Launcher>> {
        let cell = &self.launchers[tool as usize];
        if cell.get().is_none() {
            let _ = cell.set(self.find(tool)?);
        }
        Ok(cell.get().and_then(Option::as_ref))
    }

    /// A place for generated input.
    pub fn input(&self, name: impl AsRef<Path>) -> PathBuf {
        self.output.join("inputs").join(name)
    }

    /// Runs `write` if no step has made this input yet in this process.
    pub fn once(&self, input: PathBuf, write: impl Fn() -> Result<()> + 'static) -> Prepare {
        let written = Rc::clone(&self.written);
        Rc::new(move || if written.borrow_mut().insert(input.clone()) { write() } else { Ok(()) })
    }

    pub fn tables(&self) -> Result<&Path> {
        self.tables.as_deref().context("set ULEARN_TABLES")
    }

    pub fn popper_tasks(&self) -> Result<PathBuf> {
        let own = || Some(self.popper.as_ref()?.join("examples"));
        self.popper_tasks.clone().or_else(own).context("set POPPER_TASKS or POPPER")
    }

    fn find(&self, tool: Tool) -> Result<Option<Launcher>> {
        let swipl = |rest: &[&Path]| {
            let program = self.swipl.as_deref().unwrap_or(Path::new("swipl"));
            let flags = ["-O", "-q", "-f", "none"].map(Path::new);
            [&[program], &flags[..], rest].concat().into_iter().map(OsString::from).collect()
        };
        let command = match tool {
            Tool::Ulearn => {
                return Launcher::of(self.ulearn.clone().map_or_else(build_ulearn, Ok)?, None);
            }
            Tool::Library => return Launcher::of(std::env::current_exe()?, Some(library::CALL)),
            Tool::Python => {
                let Some(python) = &self.ulearn_python else { return Ok(None) };
                let command = vec![python.into(), workspace().join("benchmarks/call.py").into()];
                let beside = self.launcher(Tool::Ulearn)?;
                return Ok(beside.map(|it| Launcher { command, build: it.build.clone() }));
            }
            Tool::Swipl => self.swipl.as_ref().map(|_| swipl(&[])),
            Tool::Aleph => self.aleph.as_ref().map(|aleph| {
                swipl(&[&workspace().join("benchmarks/run_aleph.pl"), Path::new("--"), aleph])
            }),
            Tool::Popper => self.popper.as_ref().map(|checkout| {
                vec![self.popper_python.clone().into(), checkout.join("popper.py").into()]
            }),
        };
        Ok(command.map(|command| Launcher { command, build: String::new() }))
    }
}

fn build_ulearn() -> Result<PathBuf> {
    let output = Command::new(env!("CARGO"))
        .args([
            "build",
            "--release",
            "-p",
            "ulearn-cli",
            "--message-format=json-render-diagnostics",
        ])
        .current_dir(workspace())
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "ulearn did not build");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let mut binaries =
        messages.flatten().filter_map(|it| it["executable"].as_str().map(PathBuf::from));
    binaries.next().context("the build made no binary")
}
