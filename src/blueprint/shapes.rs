//! Recognises objects with the same keys in the same order, which JavaScript can then build from
//! one object literal. Every part is bounded, since the keys are the sender's choice.

use crate::key::Key;
use crate::tape::Node;

/// Equal to the length of the table in js/boundary/core.ts.
const SLOTS: usize = 512;
/// How many neighbouring slots a shape may stand in.
const WAYS: usize = 4;
const MAX_KEYS: usize = 64;
const MAX_KEY_BYTES: usize = 2048;
/// Compiling a constructor costs as much as building some hundred objects without one.
const SIGHTINGS_TO_LEARN: u32 = 32;
const MAX_LEARNED_PER_MESSAGE: usize = 4;

pub enum Sighting {
    Known(u32),
    Learned(u32),
    Rare,
}

#[derive(Default)]
struct Slot {
    hash: u16,
    keys: Vec<Key>,
}

impl Slot {
    #[inline(always)]
    fn holds(&self, object: Node) -> bool {
        for (wanted, (key, _)) in self.keys.iter().zip(object.members()) {
            if !wanted.equals(key) {
                return false;
            }
        }
        self.keys.len() == object.count()
    }
}

#[derive(Clone, Copy, Default)]
struct Candidate {
    hash: u16,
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
        let hash = object.token.fingerprint;
        for index in ways(hash) {
            let slot = &self.slots[index];
            if slot.hash == hash && slot.holds(object) {
                return Sighting::Known(index as u32);
            }
        }
        self.consider(hash, object)
    }

    #[inline(never)]
    fn consider(&mut self, hash: u16, object: Node) -> Sighting {
        let candidate = &mut self.candidates[usize::from(hash >> 4)];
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
        let index = free.or(ways(hash).nth(usize::from(hash) % WAYS)).unwrap_or_default();
        self.slots[index] =
            Slot { hash, keys: object.members().map(|(key, _)| Key::new(key.text())).collect() };
        Sighting::Learned(index as u32)
    }
}

#[inline(always)]
fn ways(hash: u16) -> impl Iterator<Item = usize> {
    (0..WAYS).map(move |way| (usize::from(hash >> 7) + way) % SLOTS)
}
