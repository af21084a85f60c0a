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
use nix::sys::resource::{UsageWho, getrusage};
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
}

/// What the last run printed.
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Printed {
    pub fn in_folder(folder: &Path) -> Result<Printed> {
        let log = |name| fs::read(folder.join(name)).map(|it| String::from_utf8_lossy(&it).into());
        Ok(Printed { stdout: log("stdout")?, stderr: log("stderr")? })
    }
}

/// Runs the command, which leaves `stdout` and `stderr` in the folder.
pub fn run(command: &[OsString], limit: Duration, folder: &Path) -> Result<Run> {
    fs::create_dir_all(folder)?;
    let mut watcher = Command::new(std::env::current_exe()?);
    watcher.arg(WATCH).arg(limit.as_secs().to_string()).arg(folder).args(command);
    let output = watcher.output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The watching copy's whole work.
pub fn watch(args: &[OsString]) -> Result<()> {
    let [limit, folder, program, args @ ..] = args else { bail!("too few arguments") };
    let limit = Duration::from_secs(limit.to_string_lossy().parse()?);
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
    child.wait()?;
    let seconds = started.elapsed().as_secs_f64();
    let _ = finished.send(());

    let megabytes = getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as f64 * RSS_UNIT / 1e6;
    let killed = guard.join().unwrap_or(false);
    Ok(serde_json::to_writer(io::stdout(), &Run { seconds, megabytes, killed })?)
}
