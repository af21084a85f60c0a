//! The settings of Aleph, Progol and GILPS that are not ulearn's own, and what becomes of each.

use super::{Setting, Settings};
use crate::{Diagnostic, advice};

/// What ulearn does with another system's setting.
#[derive(Clone, Copy)]
pub(crate) enum Treatment {
    /// It is this setting of ours under another name.
    Alias(&'static str),
    /// Progol's `c`, which counts body literals only.
    BodyLength,
    /// It is honoured by the loader, for this purpose.
    Loader(&'static str),
    /// It cannot change what is learned here, for this reason.
    Harmless(&'static str),
    /// It needs this feature, which ulearn lacks. At the value given, it is off and so harmless.
    Unsupported(&'static str, Option<&'static str>),
}

use Treatment::{Alias, BodyLength, Harmless, Loader, Unsupported};

const OFF: Option<&str> = Some("false");
const ALEPH_TREES: &str =
    "Aleph's way to grow a tree; here validation chooses its size, unless `leaves` does";

/// Names that share a treatment.
pub(crate) const FOREIGN: &[(&[&str], Treatment)] = &[
    (&["c"], BodyLength),
    (&["clause_length"], Alias("clauselength")),
    (&["minprec"], Alias("minacc")),
    (&["mincov"], Alias("minposfrac")),
    (&["maxneg"], Alias("noise")),
    (&["random_seed"], Alias("seed")),
    (&["train_pos", "train_neg"], Loader("the files of training examples")),
    (
        &["test_pos", "test_neg"],
        Loader("the files of examples on which `learn` also scores its theory"),
    ),
    (&["star_default_recall"], Loader("the recall that `*` stands for")),
    (
        &["depth", "h"],
        Loader("a warning if a proof does not end, since `bound` limits proofs instead"),
    ),
    (&["r", "max_resolutions"], Harmless("proofs are limited by `bound` instead")),
    (
        &["prooftime", "searchtime"],
        Harmless("`bound` and `nodes` limit the work, and `--timeout` the run"),
    ),
    (
        &[
            "verbose",
            "verbosity",
            "print",
            "record",
            "recordfile",
            "portray_examples",
            "portray_hypothesis",
            "portray_literals",
            "portray_search",
        ],
        Harmless("it only changes what is printed or logged"),
    ),
    (
        &[
            "caching",
            "cache_clauselength",
            "lazy_negs",
            "lazy_on_cost",
            "lazy_on_contradiction",
            "optimise_clauses",
            "store_bottom",
            "check_useless",
            "nreduce_bottom",
            "threads",
            "subsample",
            "subsamplesize",
            "memoing",
            "searching",
        ],
        Harmless("it is meant to save time, which ulearn does in its own way"),
    ),
    (
        &["stage", "searchstrat", "refineop", "version", "skolemvars", "updateback", "greedy"],
        Harmless("it is internal to the other system"),
    ),
    (&["cross_validation_folds"], Harmless("folds are chosen by `ulearn cv`")),
    (
        &["reductive", "inflate"],
        Harmless("ulearn neither restricts recursive calls nor weighs examples against clauses"),
    ),
    (&["split", "splitting"], Alias("splitvars")),
    (&["rulefile"], Unsupported("writing files from a task; use `-o`", None)),
    (&["best"], Unsupported("a given clause to beat; use `minscore`", None)),
    (&["prior"], Unsupported("a given class prior", None)),
    (&["resample"], Unsupported("repeated searches from one seed", Some("1"))),
    (&["permute_bottom"], Unsupported("shuffled bottom clauses", OFF)),
    (&["proof_strategy"], Unsupported("other proof strategies", Some("restricted_sld"))),
    (&["construct_bottom"], Unsupported("search without a full bottom clause", Some("saturation"))),
    (&["lookahead"], Unsupported("automatic refinement with lookahead", Some("1"))),
    (&["check_redundant"], Unsupported("the `redundant/2` hook", OFF)),
    (&["posonly"], Loader("`evalfn` = `posonly`, if it is true")),
    (&["condition"], Harmless("random instances always follow the positives")),
    (
        &[
            "rls_type",
            "tries",
            "moves",
            "temperature",
            "walk",
            "scs_sample",
            "scs_prob",
            "scs_percentile",
            "scs_type",
            "clauselength_distribution",
            "uniform_sample",
        ],
        Unsupported("randomised search", None),
    ),
    (&["clauses"], Unsupported("search over whole theories", None)),
    (&["mingain", "prune_tree", "confidence"], Unsupported(ALEPH_TREES, OFF)),
    (&["good", "goodfile", "check_good"], Unsupported("a store of good clauses", OFF)),
    (&["max_features", "feature_construction"], Unsupported("feature construction", None)),
    (&["pos_fraction"], Unsupported("association rules", None)),
    (&["abduce", "max_abducibles"], Unsupported("abduction", OFF)),
    (&["gcws"], Unsupported(advice!("closed-world specialisation; use `", Layered, "`"), OFF)),
    (&["typeoverlap", "mode_overlap_threshold"], Unsupported("mode learning", None)),
    (&["interactive"], Unsupported("interactive learning", OFF)),
    (
        &[
            "maximum_singletons_in_clause",
            "maximum_singletons_in_hypothesis",
            "minimum_singletons_in_clause",
        ],
        Unsupported("limits on singleton variables; `newvars` is the nearest", None),
    ),
    (
        &["engine", "theory_construction", "max_clauses_per_theory", "example_inflation", "sample"],
        Unsupported("GILPS's own engines", None),
    ),
];

/// Values that Aleph allows for settings of ours, and the feature that each needs.
pub(crate) const FOREIGN_VALUES: &[(&str, &[&str], &str)] = &[
    ("search", &["ibs", "ils", "id"], "iterated search"),
    ("search", &["rls", "scs"], "randomised search"),
    ("search", &["ar"], "association rules"),
    ("search", &["ic"], "constraint learning"),
    ("search", &["false"], "bottom clauses as answers"),
    ("evalfn", &["pbayes"], "the pseudo-Bayes score"),
    ("evalfn", &["entropy", "gini", "sd", "mse"], ALEPH_TREES),
    ("refine", &["auto", "scs"], "refinement without a bottom clause"),
];

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    let usable = FOREIGN.iter().filter(|(_, treatment)| !matches!(treatment, Unsupported(..)));
    usable.flat_map(|(names, _)| names.iter().copied())
}

pub(crate) fn treatment(name: &str) -> Option<Treatment> {
    FOREIGN.iter().find(|(names, _)| names.contains(&name)).map(|(_, treatment)| *treatment)
}

/// The setting of ours that this name stands for, in any dialect.
pub(crate) fn own_name(name: &str) -> Option<&'static str> {
    match treatment(name) {
        Some(Alias(ours)) => Some(ours),
        Some(BodyLength) => Some("clauselength"),
        _ if matches!(name, "depth" | "h") => Some("depth"),
        _ => Setting::named(name).map(|setting| setting.name),
    }
}

pub(crate) fn is_known(name: &str) -> bool {
    Setting::named(name).is_some() || treatment(name).is_some()
}

impl Settings {
    /// Applies a setting of any dialect. Gives the feature that it needs, if ulearn lacks it.
    pub(crate) fn set_foreign(
        &mut self,
        name: &str,
        value: &str,
    ) -> Result<Option<&'static str>, Diagnostic> {
        let lacking = FOREIGN_VALUES.iter().find(|row| row.0 == name && row.1.contains(&value));
        if let Some((_, _, feature)) = lacking {
            return Ok(Some(feature));
        }
        match (treatment(name), name, value) {
            (Some(Unsupported(feature, off)), ..) => {
                return Ok((off != Some(value)).then_some(feature));
            }
            (_, "posonly", "true") => self.set("evalfn", name)?,
            (Some(Harmless(_) | Loader(_)), ..) => {}
            (Some(Alias(ours)), ..) => self.set(ours, value)?,
            (Some(BodyLength), ..) => {
                let length = value.parse::<usize>().map_err(|_| {
                    Diagnostic::error(format!("`{name}` cannot be `{value}`"))
                        .help("it takes a whole number".to_owned())
                })?;
                self.clauselength = length.saturating_add(1);
            }
            (None, "search", "ida") => self.set("search", "bf")?,
            (None, "search", "compression" | "posonly" | "user") => {
                self.set("search", "heuristic")?;
                self.set("evalfn", value)?;
            }
            (None, ..) => self.set(name, value)?,
        }
        Ok(None)
    }
}
