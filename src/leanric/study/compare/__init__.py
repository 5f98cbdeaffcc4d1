"""Several policies on the same seeds, with confidence intervals."""
