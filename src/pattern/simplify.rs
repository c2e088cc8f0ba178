//! Rewrites a tree into one that matches the same texts, though not the same parts of them, and
//! costs an automaton less.

use super::CharSet;
use super::tree::{Assertion, Direction, Node, START, SetId, Tree, WORD_BOUNDARY};

/// The tree must have no back-reference or atomic group.
pub fn simplify(tree: &mut Tree) {
    trim(&mut tree.root, Direction::Forward);
    trim(&mut tree.root, Direction::Backward);
    for assertion in &mut tree.assertions {
        if let Assertion::Look(look) = assertion {
            trim(&mut look.body, look.direction.reversed());
        }
    }
    let mut root = std::mem::replace(&mut tree.root, Node::EMPTY);
    replace_leading_boundary(&mut root, tree);
    tree.root = root;
}

/// Where a match may start anywhere, `a{2,900}b` is found wherever `a{2}b` is, and likewise at its
/// end. Returns whether `node` now reads nothing, so that what comes next is at the edge too.
fn trim(node: &mut Node, inwards: Direction) -> bool {
    match node {
        Node::Repeat(_, quantifier) => {
            quantifier.max = quantifier.min;
            quantifier.min == 0
        }
        Node::Capture(body, _) => trim(body, inwards),
        Node::Sequence(parts) if inwards == Direction::Forward => {
            parts.iter_mut().all(|part| trim(part, inwards))
        }
        Node::Sequence(parts) => parts.iter_mut().rev().all(|part| trim(part, inwards)),
        Node::Choice(branches) => {
            branches.iter_mut().for_each(|branch| _ = trim(branch, inwards));
            false
        }
        _ => false,
    }
}

/// `\bword` would stop the automaton at every character, and `(?:^|\W)word` does not.
fn replace_leading_boundary(node: &mut Node, tree: &mut Tree) {
    match node {
        Node::Capture(body, _) => replace_leading_boundary(body, tree),
        Node::Choice(branches) => {
            branches.iter_mut().for_each(|branch| replace_leading_boundary(branch, tree));
        }
        Node::Sequence(parts) => {
            if let [Node::Assert(id), next, ..] = &parts[..]
                && let Assertion::Edge(edge) = tree.assertions[*id as usize]
                && edge.answers == WORD_BOUNDARY
                && starts_within(next, tree.set(edge.set), tree)
            {
                let others = tree.set(edge.set).complement();
                if tree.sets.last() != Some(&others) {
                    tree.sets.push(others);
                }
                let others = Node::Char(tree.sets.len() as SetId - 1);
                parts[0] = Node::Choice(vec![Node::Assert(START), others]);
            }
        }
        _ => {}
    }
}

/// True only if every match of `node` starts with a member of `set`.
fn starts_within(node: &Node, set: &CharSet, tree: &Tree) -> bool {
    let holds = |node| starts_within(node, set, tree);
    match node {
        Node::Char(id) => set.includes(tree.set(*id)),
        Node::Sequence(parts) => parts.first().is_some_and(holds),
        Node::Choice(branches) => branches.iter().all(holds),
        Node::Repeat(body, quantifier) => quantifier.min > 0 && holds(body),
        Node::Capture(body, _) => holds(body),
        _ => false,
    }
}
