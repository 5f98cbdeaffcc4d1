"""Batch runs of a scenario beside its baseline."""
