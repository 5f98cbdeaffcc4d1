"""The near-RT RIC: it routes reports, arbitrates controls and serves REST."""
