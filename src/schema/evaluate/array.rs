//! Checks the keywords for arrays.

use super::{SchemaRun, cost};
use crate::json::TapeNode;
use crate::schema::lookup;
use crate::schema::program::{ArrayRules, Contains, TRUE};

impl SchemaRun<'_> {
    #[inline(never)]
    pub(super) fn array(&mut self, rules: &ArrayRules, array: TapeNode) -> bool {
        if !rules.count.contains(array.count()) {
            return false;
        }
        let mut items = array.elements();
        for (&id, item) in rules.prefix.iter().zip(&mut items) {
            if !self.accepts(id, item) {
                return false;
            }
        }
        if let Some(id) = rules.rest.filter(|&id| id != TRUE) {
            let gate = self.program[id].gate;
            for (passed, item) in items.enumerate() {
                if !self.admits(&gate, item) {
                    self.spend(passed);
                    return false;
                }
            }
            self.spend(array.count());
        }
        (!rules.unique || self.is_unique(array))
            && rules.contains.as_ref().is_none_or(|contains| {
                (contains.min.unwrap_or(1)..=contains.max)
                    .contains(&self.contained(contains, array))
            })
    }

    #[inline(never)]
    pub fn is_unique(&mut self, array: TapeNode) -> bool {
        if array.count() < 2 {
            return true;
        }
        let (is_unique, written) = lookup::is_unique(array);
        let sorting = cost::ALLOCATION + cost::SORTED_ITEM * array.count();
        self.spend(
            sorting + written.map_or(0, |bytes| 4 * cost::ALLOCATION + cost::WRITTEN_BYTE * bytes),
        );
        is_unique
    }

    /// Counts the items that match `contains`. It stops once further matches cannot change the
    /// verdict.
    #[inline(never)]
    pub fn contained(&mut self, contains: &Contains, array: TapeNode) -> u64 {
        let enough = contains.max.checked_add(1).unwrap_or(0).max(contains.min.unwrap_or(1));
        let (gate, mut matching) = (self.program[contains.schema].gate, 0);
        for item in array.elements() {
            if matching == enough {
                break;
            }
            self.spend(cost::GATE);
            matching += u64::from(self.admits(&gate, item));
        }
        matching
    }
}
