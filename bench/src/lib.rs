//! Benchmarks of cna-content beside its peers.
