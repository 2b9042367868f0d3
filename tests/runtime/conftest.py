from pkgutil import resolve_name

import pytest

from mrc_core.runtime import cache


@pytest.fixture
def exported(tmp_path, monkeypatch):
    """An empty cache, and the models exported into it: in this process, which has torch already."""
    names = []

    def here(function, *arguments, without=()):
        if function.endswith(":export"):
            names.append(arguments[0])
        return resolve_name(function)(*arguments)

    monkeypatch.setenv("MRC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_in_subprocess", here)
    return names
