//! Small inputs with their right results. Each folder here is one test, which its `case.toml` describes.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// The right behaviour, in a sentence.
    about: String,
    /// Outside programs that the commands call. A case with any is marked ignored.
    #[serde(default)]
    needs: Vec<String>,
    /// Run in order, in one scratch copy of the folder.
    run: Vec<Run>,
}

/// A command for `sh`, and what it must give. In all texts, a run of white space counts as one space.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Run {
    command: String,
    exit: i32,
    /// All of standard output but its comments, in any order.
    clauses: Option<Vec<String>>,
    stdout: Vec<String>,
    stderr: Vec<String>,
    not_stdout: Vec<String>,
    not_stderr: Vec<String>,
}

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut folders: Vec<PathBuf> =
        fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path()).collect();
    folders.retain(|path| path.is_dir());
    folders.sort();
    libtest_mimic::run(&Arguments::from_args(), folders.into_iter().map(trial).collect())
        .exit_code()
}

fn trial(folder: PathBuf) -> Trial {
    let name = folder.file_name().unwrap().to_str().unwrap().to_owned();
    let case = read(&folder);
    let ignored = case.as_ref().is_ok_and(|case| !case.needs.is_empty());
    Trial::test(name, move || case?.check(&folder)).with_ignored_flag(ignored)
}

fn read(folder: &Path) -> Result<Case, Failed> {
    Ok(toml::from_str(&fs::read_to_string(folder.join("case.toml"))?)?)
}

impl Case {
    fn check(&self, folder: &Path) -> Result<(), Failed> {
        let scratch = tempfile::tempdir()?;
        assert!(
            Command::new("cp")
                .arg("-R")
                .arg(folder.join("."))
                .arg(scratch.path())
                .status()?
                .success()
        );
        fs::remove_file(scratch.path().join("case.toml"))?;
        assert!(!self.run.is_empty(), "the case runs nothing");
        self.run
            .iter()
            .try_for_each(|run| run.check(scratch.path()))
            .map_err(|why| format!("{}\n{why}", self.about).into())
    }
}

impl Run {
    fn check(&self, folder: &Path) -> Result<(), String> {
        let programs = Path::new(env!("CARGO_BIN_EXE_ulearn")).parent().unwrap();
        let output = Command::new("sh")
            .args(["-c", &self.command])
            .env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()))
            .current_dir(folder)
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let (stdout, stderr) =
            (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));

        let mut faults = Vec::new();
        if output.status.code() != Some(self.exit) {
            faults.push(format!("{}, not {}", output.status, self.exit));
        }
        if let Some(expected) = &self.clauses
            && clauses(&expected.join("\n")) != clauses(&stdout)
        {
            faults.push(format!("the clauses are not {expected:?}"));
        }
        for (stream, text, wanted, barred) in [
            ("stdout", &stdout, &self.stdout, &self.not_stdout),
            ("stderr", &stderr, &self.stderr, &self.not_stderr),
        ] {
            let text = squeezed(text);
            let holds = |part: &String| text.contains(&squeezed(part));
            faults.extend(
                wanted
                    .iter()
                    .filter(|part| !holds(part))
                    .map(|part| format!("{stream} lacks {part:?}")),
            );
            faults.extend(
                barred
                    .iter()
                    .filter(|part| holds(part))
                    .map(|part| format!("{stream} holds {part:?}")),
            );
        }
        if faults.is_empty() {
            return Ok(());
        }
        Err(format!(
            "$ {}\n{}\n--- stdout\n{stdout}--- stderr\n{stderr}",
            self.command,
            faults.join("\n")
        ))
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The clauses of a listing, sorted. Each ends at a full stop that ends a line.
fn clauses(listing: &str) -> Vec<String> {
    let code: String = listing
        .lines()
        .filter(|line| !line.starts_with('%'))
        .flat_map(|line| [line, "\n"])
        .collect();
    let mut clauses: Vec<String> =
        code.split_inclusive(".\n").map(squeezed).filter(|text| !text.is_empty()).collect();
    clauses.sort();
    clauses
}
