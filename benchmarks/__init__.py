"""Benchmarks. `make bench` runs those of a city day and of the loop."""
