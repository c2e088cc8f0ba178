//! Maps and sets that keep the order of insertion. Each type of `BTreeMap` would add 4 KB to the
//! module, so that is used only where the order of the keys matters.

pub type Map<K, V> = indexmap::IndexMap<K, V, fnv::FnvBuildHasher>;
pub type Set<T> = indexmap::IndexSet<T, fnv::FnvBuildHasher>;
