use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::tempdir;
use ulearn_datasets::{Dataset, Manifest, Source, sha256};

const FACTS: &str = "p(a).\n";

fn dataset() -> Dataset {
    Dataset {
        name: "tiny".into(),
        repository: "owner/repository".into(),
        commit: "abc".into(),
        path: "sets".into(),
        credit: String::new(),
        files: [("data/p.pl".into(), sha256(FACTS.as_bytes()))].into(),
        tasks: Vec::new(),
    }
}

fn put(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn a_mirror_supplies_only_what_is_missing_or_changed() {
    let (mirror, folder) = (tempdir().unwrap(), tempdir().unwrap());
    put(&mirror.path().join("tiny/data/p.pl"), FACTS);
    let fetch = || dataset().fetch(&Source::Mirror(mirror.path().into()), folder.path()).unwrap();
    assert_eq!([fetch(), fetch()], [1, 0]);
    let copy = folder.path().join("tiny/data/p.pl");
    put(&copy, "p(b).\n");
    assert_eq!(dataset().faulty_files(folder.path()), ["data/p.pl"]);
    assert_eq!(fetch(), 1);
    assert_eq!(fs::read_to_string(copy).unwrap(), FACTS);
}

#[test]
fn a_file_with_the_wrong_checksum_is_not_kept() {
    let (mirror, folder) = (tempdir().unwrap(), tempdir().unwrap());
    put(&mirror.path().join("tiny/data/p.pl"), "p(b).\n");
    let error = dataset().fetch(&Source::Mirror(mirror.path().into()), folder.path()).unwrap_err();
    assert!(error.to_string().starts_with("tiny/data/p.pl has the checksum"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn every_task_is_made_of_files_that_have_checksums() {
    for dataset in Manifest::ours().datasets {
        for task in &dataset.tasks {
            for path in dataset.paths(task, Path::new("")) {
                let file = path.strip_prefix(&dataset.name).unwrap();
                assert!(dataset.files.keys().any(|known| Path::new(known) == file), "{path:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs curl"]
fn a_download_asks_for_the_pinned_commit() {
    let (site, folder) = (tempdir().unwrap(), tempdir().unwrap());
    let source = Source::Url(format!("file://{}", site.path().display()));
    let error = dataset().fetch(&source, folder.path()).unwrap_err();
    assert!(error.to_string().starts_with("cannot download"));
    put(&site.path().join("owner/repository/abc/sets/data/p.pl"), FACTS);
    assert_eq!(dataset().fetch(&source, folder.path()).unwrap(), 1);
}

#[test]
#[ignore = "needs ../shared"]
fn the_published_files_match_the_manifest() {
    let folder = tempdir().unwrap();
    let succeeds = |args: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ulearn-datasets"));
        command.args(args).arg("--folder").arg(folder.path()).output().unwrap().status.success()
    };
    assert!(!succeeds(&["verify"]));
    assert!(succeeds(&["fetch", "--mirror", "../../shared/datasets"]));
    assert!(succeeds(&["verify"]));
}
