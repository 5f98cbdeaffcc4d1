"""Fits the compute model to measured runs of a vRAN stack."""
