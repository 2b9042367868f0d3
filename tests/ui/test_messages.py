import ast
import re

import pytest

from mrc_core.paths import resource
from mrc_core.ui.messages import translate
from mrc_core.ui.wording import WORDS

# What only a command or a program meets, and never a page.
UNSEEN = re.compile(
    "/(cli|training)/|/(space|split|cleaning|morphemes|recorded)\\.py"
    "|must be at least 1|at least one candidate|Khaiii recording|survive a fork|no finished task"
    "|masked.word|must be (1, not|str|a list; name)|threshold must|passage and passages|Each pair"
)


def raised():
    """The source's messages, with a 1 for each value in them."""
    for path in [*resource("mrc_core").rglob("*.py"), *resource("pages").glob("*.py")]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "MrcError" and node.args:
                parts = (
                    node.args[0].values if isinstance(node.args[0], ast.JoinedStr) else node.args
                )
                message = "".join(p.value if isinstance(p, ast.Constant) else "1" for p in parts)
                if not UNSEEN.search(f"{path.as_posix()} {message}"):
                    yield message


def test_every_message_that_a_visitor_can_meet_has_its_korean_in_messages_toml():
    messages = list(raised())
    assert len(messages) > 100
    outside_code = (re.sub("`.*?`", "", translate(message, "ko")) for message in messages)
    english = [words for words in outside_code if re.search("[a-z]+ [a-z]+", words)]
    assert [words for words in english if "its index 1" not in words] == []


@pytest.mark.parametrize(
    ("message", "korean"),
    [
        ("a {1}.pdf: the file is empty.", "a {1}.pdf: 파일이 비어 있습니다."),
        (
            "a.csv, row 3: The answer '\\\\1' occurs 20 or more times; its index is missing. "
            "(2 more; `mrc data check` lists them.)",
            "a.csv, 행 3: 정답 '\\\\1'이(가) 20번 이상 나오는데 시작 위치가 없습니다. "
            "(2건 더 있습니다. `mrc data check`로 모두 볼 수 있습니다.)",
        ),
        ("Cannot write /a: Permission denied.", "/a에 쓸 수 없습니다: 권한이 없습니다."),
    ],
)
def test_messages_inside_messages_are_translated_and_names_kept(message, korean):
    assert translate(message, "ko") == korean
    assert translate(message, "en") == message


def test_no_wording_turns_into_a_markdown_heading_by_accident():
    headings = [
        key for key, words in WORDS.items() if any(w.startswith("##") for w in words.values())
    ]
    assert headings == []
