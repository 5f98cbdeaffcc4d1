"""Arbitration between controllers. It has no sockets and no clock."""
