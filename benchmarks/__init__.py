"""Benchmarks, one folder each, run by scripts/bench."""
