"""The scenario schema, the built-in scenarios and the readers for users' files."""
