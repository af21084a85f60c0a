//! The marked places in `docs/reference/benchmarks.md`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// Replaces what stands between the group's two marks in the page.
pub fn fill(page: &Path, group: &str, table: &str) -> Result<()> {
    let filled = filled(&fs::read_to_string(page)?, group, table);
    Ok(fs::write(page, filled.with_context(|| format!("{page:?} has no place for `{group}`"))?)?)
}

fn filled(page: &str, group: &str, table: &str) -> Option<String> {
    let (begin, end) = (format!("<!-- begin {group} -->"), format!("<!-- end {group} -->"));
    let (before, rest) = page.split_once(&begin)?;
    let (_, after) = rest.split_once(&end)?;
    Some(format!("{before}{begin}\n{table}{end}{after}"))
}

#[cfg(test)]
mod tests {
    use super::filled;
    use crate::groups::GROUPS;

    #[test]
    fn only_the_marked_place_changes() {
        let page = |table| format!("a\n<!-- begin cv -->\n{table}\n<!-- end cv -->\nb");
        assert_eq!(filled(&page("old"), "cv", "new\n"), Some(page("new")));
    }

    #[test]
    fn the_page_has_a_place_for_every_group() {
        for group in GROUPS {
            let page = include_str!("../../docs/reference/benchmarks.md");
            assert!(filled(page, group.name, "").is_some(), "{}", group.name);
        }
    }
}
