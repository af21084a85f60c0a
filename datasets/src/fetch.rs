//! Getting a data set's files. A file is put in place only once its checksum is right.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::Dataset;

/// Where GitHub serves the files of a commit.
pub const GITHUB: &str = "https://raw.githubusercontent.com";

/// Where files come from.
pub enum Source {
    /// A URL under which `repository/commit/path/file` is found. Downloading needs `curl`.
    Url(String),
    /// A folder in which `name/file` is found.
    Mirror(PathBuf),
}

/// The checksum, as `sha256sum` prints it.
pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

impl Dataset {
    /// The files that are missing from `folder`, or differ from the published ones.
    pub fn faulty_files(&self, folder: &Path) -> Vec<&str> {
        let is_sound = |file: &str, checksum: &str| {
            fs::read(folder.join(&self.name).join(file)).is_ok_and(|it| sha256(&it) == checksum)
        };
        let faulty = self.files.iter().filter(|(file, checksum)| !is_sound(file, checksum));
        faulty.map(|(file, _)| file.as_str()).collect()
    }

    /// Makes the copy in `folder` whole, and says how many files that took.
    pub fn fetch(&self, source: &Source, folder: &Path) -> Result<usize> {
        let wanted = self.faulty_files(folder);
        for &file in &wanted {
            let bytes = self.read(source, file)?;
            let (found, expected) = (sha256(&bytes), &self.files[file]);
            let name = &self.name;
            ensure!(found == *expected, "{name}/{file} has the checksum {found}, not {expected}");
            let path = folder.join(name).join(file);
            save(&path, &bytes).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(wanted.len())
    }

    fn read(&self, source: &Source, file: &str) -> Result<Vec<u8>> {
        match source {
            Source::Mirror(mirror) => {
                let path = mirror.join(&self.name).join(file);
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
            }
            Source::Url(base) => {
                let url = [base, &self.repository, &self.commit, &self.path, file].join("/");
                let curl = Command::new("curl")
                    .args(["--fail", "--silent", "--show-error", "--location"])
                    .args(["--max-time", "300", "--url", &url])
                    .output()
                    .context("cannot run curl, which downloading needs")?;
                let complaint = String::from_utf8_lossy(&curl.stderr);
                ensure!(curl.status.success(), "cannot download {url}: {}", complaint.trim());
                Ok(curl.stdout)
            }
        }
    }
}

fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().expect("the file is in its data set's folder");
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    draft.write_all(bytes)?;
    draft.persist(path)?;
    Ok(())
}
