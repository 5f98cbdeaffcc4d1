"""Seeded faults against the real services. `make soak` runs it, and docs/reliability.md gives the method."""
