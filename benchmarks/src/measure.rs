//! One run of one process: its time from start to exit, and its peak memory.
//!
//! On Linux a child's peak starts at its parent's. So the harness, which may have loaded whole
//! tasks, starts a fresh copy of itself, and that small process starts and watches the child.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use nix::sys::resource::{Resource, UsageWho, getrusage, setrlimit};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

/// The first argument of the watching copy.
pub const WATCH: &str = "--watch";

/// `getrusage` counts bytes on macOS, and kibibytes elsewhere.
const RSS_UNIT: f64 = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub seconds: f64,
    pub megabytes: f64,
    /// Whether it overran its limit.
    pub killed: bool,
    succeeded: bool,
}

/// What a run may take.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Limits {
    pub seconds: Option<u64>,
    /// Of address space.
    pub bytes: Option<u64>,
}

/// What the last run printed.
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
    /// Whether its exit code was zero.
    pub succeeded: bool,
}

impl Printed {
    pub fn in_folder(run: &Run, folder: &Path) -> Result<Printed> {
        let log = |name| fs::read(folder.join(name)).map(|it| String::from_utf8_lossy(&it).into());
        Ok(Printed { stdout: log("stdout")?, stderr: log("stderr")?, succeeded: run.succeeded })
    }
}

/// Runs the command, which leaves `stdout` and `stderr` in the folder.
pub fn run(command: &[OsString], limits: Limits, folder: &Path) -> Result<Run> {
    fs::create_dir_all(folder)?;
    let mut watcher = Command::new(std::env::current_exe()?);
    watcher.arg(WATCH).arg(serde_json::to_string(&limits)?).arg(folder).args(command);
    let output = watcher.output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The watching copy's whole work.
pub fn watch(args: &[OsString]) -> Result<()> {
    let [limits, folder, program, args @ ..] = args else { bail!("too few arguments") };
    let Limits { seconds, bytes } = serde_json::from_slice(limits.as_encoded_bytes())?;
    let limit = seconds.map_or(Duration::MAX, Duration::from_secs);
    bytes.map_or(Ok(()), |bytes| setrlimit(Resource::RLIMIT_AS, bytes, bytes))?;
    let log = |name| File::create(Path::new(folder).join(name));
    let mut command = Command::new(program);
    command.args(args).stdin(Stdio::null()).stdout(log("stdout")?).stderr(log("stderr")?);

    let started = Instant::now();
    let mut child = command.spawn().with_context(|| format!("cannot start {program:?}"))?;
    let pid = Pid::from_raw(child.id().try_into()?);
    let (finished, finish) = mpsc::channel();
    let guard = std::thread::spawn(move || {
        finish.recv_timeout(limit).is_err() && kill(pid, Signal::SIGKILL).is_ok()
    });
    let succeeded = child.wait()?.success();
    let seconds = started.elapsed().as_secs_f64();
    let _ = finished.send(());

    let megabytes = getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as f64 * RSS_UNIT / 1e6;
    let killed = guard.join().unwrap_or(false);
    Ok(serde_json::to_writer(io::stdout(), &Run { seconds, megabytes, killed, succeeded })?)
}
