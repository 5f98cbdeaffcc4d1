"""What `leanric compare --out` writes."""
