//! Rewrites a tree so that its automaton is cheaper. The new tree matches the same texts, although
//! a match may cover a different part of the text.

use super::CharSet;
use super::tree::{Assertion, Direction, PatternNode, START, SetId, Tree, WORD_BOUNDARY};

/// The tree must have no back-reference or atomic group.
pub fn simplify(tree: &mut Tree) {
    trim(&mut tree.root, Direction::Forward);
    trim(&mut tree.root, Direction::Backward);
    for assertion in &mut tree.assertions {
        if let Assertion::Look(look) = assertion {
            trim(&mut look.body, look.direction.reversed());
        }
    }
    let mut root = std::mem::replace(&mut tree.root, PatternNode::EMPTY);
    replace_leading_boundary(&mut root, tree);
    tree.root = root;
}

/// Reduces the repetitions at one end of a pattern to their minimum count. An unanchored
/// `a{2,900}b` matches the same texts as `a{2}b`, and the same holds at the other end. Returns
/// whether `node` now consumes nothing, in which case the next node can be trimmed too.
fn trim(node: &mut PatternNode, inwards: Direction) -> bool {
    match node {
        PatternNode::Repeat(_, quantifier) => {
            quantifier.max = quantifier.min;
            quantifier.min == 0
        }
        PatternNode::Capture(body, _) => trim(body, inwards),
        PatternNode::Sequence(parts) if inwards == Direction::Forward => {
            parts.iter_mut().all(|part| trim(part, inwards))
        }
        PatternNode::Sequence(parts) => parts.iter_mut().rev().all(|part| trim(part, inwards)),
        PatternNode::Choice(branches) => {
            branches.iter_mut().for_each(|branch| _ = trim(branch, inwards));
            false
        }
        _ => false,
    }
}

/// Rewrites `\bword` as `(?:^|\W)word`. The first form would stop the automaton at every character
/// to answer the assertion.
fn replace_leading_boundary(node: &mut PatternNode, tree: &mut Tree) {
    match node {
        PatternNode::Capture(body, _) => replace_leading_boundary(body, tree),
        PatternNode::Choice(branches) => {
            branches.iter_mut().for_each(|branch| replace_leading_boundary(branch, tree));
        }
        PatternNode::Sequence(parts) => {
            if let [PatternNode::Assert(id), next, ..] = &parts[..]
                && let Assertion::Edge(edge) = tree.assertions[*id as usize]
                && edge.answers == WORD_BOUNDARY
                && starts_within(next, tree.set(edge.set), tree)
            {
                let others = tree.set(edge.set).complement();
                if tree.sets.last() != Some(&others) {
                    tree.sets.push(others);
                }
                let others = PatternNode::Char(tree.sets.len() as SetId - 1);
                parts[0] = PatternNode::Choice(vec![PatternNode::Assert(START), others]);
            }
        }
        _ => {}
    }
}

/// True only if every match of `node` starts with a member of `set`.
fn starts_within(node: &PatternNode, set: &CharSet, tree: &Tree) -> bool {
    let holds = |node| starts_within(node, set, tree);
    match node {
        PatternNode::Char(id) => set.includes(tree.set(*id)),
        PatternNode::Sequence(parts) => parts.first().is_some_and(holds),
        PatternNode::Choice(branches) => branches.iter().all(holds),
        PatternNode::Repeat(body, quantifier) => quantifier.min > 0 && holds(body),
        PatternNode::Capture(body, _) => holds(body),
        _ => false,
    }
}
