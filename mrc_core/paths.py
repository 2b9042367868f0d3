"""Where the project's own files, its cache and the user's default index are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent


def resource(*parts: str) -> Path:
    """A shipped file, such as `resource("assets", "reader")` or `resource("app.py")`.

    The checkout comes first, because an editable install keeps a frozen copy of these files.
    """
    checkout = _PACKAGE.parent
    in_checkout = (checkout / "pyproject.toml").is_file() and (checkout / "assets").is_dir()
    return (checkout if in_checkout else _PACKAGE / "_files").joinpath(*parts)


def cache_dir() -> Path:
    """Exported models and other things that can be made again."""
    return Path(os.environ.get("MRC_CACHE") or platformdirs.user_cache_dir("patent-mrc"))


def home_dir() -> Path:
    """The downloaded statutes, the default index and the user's labels."""
    return Path(os.environ.get("MRC_HOME") or platformdirs.user_data_dir("patent-mrc"))


def statutes_dir() -> Path:
    """The copy of the statutes that `mrc statutes` keeps."""
    return home_dir() / "statutes"
