"""A regular package, so that no `tests` that a dependency installs, as mobile-env does, can hide this one."""
