"""The calls that were made and how they turned out, and the monthly run that adds to them."""
