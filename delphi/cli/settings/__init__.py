"""Flags that the user has set once, in the environment or in `delphi.toml`."""
