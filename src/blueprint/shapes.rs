//! Recognises objects with the same keys in the same order, which JavaScript can then build from
//! one object literal. Every part is bounded, since the keys are the sender's choice.

use crate::key::Key;
use crate::tape::Node;

/// Equal to the length of the table in js/boundary/build-value.ts.
const SLOTS: usize = 512;
/// How many neighbouring slots a shape may stand in.
const WAYS: usize = 4;
const MAX_KEYS: usize = 64;
const MAX_KEY_BYTES: usize = 2048;
/// Compiling a constructor costs as much as building some hundred objects without one.
const SIGHTINGS_TO_LEARN: u32 = 32;
const MAX_LEARNED_PER_MESSAGE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Sighting {
    Known(u32),
    Learned(u32),
    Rare,
}

#[derive(Default)]
struct Slot {
    hash: u32,
    keys: Vec<Key>,
}

#[derive(Clone, Copy, Default)]
struct Candidate {
    hash: u32,
    sightings: u32,
}

pub struct Shapes {
    slots: Vec<Slot>,
    candidates: Vec<Candidate>,
    learned_in_message: usize,
}

impl Default for Shapes {
    fn default() -> Self {
        Self {
            slots: std::iter::repeat_with(Slot::default).take(SLOTS).collect(),
            candidates: vec![Candidate::default(); 8 * SLOTS],
            learned_in_message: 0,
        }
    }
}

impl Shapes {
    pub fn begin_message(&mut self) {
        self.learned_in_message = 0;
    }

    #[inline(always)]
    pub fn sight(&mut self, object: Node) -> Sighting {
        if !(1..=MAX_KEYS).contains(&object.count()) {
            return Sighting::Rare;
        }
        let hash = object.members().fold(1, |hash: u32, (key, _)| {
            (hash.rotate_left(15) ^ u32::from(key.token.fingerprint)).wrapping_mul(0x9E37_79B1)
        });
        for index in ways(hash) {
            let Slot { hash: known, keys } = &self.slots[index];
            if *known == hash
                && keys.len() == object.count()
                && keys.iter().zip(object.members()).all(|(wanted, (key, _))| wanted.matches(key))
            {
                return Sighting::Known(index as u32);
            }
        }
        self.consider(hash, object)
    }

    #[inline(never)]
    fn consider(&mut self, hash: u32, object: Node) -> Sighting {
        let candidate = &mut self.candidates[(hash >> 20) as usize];
        if candidate.hash != hash {
            *candidate = Candidate { hash, sightings: 0 };
        }
        candidate.sightings = candidate.sightings.saturating_add(1);
        if candidate.sightings < SIGHTINGS_TO_LEARN
            || self.learned_in_message == MAX_LEARNED_PER_MESSAGE
            || object.members().map(|(key, _)| key.text().len()).sum::<usize>() > MAX_KEY_BYTES
        {
            return Sighting::Rare;
        }
        candidate.sightings = 0;
        self.learned_in_message += 1;
        let free = ways(hash).find(|&index| self.slots[index].keys.is_empty());
        let index = free.or(ways(hash).nth(hash as usize % WAYS)).unwrap_or_default();
        self.slots[index] =
            Slot { hash, keys: object.members().map(|(key, _)| Key::new(key.text())).collect() };
        Sighting::Learned(index as u32)
    }
}

#[inline(always)]
fn ways(hash: u32) -> impl Iterator<Item = usize> {
    (0..WAYS).map(move |way| ((hash >> 23) as usize + way) % SLOTS)
}
