//! Other people's tasks, as they wrote them.

use std::fs;
use std::path::Path;

use ulearn_task::{Loader, Severity};

/// The tasks that have a real mistake or ask for what is unsupported, with words of the warning.
const FLAWED: &[(&str, &str)] = &[
    ("andersen", "no negative examples"),
    ("kinship-ancestor", "no negative examples"),
    ("pyrimidines", "`maximum_singletons_in_clause` is unsupported"),
    ("sdm-bank", "`do_violate/2`, which does not exist"),
    ("uni-ancestor-aleph", "`ancestor/2` has a determination but no body mode"),
];

#[test]
#[ignore = "needs ../shared"]
fn every_task_loads_and_only_its_real_mistakes_are_reported() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    let mut unexpected = Vec::new();
    for group in ["wild", "datasets", "suite", "popper"] {
        for entry in fs::read_dir(shared.join(group)).unwrap() {
            let folder = entry.unwrap().path();
            let name = folder.file_name().unwrap().to_str().unwrap();
            let parts: &[&str] = match (group, name) {
                ("datasets", "mutagenesis") => &[
                    "data/mode.pl",
                    "data/atom_bond.pl",
                    "data/logp.pl",
                    "data/lumo.pl",
                    "data/ring_struc.pl",
                    "lp/188",
                ],
                _ => &[""],
            };
            let loader =
                parts.iter().fold(Loader::new(), |loader, part| loader.path(folder.join(part)));
            let task = loader.load().unwrap_or_else(|errors| panic!("{errors}"));
            let mut found = task.check();
            // Reading a Popper bias warns of each ASP constraint that it leaves out.
            found.extend(task.warnings.into_iter().filter(|_| group != "popper"));
            found.retain(|found| found.severity > Severity::Note);
            let flaw = FLAWED.iter().find(|flaw| flaw.0 == name && group != "suite");
            match (&found[..], flaw) {
                ([], None) => {}
                ([only], Some((_, words))) if only.message.contains(words) => {}
                _ => unexpected.push(format!(
                    "{group}/{name}: {:?}",
                    found.iter().map(|f| &f.message).collect::<Vec<_>>()
                )),
            }
        }
    }
    assert!(unexpected.is_empty(), "{}", unexpected.join("\n"));
}
