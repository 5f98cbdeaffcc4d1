"""Trains `cell-dqn`. It may use the simulator."""
