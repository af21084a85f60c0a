//! The manual's page on settings.

use indexmap::IndexMap;

use super::foreign::{FOREIGN, FOREIGN_VALUES, Treatment};
use super::{ReadBy, Settings};

const OWN: &str = "\
# Settings

<!-- Generated from crates/task/src/settings. To refresh: ULEARN_BLESS=1 cargo test -p ulearn-task manual -->

Set one in a task file with `:- set(noise, 5).` (or `aleph_set`), or on the command line with `--set noise=5`, which
wins. In a file the value may be arithmetic, as in `2 + 1`. `inf` lifts a limit. The last value replaces the others.

An unknown name is a warning in a file and an error in `--set`. A value that the setting does not take is an error in both.
";

const OTHERS: &str = "
## Settings of Aleph, Progol and GILPS

The settings above have Aleph's names and defaults; [some differ](../start/from-aleph.md#progol-gilps-and-boostsrl) in Progol's and
GILPS's files. Of the rest, an honoured one takes effect, a harmless one is accepted in silence, and an unsupported one is named
in a warning and ignored. `abduce` and `proof_strategy` = `user` would change what is proved, so they are errors.

| setting | status | why |
|---|---|---|
";

fn heading(read_by: &[ReadBy]) -> String {
    if read_by == ReadBy::ALL {
        return "General".to_owned();
    }
    let name = |reader: &ReadBy| match reader {
        ReadBy::Covering => "`progol`",
        ReadBy::Judge => "judging a clause in `progol`",
        ReadBy::Shortest => "`shortest`",
        ReadBy::Rules => "rules",
        ReadBy::Scorecard => "scorecards",
        ReadBy::Tree => "trees",
        ReadBy::Boosted => "boosting",
    };
    format!("For {}", read_by.iter().map(name).collect::<Vec<_>>().join(", "))
}

impl Settings {
    /// The text of `docs/reference/settings.md`.
    pub fn manual() -> String {
        let mut page = OWN.to_owned();
        let mut groups: IndexMap<String, String> = IndexMap::new();
        for (setting, (name, default)) in Settings::ALL.iter().zip(Settings::default().iter()) {
            let (takes, meaning) = (setting.expected(), setting.doc());
            *groups.entry(heading(setting.read_by)).or_default() +=
                &format!("| `{name}` | `{default}` | {takes} | {meaning} |\n");
        }
        for (heading, rows) in groups {
            page += &format!(
                "\n## {heading}\n\n| setting | default | takes | meaning |\n|---|---|---|---|\n{rows}"
            );
        }
        page += OTHERS;
        for (names, treatment) in FOREIGN {
            let (status, why) = match treatment {
                Treatment::Alias(ours) => ("honoured", format!("the same as `{ours}`")),
                Treatment::BodyLength => ("honoured", "`clauselength` without the head".to_owned()),
                Treatment::Loader(purpose) => ("honoured", purpose.to_string()),
                Treatment::Harmless(reason) => ("harmless", reason.to_string()),
                Treatment::Unsupported(feature, _) => (
                    "unsupported",
                    format!("needs {}", crate::spell(feature, |flag, _| format!("--{flag}"))),
                ),
            };
            page += &format!("| `{}` | {status} | {why} |\n", names.join("`, `"));
        }
        page += "| `search` = `ida`, `compression`, `user` | honoured | `bf`, or `heuristic` with that `evalfn` |\n";
        for (name, values, feature) in FOREIGN_VALUES {
            let values = values.join("`, `");
            page += &format!("| `{name}` = `{values}` | unsupported | needs {feature} |\n");
        }
        page
    }
}
