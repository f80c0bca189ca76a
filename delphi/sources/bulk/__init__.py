"""Builds and updates a data folder from the SEC's nightly bulk archives."""
