//! Remembers the lists of keys that objects often have. A queue carries few, over and over.
//!
//! An object of a known shape has its keys compared instead of scanned, cannot have one twice,
//! needs no sorting, and is built in JavaScript from one object literal. Every table here is
//! bounded, since the keys are the sender's choice.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::key::{Key, utf16_order};
use super::tape::Keys;

/// Equal to the length of the table in js/boundary/core.ts. Slot 0 stays empty, and means no shape.
pub const SLOTS: usize = 512;
/// How many neighbouring slots a shape may stand in.
const WAYS: usize = 4;
const GUESSES: usize = 256;
const MAX_KEYS: usize = 64;
const MAX_KEY_BYTES: usize = 2048;
/// Compiling a constructor costs as much as building some hundred objects without one.
const SIGHTINGS_TO_LEARN: u32 = 32;
const MAX_LEARNED_PER_MESSAGE: usize = 4;

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);

#[derive(Default)]
pub struct Shape {
    /// Tells this shape from every other, also on another tape. It is never 0.
    pub serial: u64,
    hash: u16,
    /// None of them needs an escape in JSON.
    pub keys: Vec<Key>,
    /// The positions of the keys, in the order in which they are published.
    pub canonical_order: Vec<usize>,
}

#[derive(Default)]
pub struct Shapes {
    /// Changes only between messages, so that a slot means one thing on a whole tape.
    pub slots: Vec<Shape>,
    pub sightings: Sightings,
}

#[derive(Default)]
pub struct Sightings {
    /// The slot of the last object that began in a certain way.
    guesses: Vec<u16>,
    /// A hash that has no slot, and how often it has come.
    candidates: Vec<(u16, u32)>,
    learned: Vec<Shape>,
}

impl Shape {
    #[cold]
    fn new(hash: u16, bytes: &[u8], keys: Keys) -> Option<Self> {
        let names = keys.map(|(_, key)| str::from_utf8(key.string(bytes)).ok());
        let names: Vec<_> = names.collect::<Option<_>>()?;
        let text = names.concat();
        if text.len() > MAX_KEY_BYTES || text.contains(|c| matches!(c, '"' | '\\' | ..' ')) {
            return None;
        }
        let serial = NEXT_SERIAL.fetch_add(1, Relaxed);
        let mut canonical_order: Vec<_> = (0..names.len()).collect();
        canonical_order.sort_unstable_by(|&a, &b| utf16_order(names[a], names[b]));
        Some(Self {
            serial,
            hash,
            keys: names.into_iter().map(Key::new).collect(),
            canonical_order,
        })
    }
}

impl Shapes {
    #[inline(always)]
    pub fn begin_message(&mut self) {
        if self.slots.is_empty() || !self.sightings.learned.is_empty() {
            self.settle();
        }
    }

    #[cold]
    fn settle(&mut self) {
        self.slots.resize_with(SLOTS, Shape::default);
        self.sightings.guesses.resize(GUESSES, 0);
        self.sightings.candidates.resize(8 * SLOTS, (0, 0));
        for shape in self.sightings.learned.drain(..) {
            let free = ways(shape.hash).find(|&slot| self.slots[slot].keys.is_empty());
            let slot = free.or(ways(shape.hash).nth(shape.serial as usize % WAYS));
            self.slots[slot.expect("there are that many ways")] = shape;
        }
    }
}

impl Sightings {
    /// The slot to expect for an object at `depth`, given the first bytes of its first key.
    #[inline(always)]
    pub fn guess(&mut self, opening: [u8; 4], depth: usize) -> &mut u16 {
        let mixed =
            u32::from_le_bytes(opening).wrapping_add(depth as u32).wrapping_mul(0x9E37_79B1);
        &mut self.guesses[(mixed >> 24) as usize]
    }

    /// Counts an object of no known shape. Its keys must all differ.
    pub fn count(&mut self, bytes: &[u8], keys: Keys) {
        let Some(hash) = hash(keys.clone()) else { return };
        let (candidate, count) = &mut self.candidates[usize::from(hash >> 4)];
        *count = if *candidate == hash { count.saturating_add(1) } else { 1 };
        *candidate = hash;
        if *count >= SIGHTINGS_TO_LEARN
            && self.learned.len() < MAX_LEARNED_PER_MESSAGE
            && self.learned.iter().all(|shape| shape.hash != hash)
        {
            *count = 0;
            self.learned.extend(Shape::new(hash, bytes, keys));
        }
    }
}

/// The slot of the shape that has just these keys.
pub fn find(slots: &[Shape], bytes: &[u8], keys: Keys) -> Option<u16> {
    let hash = hash(keys.clone())?;
    let holds = |shape: &Shape| {
        shape.hash == hash
            && shape.keys.len() == keys.len()
            && shape.keys.iter().zip(keys.clone()).all(|(known, (_, key))| known.is(bytes, key))
    };
    ways(hash).find(|&slot| holds(&slots[slot])).map(|slot| slot as u16)
}

/// None if there are too many keys for a shape.
fn hash(keys: Keys) -> Option<u16> {
    (keys.len() <= MAX_KEYS)
        .then(|| keys.fold(0, |hash: u16, (_, key)| hash.wrapping_mul(31).wrapping_add(key.tag)))
}

fn ways(hash: u16) -> impl Iterator<Item = usize> {
    (0..WAYS).map(move |way| 1 + (usize::from(hash >> 7) + way) % (SLOTS - 1))
}
