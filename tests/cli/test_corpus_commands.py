"""`mrc corpus` and `mrc vocabulary`."""

import json

import pytest
from checks import assert_refused


def test_raw_text_becomes_a_vocabulary_that_is_compared_with_another(mrc, tmp_path):
    files = {
        "a.txt": "서류는 법원에 내고 기다린다\n짧다\n",
        "a.toml": 'base = "x"\n[corpus]\nhold_out = 0\nsources = [{path="a.txt", format="lines"}]',
        "q.csv": "질문,지문,답변\n어디에 내나요?,서류는 법원에,법원\n",
        "other.txt": "[UNK]\n[CLS]\n[SEP]\n법원\n##에\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")

    def run(command):
        done = mrc(*command.split(), cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    counts = json.loads(run("corpus --recipe a.toml -o corpus --json"))
    assert (counts["read"], counts["short"], counts["train"]) == (2, 1, 1)
    run("vocabulary train corpus -o ours")
    report = json.loads(run("vocabulary report ours other.txt --data q.csv --no-baseline --json"))
    figures = "unknown_percent", "per_word", "errors", "errors_mecab"
    assert {name: [row[key] for key in figures] for name, row in report["q.csv"].items()} == {
        "ours": [0, 1, 1, 0],
        "other.txt": [33.33, 1.5, 0, 0],
    }


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("corpus a.jsonl -o out", "a.jsonl: no such file"),
        ("corpus a.jsonl -o out --profile bert", "'kcbert'"),
        ("vocabulary train . -o out", "not a finished corpus"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(mrc, tmp_path, command, cause):
    assert_refused(mrc(*command.split(), cwd=tmp_path), cause)
    assert not list(tmp_path.iterdir())
