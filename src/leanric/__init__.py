"""A small O-RAN near-RT RIC, its simulator and its xApp SDK."""
