"""A watch on every note in a folder: what has happened to each company since."""
