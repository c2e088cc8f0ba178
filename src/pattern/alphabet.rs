//! Partitions all code points into equivalence classes. A pattern cannot tell two members of one
//! class apart.

use super::CharSet;
use super::set::CODE_POINTS;
use crate::json::sort;

pub struct Alphabet {
    /// The first code point of each contiguous range, and the range's class. Classes are numbered
    /// in order of first appearance, so an ASCII character's class is below 128.
    stretches: Vec<(u32, u32)>,
    pub classes: usize,
}

impl Alphabet {
    pub fn new(sets: &[CharSet]) -> Self {
        let ranges = sets.iter().flat_map(CharSet::ranges);
        let mut stretches = vec![(0, 0), (CODE_POINTS, 0)];
        stretches.extend(ranges.flat_map(|&(first, last)| [(first, 0), (last + 1, 0)]));
        stretches = sort::sorted(stretches);
        stretches.dedup();

        // Each set moves the stretches that it covers from their class to a new one.
        let mut moved_to = vec![0];
        for set in sets {
            let first_new = moved_to.len() as u32;
            for &(first, last) in set.ranges() {
                let from = stretches.partition_point(|stretch| stretch.0 < first);
                for (_, class) in stretches[from..].iter_mut().take_while(|s| s.0 <= last) {
                    if moved_to[*class as usize] < first_new {
                        moved_to[*class as usize] = moved_to.len() as u32;
                        moved_to.push(0);
                    }
                    *class = moved_to[*class as usize];
                }
            }
        }

        let mut numbers = vec![None; moved_to.len()];
        let mut classes = 0;
        for (_, class) in &mut stretches {
            *class = *numbers[*class as usize].get_or_insert_with(|| {
                classes += 1;
                classes - 1
            });
        }
        Self { stretches, classes: classes as usize }
    }

    pub fn class(&self, character: char) -> usize {
        let after = self.stretches.partition_point(|stretch| stretch.0 <= character.into());
        self.stretches[after - 1].1 as usize
    }

    /// How many comparisons `class` makes.
    pub fn depth(&self) -> usize {
        self.stretches.len().ilog2() as usize + 1
    }
}
