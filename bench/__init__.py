"""Benchmarks of ada-pa beside its peers. Run them with ./dev bench."""
