"""Readers for users' files. `table` turns any file into named, typed columns; `sites` and `traffic` give them meaning."""
