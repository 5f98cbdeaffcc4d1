"""How `vrain` learns, offline and in the live xApp. It needs the `train` extra."""
