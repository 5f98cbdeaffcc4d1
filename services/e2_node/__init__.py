"""The E2 node: the simulator on the bus."""
