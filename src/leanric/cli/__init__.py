"""The leanric command."""
