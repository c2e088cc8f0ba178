//! Remembers the lists of keys that objects often have. A queue carries few, over and over.
//!
//! An object of a known shape has its keys compared instead of scanned, cannot have one twice, has
//! its fields' checks looked up once, and is built in JavaScript by code of its own. Every
//! table here is bounded, since the keys are the sender's choice.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::key::Key;
use super::simd::{self, CHUNK, Pair};
use super::tape::{Keys, Token};

/// When either table is full, all shapes are forgotten and those still in use are learned again.
const MAX_SHAPES: usize = 2048;
const MAX_STEPS: usize = 16_384;
/// V8 makes a slower kind of object for more.
const MAX_KEYS: usize = 127;
const MAX_KEY_BYTES: usize = 4096;
/// How many different keys may follow the same ones. They are tried in turn.
const MAX_ALTERNATIVES: usize = 32;
/// Compiling a constructor costs as much as building some hundred objects without one.
const SIGHTINGS_TO_LEARN: u16 = 32;
const MAX_LEARNED_PER_MESSAGE: usize = 4;
const FIRST_STEPS: usize = 256;
/// Few enough that rare shapes drive each other out. Their code would never get hot.
const CANDIDATES: usize = 512;

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);

#[derive(Default)]
pub struct Shape {
    /// Tells this shape from every other, also on another tape. It is never 0.
    pub serial: u64,
    /// None of them needs an escape in JSON.
    pub keys: Vec<Key>,
    /// For the position of a member that was left out, the slot of the shape without it.
    variants: Vec<(usize, u16)>,
}

impl Shape {
    pub(crate) fn new(names: &[&str]) -> Self {
        let keys = names.iter().map(|name| Key::new(name)).collect();
        Self { serial: NEXT_SERIAL.fetch_add(1, Relaxed), keys, variants: Vec::new() }
    }
}

/// A key as it stands in a message, with its quotes and its colon.
pub(crate) struct KeyText {
    pub head: Pair,
    /// A bit for each byte of `head` that is part of the text.
    head_mask: u32,
    pub tail: Box<[u8]>,
    pub len: usize,
    /// As at the start of a message.
    token: Token,
}

impl KeyText {
    pub fn new(key: &Key) -> Self {
        let text = [b"\"", key.name().as_bytes(), b"\":"].concat();
        let (start, tail) = text.split_at(text.len().min(2 * CHUNK));
        let mut head = [0; 2 * CHUNK];
        head[..start.len()].copy_from_slice(start);
        let head_mask = ((1_u64 << start.len()) - 1) as u32;
        let token =
            Token { tag: key.fingerprint, ..Token::new(key.kind, 0, [1, key.name().len()]) };
        Self { head, head_mask, tail: tail.into(), len: text.len(), token }
    }

    #[inline(always)]
    pub fn token_at(&self, quote: usize) -> Token {
        self.token.moved_by(quote)
    }

    #[inline(always)]
    fn head_is(&self, head: &Pair) -> bool {
        !simd::equal_pairs(head, &self.head) & self.head_mask == 0
    }
}

/// Not the index of any step.
pub(crate) const NO_STEP: u16 = u16::MAX;

/// One key in the tree of all known shapes, in which shapes that begin alike share their steps.
/// So an optional field or a union costs a comparison or two, and never a second look at an object.
pub(crate) struct Step {
    pub key: KeyText,
    /// The step to try for the key after this one.
    pub next: u16,
    /// The step to try if this is not the key.
    other: u16,
    /// Of the shape that ends with this key, or 0.
    pub slot: u16,
}

#[derive(Default)]
pub(crate) struct KeyTree {
    /// By [`opening`].
    first: Vec<u16>,
    steps: Vec<Step>,
}

/// A hash of the three bytes after a key's opening quote, which for a key of one byte end at the colon.
#[inline(always)]
fn opening(text: [u8; 4]) -> usize {
    ((u32::from_le_bytes(text) >> 8).wrapping_mul(0x9E37_79B1) >> 24) as usize
}

impl KeyTree {
    /// The step to try for an object's first key, given its first bytes.
    #[inline(always)]
    pub fn first(&self, text: [u8; 4]) -> u16 {
        self.first[opening(text)]
    }

    /// `step`, if its key is short and `text` begins with it. That is so nearly every time.
    #[inline(always)]
    pub fn expected(&self, step: u16, text: &Pair) -> Option<&Step> {
        let step = self.steps.get(usize::from(step))?;
        (step.key.head_is(text) && step.key.tail.is_empty()).then_some(step)
    }

    /// The one of `step` and its alternatives whose key `text` begins with.
    #[inline(always)]
    pub fn find(&self, mut step: u16, text: &[u8]) -> Option<&Step> {
        let (head, rest) = text.split_first_chunk()?;
        loop {
            let candidate @ Step { key, .. } = self.steps.get(usize::from(step))?;
            if key.head_is(head) && (key.tail.is_empty() || rest.starts_with(&key.tail)) {
                return Some(candidate);
            }
            step = candidate.other;
        }
    }

    /// The last step of a list of keys. None if one of them has too many alternatives already.
    fn insert(&mut self, keys: &[Key]) -> Option<&mut Step> {
        let mut last: Option<usize> = None;
        for key in keys.iter().map(KeyText::new) {
            let bucket = opening(*key.head.first_chunk()?);
            let first = last.map_or(self.first[bucket], |last| self.steps[last].next);
            let known = |step: u16| (step != NO_STEP).then_some(usize::from(step));
            let alternatives: Vec<_> =
                std::iter::successors(known(first), |&step| known(self.steps[step].other))
                    .collect();
            let is_it = |text: &KeyText| text.head == key.head && text.tail == key.tail;
            if let Some(&step) = alternatives.iter().find(|&&step| is_it(&self.steps[step].key)) {
                last = Some(step);
                continue;
            }
            if alternatives.len() == MAX_ALTERNATIVES {
                return None;
            }
            // At the end, since the most frequent shapes are learned first.
            let added = self.steps.len();
            *match (alternatives.last(), last) {
                (Some(&sibling), _) => &mut self.steps[sibling].other,
                (None, Some(parent)) => &mut self.steps[parent].next,
                (None, None) => &mut self.first[bucket],
            } = added as u16;
            self.steps.push(Step { key, next: NO_STEP, other: NO_STEP, slot: 0 });
            last = Some(added);
        }
        Some(&mut self.steps[last?])
    }
}

#[derive(Default)]
pub struct Shapes {
    /// Slot 0 stays empty, and means no shape. It is emptied only between messages, so that a slot
    /// means one thing on a whole tape.
    pub slots: Vec<Shape>,
    /// Counts the times that all slots were emptied.
    pub generation: usize,
    pub(crate) tree: KeyTree,
    pub(crate) sightings: Sightings,
}

impl Shapes {
    /// The slot for the objects of `slot` whose member at `position` is left out. It only tells
    /// JavaScript's constructors apart, and so has no keys. It is 0 if there is no room.
    #[inline(always)]
    pub(super) fn without(&mut self, slot: u16, position: usize) -> u16 {
        let variants = &self.slots[usize::from(slot)].variants;
        match variants.iter().find(|(at, _)| *at == position) {
            Some(&(_, known)) => known,
            None => self.add_variant(slot, position),
        }
    }

    #[cold]
    #[inline(never)]
    fn add_variant(&mut self, slot: u16, position: usize) -> u16 {
        let next = self.slots.len();
        if slot == 0 || next >= 2 * MAX_SHAPES {
            return 0;
        }
        self.slots[usize::from(slot)].variants.push((position, next as u16));
        self.slots.push(Shape::default());
        next as u16
    }

    #[inline(always)]
    pub(crate) fn begin_message(&mut self) {
        if self.tree.first.is_empty() || !self.sightings.learned.is_empty() {
            self.settle();
        }
    }

    #[cold]
    #[inline(never)]
    fn settle(&mut self) {
        if self.tree.first.is_empty()
            || self.slots.len() >= MAX_SHAPES
            || self.tree.steps.len() >= MAX_STEPS
        {
            self.slots = vec![Shape::default()];
            self.tree = KeyTree { first: vec![NO_STEP; FIRST_STEPS], steps: Vec::new() };
            self.generation += 1;
        }
        for shape in self.sightings.learned.drain(..) {
            if let Some(last) = self.tree.insert(&shape.keys).filter(|last| last.slot == 0) {
                last.slot = self.slots.len() as u16;
                self.slots.push(shape);
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Sightings {
    /// The hash of a list of keys that has no shape, and its score.
    candidates: Vec<(u16, u16)>,
    learned: Vec<Shape>,
}

impl Sightings {
    /// Counts an object of no known shape. Its keys must all differ.
    pub fn count(&mut self, bytes: &[u8], keys: Keys) {
        if keys.len() > MAX_KEYS {
            return;
        }
        let mix = |hash: u16, (_, key): (_, &Token)| hash.wrapping_mul(31).wrapping_add(key.tag);
        let hash = keys.clone().fold(0, mix);
        self.candidates.resize(CANDIDATES, (0, 0));
        let (candidate, score) = &mut self.candidates[usize::from(hash) % CANDIDATES];
        // A sighting gains more than a rival's takes away, so two that share a place are both learned.
        if *candidate == hash || *score == 0 {
            (*candidate, *score) = (hash, score.saturating_add(2));
        } else {
            *score -= 1;
        }
        if *score >= 2 * SIGHTINGS_TO_LEARN && self.learned.len() < MAX_LEARNED_PER_MESSAGE {
            *score = 0;
            self.learned.extend(learn(bytes, keys));
        }
    }
}

#[cold]
fn learn(bytes: &[u8], keys: Keys) -> Option<Shape> {
    let names = keys.map(|(_, key)| str::from_utf8(key.string(bytes)).ok());
    let names: Vec<_> = names.collect::<Option<_>>()?;
    let text = names.concat();
    let needs_escape = text.contains(|c| matches!(c, '"' | '\\' | ..' '));
    (text.len() <= MAX_KEY_BYTES && !needs_escape).then(|| Shape::new(&names))
}
