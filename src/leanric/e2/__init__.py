"""The E2-like interface: messages, their NumPy views and the ZeroMQ endpoint."""
