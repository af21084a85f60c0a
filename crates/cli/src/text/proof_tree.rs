//! A proof tree, or the account of a failure.

use ulearn::{Attempt, Detail, Node, Outcome, Reach};

use super::counted;

/// How much of a long term is shown.
const WIDEST: usize = 200;

/// A line, and the lines that hang from it.
struct Branch(String, Vec<Branch>);

impl Branch {
    fn write(&self, indent: &str, out: &mut String) {
        *out += &self.0;
        out.push('\n');
        for (index, child) in self.1.iter().enumerate() {
            let (fork, stem) =
                if index + 1 == self.1.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            *out += &format!("{indent}{fork}");
            child.write(&format!("{indent}{stem}"), out);
        }
    }
}

fn brief(text: impl ToString) -> String {
    let text = text.to_string();
    text.char_indices().nth(WIDEST).map_or(text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
}

fn node_branch(node: &Node) -> Branch {
    let (goal, steps) = (brief(&node.goal), counted(node.steps, "step"));
    let fault = node.fault.as_ref().map(|fault| format!(": {fault}")).unwrap_or_default();
    let ending = match (node.outcome, &node.detail) {
        (Outcome::Proved, Detail::Proved { number, .. }) => format!("by clause {number}, {steps}"),
        (Outcome::Proved, Detail::Elided) => format!("{steps}, not shown further"),
        (Outcome::Proved, _) => steps,
        (Outcome::Failed, Detail::Negated(_)) => "fails, because this is proved".to_owned(),
        (Outcome::Failed, _) if node.steps == 0 => "fails".to_owned(),
        (Outcome::Failed, _) => format!("fails after {steps}"),
        (Outcome::Exhausted, _) => format!("exhausted after {steps}"),
        _ => format!("error after {steps}{fault}"),
    };
    let children = match &node.detail {
        Detail::Proved { goals, .. } => goals.iter().map(node_branch).collect(),
        Detail::Negated(inner) => vec![node_branch(inner)],
        Detail::Attempts(attempts) => attempts.iter().map(attempt_branch).collect(),
        _ => Vec::new(),
    };
    Branch(format!("{goal}  % {ending}"), children)
}

fn attempt_branch(attempt: &Attempt) -> Branch {
    let (ending, children) = match &attempt.reach {
        Reach::HeadDiffers => ("does not match".to_owned(), Vec::new()),
        Reach::Stuck { literal, outcome, calls, call, .. } => {
            let verb = match outcome {
                Outcome::Exhausted => "runs out of steps",
                Outcome::Error => "raises an error",
                _ => "fails",
            };
            let often =
                if *calls > 1 { format!(" ({calls} calls, one shown)") } else { String::new() };
            (format!("{verb} at literal {literal}{often}"), vec![node_branch(call)])
        }
        _ => ("is not reached".to_owned(), Vec::new()),
    };
    Branch(format!("clause {} {ending}: {}", attempt.number, brief(&attempt.clause)), children)
}

/// The tree with a goal on each line.
pub fn text(root: &Node) -> String {
    let verdict = if root.outcome == Outcome::Proved { "Proved" } else { "Not proved" };
    let mut out = format!("{verdict}.\n");
    node_branch(root).write("", &mut out);
    out
}
