"""The folders in which Delphi keeps its caches and the user's journal."""

import os
from pathlib import Path


def home() -> Path:
    """`DELPHI_HOME`, or the platform's cache folder."""
    from platformdirs import user_cache_path

    return _chosen() or user_cache_path("delphi", appauthor=False)


def data_home() -> Path:
    """`DELPHI_HOME`, or the platform's data folder: a cache may be emptied, and a journal cannot be made again."""
    from platformdirs import user_data_path

    return _chosen() or user_data_path("delphi", appauthor=False)


def expanded(place: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(place))  # noqa: PTH111 - Path.expanduser raises on an unknown user


def _chosen() -> Path | None:
    chosen = os.environ.get("DELPHI_HOME", "").strip()
    return expanded(chosen) if chosen else None
