"""Tells one installation of Delphi from another, even under one version number."""

import hashlib
from functools import cache
from pathlib import Path

from delphi.bundled import bundled

_SOURCES = (".py", ".toml", ".txt", ".json")


@cache
def code_digest() -> str:
    """Of all the code, tables, templates and fixtures, which is all of Delphi that a result depends on."""
    package, digest = Path(__file__).parent, hashlib.sha256()
    shipped = [bundled("fixtures"), bundled("templates")]
    for folder in (package, package.parent / "engines", *shipped):
        for path in sorted(folder.rglob("*")):
            own = folder in shipped or (path.suffix in _SOURCES and not any(map(path.is_relative_to, shipped)))
            if own and path.is_file() and not path.name.startswith("."):
                digest.update(f"{path.relative_to(folder).as_posix()}\0".encode() + path.read_bytes())
    return digest.hexdigest()
