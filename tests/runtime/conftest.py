import pytest

from mrc_core.runtime import cache
from mrc_core.runtime.export import export


@pytest.fixture
def exported(tmp_path, monkeypatch):
    """An empty cache, and the models exported into it: in this process, which has torch already."""
    names = []

    def here(checkpoint, task, folder):
        names.append(checkpoint.name)
        export(checkpoint, task, folder)

    monkeypatch.setenv("MRC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_export_in_subprocess", here)
    return names
