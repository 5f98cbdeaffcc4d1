"""Plans for one snapshot, in which only signal and UEs a cell count."""
