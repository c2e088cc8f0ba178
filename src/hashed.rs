//! Hash maps and sets that keep the order of insertion.
//!
//! Each instantiation of `BTreeMap` adds 4 KB to the WebAssembly module, so the crate uses a
//! `BTreeMap` only where the keys must be sorted.

pub type Map<K, V> = indexmap::IndexMap<K, V, fnv::FnvBuildHasher>;
pub type Set<T> = indexmap::IndexSet<T, fnv::FnvBuildHasher>;
