"""Readers for users' files. `table` gives named, typed columns; `sites` and `traffic` give them meaning."""
