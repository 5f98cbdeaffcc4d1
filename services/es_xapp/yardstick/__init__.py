"""The `optimal` yardstick. It may look inside the simulator."""
