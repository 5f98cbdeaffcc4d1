"""Reproduces vrAIn's evaluation: `make reproduce-vran`."""
