"""Simulated readers and recordings, for the demo, tests and benchmarks."""
