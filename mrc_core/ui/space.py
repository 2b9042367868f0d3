"""`mrc space`: a folder that is ready to push as a Hugging Face Space."""

import json
import re
import shutil
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import yaml

import mrc_core
from mrc_core.errors import MrcError
from mrc_core.files import read_stored_json, temporary_path
from mrc_core.paths import resource
from mrc_core.search.store import INDEX_FILE, read_index
from mrc_core.ui.hosting import PUBLIC_LIMITS

FORMAT_VERSION = 1
MARKER = "space.json"

_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_CPU_TORCH = "https://download.pytorch.org/whl/cpu"
_SHIPPED = ("app.py", "pages", ".streamlit", "assets")
_OURS = (
    "mrc_core",
    "index",
    "app.py",
    "Dockerfile",
    "README.md",
    "requirements.txt",
    "pre-requirements.txt",
    ".gitattributes",
    ".gitignore",
    MARKER,
)
_UNUSED = {"gradio": {"streamlit", "plotly", "mcp"}, "docker": {"gradio", "mcp"}}
# A Gradio Space also installs `gradio[oauth,mcp]`, which caps pydantic.
_UNPINNED = {"gradio": {"pydantic"}, "docker": set()}
_ANALYZERS = {"gradio": ["kiwipiepy"], "docker": ["kiwipiepy", "konlpy"]}

_APP = '''\
"""Starts the Gradio demo of patent-mrc."""

import os
from pathlib import Path

from mrc_core.ui.demo import serve

HERE = Path(__file__).resolve().parent

if (HERE / "index").is_dir():
    os.environ["MRC_INDEX"] = str(HERE / "index")

serve(
    "0.0.0.0" if "SPACE_ID" in os.environ else "localhost",
    int(os.environ.get("GRADIO_SERVER_PORT", "7860")),
)
'''

_DOCKERFILE = """\
FROM python:{python}-slim

# Java is for the OKT analyzer.
RUN apt-get update \\
    && apt-get install -y --no-install-recommends default-jre-headless \\
    && rm -rf /var/lib/apt/lists/*

# A Space runs as user 1000.
RUN useradd -m -u 1000 user
USER user
ENV HOME=/home/user PATH=/home/user/.local/bin:$PATH PYTHONPATH=/home/user/app
WORKDIR /home/user/app

COPY --chown=user pre-requirements.txt requirements.txt ./
RUN pip install --no-cache-dir -r pre-requirements.txt \\
    && pip install --no-cache-dir -r requirements.txt
COPY --chown=user . .

# Download and export the model now, so that no visitor waits for it.
# The second try is for a machine with too little memory for the default reader.
RUN python -m mrc_core ask "특허권의 존속기간은?" \\
    || python -m mrc_core ask "특허권의 존속기간은?" --model fast

# Browsers withhold Streamlit's cookie inside the Space's frame, and uploads would fail.
ENV STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION=false STREAMLIT_SERVER_MAX_UPLOAD_SIZE={megabytes}
EXPOSE 7860
CMD {command}
"""

_README = """\
# 특허 상담 기계독해 · Patent consultation reader

Ask about Korean patents, trademarks and designs in everyday Korean, and see how tokenizers cut the
answer. This is information, not legal advice. Do not enter an invention that is not filed yet.

`mrc space` wrote this folder. To publish it, create a Space with the {sdk} SDK and run here:

```sh
hf upload USER/SPACE . --repo-type space --delete "index/*" --delete "mrc_core/*"
```

Without `--delete`, an index that you have since left out would stay on the Space.
"""


def write_space(folder: Path, *, sdk: str = "gradio", index: Path | None = None) -> None:
    """Write a new folder, or renew our own files in an earlier one or in a Space's fresh clone."""
    if sdk not in _UNUSED:
        raise MrcError(f"Unknown SDK {sdk!r}: choose gradio, or docker for the Streamlit app.")
    _check_target(folder)
    if index:
        read_index(index)
    draft = temporary_path(folder.resolve().parent)
    try:
        _fill(draft, sdk, index)
        folder.mkdir(exist_ok=True)
        for name in _OURS:
            if (folder / name).exists():
                (folder / name).rename(draft / f"old-{name}")
            if (draft / name).exists():
                (draft / name).rename(folder / name)
    except OSError as error:
        raise MrcError(f"Cannot write {folder}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def requirements(sdk: str) -> list[str]:
    """What the package needs, pinned to the versions that run here."""
    project = resource("pyproject.toml")
    if project.exists():  # An editable install's metadata may be older than the checkout.
        needed = tomllib.loads(project.read_text("utf-8"))["project"]["dependencies"]
    else:
        needed = [line for line in metadata.requires("patent-mrc") or () if "extra ==" not in line]
    lines = {re.split(r"[^\w.-]", line)[0].lower(): line for line in [*needed, *_ANALYZERS[sdk]]}
    return [
        line if name in _UNPINNED[sdk] else _pinned(name, line)
        for name, line in sorted(lines.items())
        if name not in _UNUSED[sdk]
    ]


def _check_target(folder: Path) -> None:
    if (folder / MARKER).is_file():
        read_stored_json(folder / MARKER, FORMAT_VERSION, f"The Space {folder}")
    elif folder.exists():
        clone = {".git", ".gitattributes", "README.md"} if (folder / ".git").is_dir() else set()
        if not folder.is_dir() or {path.name for path in folder.iterdir()} - clone:
            raise MrcError(f"{folder} exists and is not from `mrc space`; choose another folder.")
    sources = Path(mrc_core.__file__).parent, *map(resource, _SHIPPED)
    if any(folder.resolve().is_relative_to(source.resolve()) for source in sources):
        raise MrcError(f"{folder} is inside the files to be copied; choose another folder.")


def _fill(draft: Path, sdk: str, index: Path | None) -> None:
    # The package goes as source: a Gradio Space installs its requirements before it has the files.
    _copy(Path(mrc_core.__file__).parent, draft / "mrc_core")
    for name in _SHIPPED:
        _copy(resource(name), draft / "mrc_core" / "_files" / name)
    if index:
        _copy(index / INDEX_FILE, draft / "index" / INDEX_FILE)

    card: dict[str, object] = {
        "title": "Patent consultation reader",
        "emoji": "📑",
        "colorFrom": "blue",
        "colorTo": "yellow",
        "license": "apache-2.0",
        "short_description": "Korean patent questions, answered with citations",
        "sdk": sdk,
    }
    files = {
        "pre-requirements.txt": f"--index-url {_CPU_TORCH}\n{_pinned('torch', 'torch')}\n",
        "requirements.txt": "# pre-requirements.txt comes first, and brings torch's CPU build.\n"
        + "".join(f"{line}\n" for line in requirements(sdk)),
        ".gitattributes": "*.safetensors filter=lfs diff=lfs merge=lfs -text\n",
        ".gitignore": "__pycache__/\n",
        MARKER: json.dumps({"format_version": FORMAT_VERSION, "sdk": sdk}) + "\n",
    }
    if sdk == "gradio":
        card |= {"sdk_version": metadata.version("gradio"), "python_version": _PYTHON}
        card["app_file"] = "app.py"
        files["app.py"] = _APP
    else:
        card["app_port"] = 7860
        command = ["python", "-m", "mrc_core", "app", "--host", "0.0.0.0", "--port", "7860"]
        files["Dockerfile"] = _DOCKERFILE.format(
            python=_PYTHON,
            megabytes=PUBLIC_LIMITS["megabytes in an upload"],
            command=json.dumps(command + (["--index", "index"] if index else [])),
        )
    header = yaml.safe_dump(card, allow_unicode=True, sort_keys=False)
    files["README.md"] = f"---\n{header}---\n\n{_README.format(sdk=sdk.title())}"
    for name, content in files.items():
        (draft / name).write_text(content, encoding="utf-8", newline="")


def _copy(source: Path, target: Path) -> None:
    """Without the files' modes: the Space's user must be able to read them all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        skipped = shutil.ignore_patterns("__pycache__", "_files")
        shutil.copytree(source, target, ignore=skipped, copy_function=shutil.copyfile)
    else:
        shutil.copyfile(source, target)


def _pinned(name: str, line: str) -> str:
    try:
        pin = f"{name}=={metadata.version(name).partition('+')[0]}"
    except metadata.PackageNotFoundError:
        return line
    return pin + "".join(line.partition(";")[1:])
