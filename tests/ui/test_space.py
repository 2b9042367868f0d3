import json
import os
import shlex
import socket
import subprocess
import sys
from importlib import metadata

import pytest
import yaml
from checks import assert_refused
from huggingface_hub.utils import filter_repo_objects
from packaging.requirements import Requirement

from mrc_core.errors import MrcError
from mrc_core.law.passage import Passage
from mrc_core.search.index import Index
from mrc_core.ui.space import requirements, write_space


def card(folder):
    return yaml.safe_load((folder / "README.md").read_text("utf-8").split("---\n")[1])


def test_a_gradio_space_carries_the_package_and_asks_for_cpu_torch(tmp_path, mrc):
    folder = tmp_path / "space"
    assert mrc("space", folder).returncode == 0
    needed = (folder / "requirements.txt").read_text().splitlines()
    assert f"gradio=={card(folder)['sdk_version']}" in needed
    assert isinstance(card(folder)["python_version"], str)  # Or 3.10 would be 3.1.
    assert (folder / card(folder)["app_file"]).is_file()
    index, torch = (folder / "pre-requirements.txt").read_text().splitlines()
    assert index.endswith("/whl/cpu")
    assert torch in needed
    large = {path.suffix for path in folder.rglob("*") if path.stat().st_size > 5e6}
    assert large == {".safetensors"}
    assert "*.safetensors filter=lfs" in (folder / ".gitattributes").read_text()

    where = "from mrc_core.paths import resource; print(resource('assets', 'reader'))"
    environment = os.environ | {"PYTHONPATH": str(folder)}
    found = subprocess.check_output(
        [sys.executable, "-c", where], cwd=folder, env=environment, text=True
    )
    assert found.strip() == str(folder / "mrc_core" / "_files" / "assets" / "reader")


def test_a_docker_space_serves_the_app_with_its_index(tmp_path):
    Index.build([Passage("기한은 석 달이다.")]).save(tmp_path / "index")
    folder = tmp_path / "space"
    write_space(folder)
    (folder / "notes.txt").write_text("mine")
    write_space(folder, sdk="docker", index=tmp_path / "index")
    assert (folder / "notes.txt").read_text() == "mine"
    assert not (folder / "app.py").exists()
    dockerfile = (folder / "Dockerfile").read_text("utf-8")
    command = json.loads(dockerfile.rpartition("CMD ")[2])
    assert command[command.index("--port") + 1] == str(card(folder)["app_port"]) == "7860"
    assert Index.load(folder / command[command.index("--index") + 1]).search("기한")
    for words in "-u 1000", "jre", "XSRF_PROTECTION=false":
        assert words in dockerfile
    for name in "app.py", "pages/5_Label.py", ".streamlit/config.toml":
        assert (folder / "mrc_core" / "_files" / name).is_file()


def test_the_upload_command_takes_a_withdrawn_index_off_the_space(tmp_path):
    write_space(tmp_path)
    lines = (tmp_path / "README.md").read_text("utf-8").splitlines()
    words = shlex.split(next(line for line in lines if line.startswith("hf upload")))
    patterns = [words[place + 1] for place, word in enumerate(words) if word == "--delete"]
    earlier = ["index/index.safetensors", "mrc_core/ui/gone.py", "notes.txt"]
    assert list(filter_repo_objects(earlier, allow_patterns=patterns)) == earlier[:2]


def test_the_requirements_leave_room_for_the_extras_that_spaces_adds():
    ours = {wanted.name: wanted.specifier for wanted in map(Requirement, requirements("gradio"))}
    for theirs in map(Requirement, metadata.requires("gradio")):
        if theirs.marker and theirs.name in ours:
            both = ours[theirs.name] & theirs.specifier
            assert any(bound.version in both for bound in both), theirs


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    (tmp_path / "app.py").write_text("mine")
    with pytest.raises(MrcError, match="choose another folder"):
        write_space(tmp_path)
    with pytest.raises(MrcError, match="not an index"):
        write_space(tmp_path / "new", index=tmp_path)
    with pytest.raises(MrcError, match="docker for the Streamlit app"):
        write_space(tmp_path / "new", sdk="streamlit")
    assert [path.name for path in tmp_path.iterdir()] == ["app.py"]


def test_a_port_in_use_is_refused_in_one_line(mrc):
    with socket.create_server(("localhost", 0)) as taken:
        assert_refused(mrc("app", "--port", taken.getsockname()[1]), "Cannot listen")
