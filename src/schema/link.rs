//! Precomputes the shortcuts that depend only on a value's kind or tag: each subschema's routes and
//! gate, and each union's jump table. It also finds which subschemas can lead to a value that must
//! be marked.

use crate::hashed;
use crate::json::sort;

use super::MAX_NESTING;
use super::lookup::Choices;
use super::program::*;
use crate::json::{Key, TokenKind};

const ACCEPT: KindRoute =
    KindRoute { check: RouteCheck::Accept, is_shared: false, target: TRUE as u32 };
const REFUSE: KindRoute =
    KindRoute { check: RouteCheck::Refuse, is_shared: false, target: FALSE as u32 };
/// How many of a branch's `allOf` parts and references are searched for constants.
const MAX_PARTS_SEARCHED: usize = 16;
/// With fewer constants than this, trying each branch is as fast as a jump table.
const MIN_CONSTANTS_TO_JUMP: usize = 3;

pub enum LinkError {
    /// Some subschemas apply themselves to the same value again. Every such cycle passes through
    /// one of the listed subschemas.
    Loops(Vec<Id>),
    TooDeep(Id),
}

#[inline(never)]
pub fn link(program: &mut [Subschema]) -> Result<(), LinkError> {
    spread_mark_kinds(program);
    for id in parts_first(program)? {
        for at in 0..program[id].applicators.len() {
            let Applicator::Union(union) = &program[id].applicators[at] else { continue };
            let jump = jump(program, &union.branches).filter(|it| !skips_stripping(program, it));
            if let Applicator::Union(union) = &mut program[id].applicators[at] {
                union.jump = jump;
            }
        }
        let possible = possible_kinds(&program[id]);
        program[id].routes = KINDS
            .map(|kind| if possible & bit(kind) == 0 { REFUSE } else { route(program, id, kind) });
        program[id].gate = gate(program, id);
        program[id].required_keys = required_keys(program, &program[id]);
    }
    Ok(())
}

/// Sets each subschema's `leads_to`, from its own keywords and from all that it applies.
#[inline(never)]
fn spread_mark_kinds(program: &mut [Subschema]) {
    let own = |schema: &Subschema| {
        let native = if schema.native.is_some() { NATIVE_VALUES } else { 0 };
        native | schema.object.as_ref().map_or(0, |rules| rules.undeclared)
    };
    let mut pending = Vec::from_iter(program.iter().map(own).enumerate().filter(|it| it.1 != 0));
    if pending.is_empty() {
        return;
    }
    let mut holders = vec![Vec::new(); program.len()];
    for (id, schema) in program.iter().enumerate() {
        applied_by(schema).into_iter().for_each(|part| holders[part].push(id));
    }
    while let Some((id, mark_kinds)) = pending.pop() {
        if mark_kinds & !program[id].leads_to != 0 {
            program[id].leads_to |= mark_kinds;
            pending.extend(holders[id].iter().map(|&holder| (holder, mark_kinds)));
        }
    }
}

/// The subschemas that a subschema applies to a value, or to its members or items.
fn applied_by(schema: &Subschema) -> Vec<Id> {
    let mut ids = Vec::new();
    for applicator in &schema.applicators {
        match *applicator {
            Applicator::UnevaluatedProperties(id) | Applicator::UnevaluatedItems(id) => {
                ids.push(id)
            }
            _ => ids.extend(applicator.parts()),
        }
    }
    if let Some(rules) = &schema.object {
        ids.extend(rules.fields.iter().filter_map(|field| field.schema).chain(rules.additional));
        ids.extend(rules.patterns.iter().map(|(_, id)| id));
    }
    if let Some(rules) = &schema.array {
        ids.extend(rules.prefix.iter().chain(&rules.rest));
    }
    ids
}

/// Whether a jump table would hide members that must be stripped. The first branch that matches
/// decides what is stripped. But a jump tries the untagged branches last, so the run might accept a
/// tagged branch and never see what an earlier untagged branch would strip.
fn skips_stripping(program: &[Subschema], jump: &Jump) -> bool {
    jump.untagged.iter().any(|&branch| program[branch].leads_to & STRIPPED_MEMBERS != 0)
}

/// Sorts the subschemas topologically: each comes after the subschemas that it applies to the same
/// value.
fn parts_first(program: &[Subschema]) -> Result<Vec<Id>, LinkError> {
    const OPEN: usize = usize::MAX;
    let parts = |id: Id| program[id].applicators.iter().flat_map(Applicator::parts);
    // A subschema's depth is 0 before it is visited, and `OPEN` during the visit. Afterwards it is
    // the length of the subschema's longest chain of parts.
    let mut depths = vec![0; program.len()];
    let (mut order, mut loops) = (Vec::new(), Vec::new());
    let mut stack: Vec<_> = (0..program.len()).rev().map(|id| (id, false)).collect();
    while let Some((id, has_its_parts)) = stack.pop() {
        if has_its_parts {
            let deepest = parts(id).map(|part| depths[part]).filter(|&depth| depth != OPEN).max();
            depths[id] = 1 + deepest.unwrap_or(0);
            order.push(id);
        } else if depths[id] == OPEN {
            loops.push(id);
        } else if depths[id] == 0 {
            depths[id] = OPEN;
            stack.push((id, true));
            stack.extend(parts(id).map(|part| (part, false)));
        }
    }
    match depths.iter().position(|&depth| depth > MAX_NESTING) {
        Some(id) => Err(LinkError::TooDeep(id)),
        None if loops.is_empty() => Ok(order),
        None => Err(LinkError::Loops(loops)),
    }
}

fn required_keys(program: &[Subschema], schema: &Subschema) -> u64 {
    let own = schema.object.iter().flat_map(|rules| {
        rules.required.iter().map(|&at| key_bit(rules.names.keys()[at].fingerprint))
    });
    let of_parts = schema.applicators.iter().map(|applicator| match applicator {
        Applicator::Also(id) => program[*id].required_keys,
        _ => 0,
    });
    own.chain(of_parts).fold(0, |all, keys| all | keys)
}

fn possible_kinds(schema: &Subschema) -> Kinds {
    let whole = if schema.takes_only_whole_decimals() { bit(TokenKind::Decimal) } else { 0 };
    let listed = [&schema.constant, &schema.choices].into_iter().flatten();
    listed.fold(schema.types.kinds() | whole, |kinds, choices| kinds & choices.kinds)
}

fn route(program: &[Subschema], id: Id, kind: TokenKind) -> KindRoute {
    let schema = &program[id];
    let here = |check| KindRoute { check, is_shared: false, target: id as u32 };
    let is_listed = schema.constant.is_some() || schema.choices.is_some();
    let mut route = match kind {
        TokenKind::Array | TokenKind::Object if is_listed => here(RouteCheck::Everything),
        TokenKind::Array if schema.array.is_some() => here(RouteCheck::Array),
        TokenKind::Object if schema.object.is_some() => here(RouteCheck::Object),
        TokenKind::Decimal if schema.takes_only_whole_decimals() => here(RouteCheck::Scalar),
        TokenKind::Integer | TokenKind::Decimal if is_listed || schema.number.is_some() => {
            here(RouteCheck::Scalar)
        }
        TokenKind::Ascii | TokenKind::Unicode | TokenKind::Escaped => {
            match (&schema.constant, &schema.choices, &schema.string) {
                (None, None, None) => ACCEPT,
                (None, None, Some(_)) => here(RouteCheck::String),
                (Some(_), None, None) | (None, Some(_), None) => here(RouteCheck::List),
                _ => here(RouteCheck::Scalar),
            }
        }
        _ => ACCEPT,
    };
    for applicator in &schema.applicators {
        route = match route_through(program, applicator, kind) {
            Some(REFUSE) => return REFUSE,
            Some(ACCEPT) => route,
            Some(next) if route == ACCEPT || route == next => next,
            _ => here(RouteCheck::Everything),
        };
    }
    KindRoute { is_shared: route.is_shared || (schema.is_shared && route != ACCEPT), ..route }
}

/// Returns the single route that is equivalent to an applicator for this kind of value, if there is
/// one.
fn route_through(
    program: &[Subschema],
    applicator: &Applicator,
    kind: TokenKind,
) -> Option<KindRoute> {
    let of = |id: Id| program[id].routes[kind as usize];
    match *applicator {
        Applicator::Also(id) => Some(of(id)),
        Applicator::Union(ref union) => {
            let mut open = union.branches.iter().map(|&id| of(id)).filter(|&route| route != REFUSE);
            if !union.exclusive && open.clone().any(|route| route == ACCEPT) {
                return Some(ACCEPT);
            }
            let Some(first) = open.next() else { return Some(REFUSE) };
            open.all(|other| other == first && !union.exclusive).then_some(first)
        }
        Applicator::Not(id) => match of(id) {
            ACCEPT => Some(REFUSE),
            REFUSE => Some(ACCEPT),
            _ => None,
        },
        Applicator::Conditional { condition, then, otherwise } => match of(condition) {
            ACCEPT => Some(of(then)),
            REFUSE => Some(of(otherwise)),
            _ => (of(then) == of(otherwise)).then(|| of(then)),
        },
        Applicator::UnevaluatedItems(_) => (kind != TokenKind::Array).then_some(ACCEPT),
        _ => (kind != TokenKind::Object).then_some(ACCEPT),
    }
}

fn gate(program: &[Subschema], id: Id) -> TokenGate {
    let route = |kind: TokenKind| program[id].routes[kind as usize];
    let open = KINDS.into_iter().filter(|&kind| route(kind) == ACCEPT).map(bit).sum();
    let scalar = |kind| {
        let KindRoute { check, target, .. } = route(kind);
        matches!(check, RouteCheck::String | RouteCheck::Scalar).then(|| &program[target as usize])
    };
    let lengths = scalar(TokenKind::Ascii).and_then(length_range);
    let (ranged, range) =
        match scalar(TokenKind::Integer).zip(scalar(TokenKind::Integer).and_then(number_range)) {
            Some((schema, range))
                if route(TokenKind::Decimal) == route(TokenKind::Integer)
                    && !schema.takes_only_whole_decimals() =>
            {
                (NUMBERS, range)
            }
            Some((_, range)) => (bit(TokenKind::Integer), range),
            None => lengths.map_or((0, (0.0, 0.0)), |range| (bit(TokenKind::Ascii), range)),
        };
    TokenGate { open, ranged, range, leads_to: program[id].leads_to, is_undeclared: false, id }
}

/// Returns the range that a number must be in, if that is all that the subschema asks of a number.
fn number_range(schema: &Subschema) -> Option<(f64, f64)> {
    let range = match (&schema.number, &schema.constant, &schema.choices) {
        (Some(rules), None, None) if rules.divisor.is_none() => Some(rules.range),
        (None, Some(only), None) | (None, None, Some(only)) if only.values.len() == 1 => {
            only.values[0].as_f64().map(|number| (number, number))
        }
        _ => None,
    };
    // From 2^53 up, a big integer and its nearest double may lie on different sides of a bound, so
    // a gate cannot decide.
    let is_exact = |bound: f64| bound.is_infinite() || bound.abs() < (1_u64 << 53) as f64;
    range.filter(|&(lowest, highest)| is_exact(lowest) && is_exact(highest))
}

/// Returns the range that a string's length must be in, if that is all that the subschema asks of a
/// string.
fn length_range(schema: &Subschema) -> Option<(f64, f64)> {
    let rules = schema.string.as_ref().filter(|rules| !rules.reads_text())?;
    (schema.constant.is_none() && schema.choices.is_none())
        .then_some((rules.characters.min as f64, rules.characters.max as f64))
}

/// Branches of a union. Each entry holds a branch's position, and the only values that the branch
/// accepts for one field or for the whole value.
type TaggedBranches<'a> = Vec<(usize, &'a Choices)>;

#[inline(never)]
fn jump(program: &[Subschema], branches: &[Id]) -> Option<Jump> {
    let mut by_field = hashed::Map::<&str, TaggedBranches>::default();
    let mut by_value = TaggedBranches::new();
    for (at, &branch) in branches.iter().enumerate() {
        by_value.extend(constants(program, branch).map(|choices| (at, choices)));
        for rules in conjuncts(program, branch).filter_map(|part| part.object.as_ref()) {
            for (key, field) in rules.names.keys().iter().zip(&rules.fields) {
                let Some(choices) = field.schema.and_then(|id| constants(program, id)) else {
                    continue;
                };
                let tagged = by_field.entry(key.name()).or_default();
                if tagged.last().is_none_or(|(last, _)| *last != at) {
                    tagged.push((at, choices));
                }
            }
        }
    }
    // Estimates how many branches a field tells apart. A field that has the same constant in all
    // branches, such as a version, is useless as a tag.
    let told_apart = |tagged: &TaggedBranches| {
        1 + tagged.windows(2).filter(|pair| pair[0].1.values != pair[1].1.values).count()
    };
    let (tag, tagged) =
        match by_field.into_iter().max_by_key(|(name, tagged)| (told_apart(tagged), *name)) {
            Some((name, tagged)) if told_apart(&tagged) > 1 => (Some(Key::new(name)), tagged),
            _ if by_value.len() >= MIN_CONSTANTS_TO_JUMP => (None, by_value),
            _ => return None,
        };
    let values = tagged.iter().flat_map(|(_, choices)| choices.values.iter().cloned());
    let constants = Choices::new(values.collect());
    let mut by_constant = vec![Vec::new(); constants.positions()];
    let mut untagged: Vec<_> = branches.iter().copied().map(Some).collect();
    for (at, choices) in tagged {
        let mut positions: Vec<_> = choices
            .values
            .iter()
            .filter_map(|value| Some(constants.position_of(value)? as u64))
            .collect();
        sort::integers(&mut positions);
        positions.dedup();
        positions
            .into_iter()
            .for_each(|position| by_constant[position as usize].push(branches[at]));
        untagged[at] = None;
    }
    let untagged = untagged.into_iter().flatten().collect();
    Some(Jump { tag, constants, branches: by_constant, untagged })
}

/// Returns a `const` or an `enum` that lists every value that the subschema accepts, if one is
/// found.
fn constants(program: &[Subschema], id: Id) -> Option<&Choices> {
    conjuncts(program, id).find_map(|part| part.constant.as_deref().or(part.choices.as_deref()))
}

/// Yields the subschema and the first few that it applies through `allOf` and references. A value
/// must pass all of them.
fn conjuncts(program: &[Subschema], id: Id) -> impl Iterator<Item = &Subschema> {
    let (mut first, mut waiting) = (Some(id), Vec::new());
    let next = move || {
        let schema = &program[first.take().or_else(|| waiting.pop())?];
        waiting.extend(schema.applicators.iter().take(MAX_PARTS_SEARCHED).filter_map(
            |applicator| if let Applicator::Also(id) = applicator { Some(*id) } else { None },
        ));
        Some(schema)
    };
    std::iter::from_fn(next).take(MAX_PARTS_SEARCHED)
}
