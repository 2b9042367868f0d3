import gzip
import json
import os
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given
from texts import awkward_text

from mrc_core.errors import MrcError
from mrc_core.text.analyzers import Kiwi, Okt, get_analyzer, make_analyzer
from mrc_core.text.khaiii import Khaiii
from mrc_core.text.mecab import Mecab
from mrc_core.text.morphemes import Analyzer
from mrc_core.text.normalize import normalize

ODD = [
    "  특허 출원은 3개월",
    "특허\x00출원은 3개월",
    unicodedata.normalize("NFD", "심사청구 기간은 삼 년"),
    "보정서는\t\t두 달  안에\r\n내고\xa0또\u3000낸다\u2028끝\u200b이다",
    "📌 기한은 석 달 👩\u200d⚖\ufe0f \ud800",
    "요건은 ‘進步性’이며 ㉮목에 따른다",
    "EOS\nEOS",
    " \n",
    "",
]


def installed(name):
    try:
        return get_analyzer(name)
    except MrcError as error:
        pytest.skip(str(error))


def surfaces(analyzer, text):
    return [morpheme.text for morpheme in analyzer.analyze(text)]


def assert_covers(analyzer, text):
    morphemes = analyzer.analyze(text)
    assert all(m.text == text[m.start : m.end] != "" for m in morphemes)
    assert all(a.end <= b.start for a, b in pairwise(morphemes))
    found = "".join(normalize(m.text).text for m in morphemes)
    assert "".join(found.split()) == "".join(normalize(text).text.split())


def python(code, **env):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | env, timeout=240
    )


@pytest.mark.parametrize("name", ["basic", "mecab", "kiwi"])
def test_spans_slice_to_their_surface_and_nothing_is_lost(name):
    for text in ODD:
        assert_covers(installed(name), text)


@given(text=awkward_text)
def test_mecab_covers_any_text_once(mecab, text):
    assert_covers(mecab, text)


@pytest.mark.parametrize(
    ("name", "text", "split"),
    [
        ("basic", "서류는 「특허법」에 낸다.", "서류는 「 특허법 」 에 낸다 ."),
        ("mecab", "  특허 출원은 3개월", "특허 출원 은 3 개월"),
        ("mecab", "특허\x00출원은 3개월", "특허 출원 은 3 개월"),
        ("mecab", "📌 기한은 석 달", "📌 기한 은 석 달"),
        ("kiwi", "서류를 냈다", "서류 를 냈 다"),
    ],
)
def test_sentences_split_as_expected(name, text, split):
    assert surfaces(installed(name), text) == split.split()


def test_decomposed_hangul_gives_the_same_morphemes(mecab):
    text = "심사청구 기간은 삼 년"
    decomposed = surfaces(mecab, unicodedata.normalize("NFD", text))
    assert [unicodedata.normalize("NFC", s) for s in decomposed] == surfaces(mecab, text)


def test_an_unbroken_run_reaches_mecab_in_short_pieces(mecab, monkeypatch):
    """Mecab's time grows with the square of a run."""
    pieces, tag = [], mecab.tag
    monkeypatch.setattr(mecab, "tag", lambda text: pieces.append(len(text)) or tag(text))
    assert "".join(surfaces(mecab, "7" * 50_000)) == "7" * 50_000
    assert sum(pieces) == 50_000
    assert max(pieces) <= 200


def test_a_long_text_keeps_its_offsets_across_chunks(mecab):
    assert surfaces(mecab, "출원은 3개월 " * 1_200) == ["출원", "은", "3", "개월"] * 1_200


@pytest.mark.parametrize("name", ["mecab", "kiwi"])
def test_two_threads_get_the_results_of_one(name):
    analyzer, texts = installed(name), ODD * 10
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(analyzer.analyze, texts)) == list(map(analyzer.analyze, texts))


def test_a_users_terms_stay_whole(mecab, tmp_path, monkeypatch):
    monkeypatch.setenv("MRC_CACHE", str(tmp_path / "내 캐시"))
    terms = tmp_path / "terms.txt"
    terms.write_text('청구범위유예\n\n똠양공법\n1,2"형\n', encoding="cp949")
    text = '청구범위유예는 똠양공법을 1,2"형과 쓴다'
    assert "청구범위유예" not in surfaces(mecab, text)
    wanted = ["청구범위유예", "는", "똠양공법", "을", '1,2"형', "과", "쓴다"]
    assert surfaces(make_analyzer("mecab", terms=terms), text) == wanted
    assert Mecab("똠양공법").terms == ("똠양공법",)


class Spans(Analyzer):
    def __init__(self, *spans):
        self.spans = spans

    def tag(self, text):
        return self.spans


def test_a_custom_analyzer_may_overlap_and_leave_gaps():
    morphemes = Spans((0, 2, "V"), (1, 3, "E")).analyze(" 가나다라 마")
    wanted = [("가", "V"), ("나", "V+E"), ("다", "E"), ("라", "UNKNOWN"), ("마", "UNKNOWN")]
    assert [(m.text, m.tag) for m in morphemes] == wanted


def test_a_morpheme_never_holds_a_space():
    assert surfaces(Spans((0, 5, "NNP")), "파리 협약") == ["파리", "협약"]


def test_a_span_outside_the_text_is_an_error():
    with pytest.raises(MrcError, match="0:9"):
        Spans((0, 9, "N")).analyze("가나")


def test_an_unknown_analyzer_is_refused_with_the_choices():
    with pytest.raises(MrcError, match="choose from basic, okt"):
        get_analyzer("komoran")


@pytest.mark.parametrize(
    ("analyzer", "module", "words"),
    [(Kiwi, "kiwipiepy", "kiwipiepy"), (Okt, "jpype", "konlpy"), (Khaiii, "khaiii", "build it")],
)
def test_a_missing_analyzer_says_what_to_install(monkeypatch, analyzer, module, words):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MrcError, match=f"unavailable.*{words}"):
        analyzer()


def test_okt_without_java_says_so(monkeypatch):
    jpype = pytest.importorskip("jpype")

    def no_java():
        raise jpype.JVMNotFoundException("No JVM shared library file (libjvm.so) found.")

    monkeypatch.setattr(jpype, "getDefaultJVMPath", no_java)
    with pytest.raises(MrcError, match="install Java"):
        Okt()


OKT_IN_THREADS = f"""
import json, os, threading
from mrc_core.errors import MrcError
from mrc_core.text.analyzers import get_analyzer

def show():
    try:
        okt = get_analyzer("okt")
        found = [[m.text for m in okt.analyze(text)] for text in {["서류를 낸다", *ODD]!a}]
    except MrcError as error:
        found = str(error)
    print(json.dumps(found), flush=True)

for _ in range(2):
    thread = threading.Thread(target=show)
    thread.start()
    thread.join()
if os.fork() == 0:
    show()
    os._exit(0)
os.wait()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_okt_works_from_threads_lets_the_process_end_and_explains_a_fork():
    done = python(OKT_IN_THREADS)
    assert done.returncode == 0, done.stderr
    first, second, forked = map(json.loads, done.stdout.splitlines())
    if "unavailable" in first:
        pytest.skip(first)
    assert first == second
    assert first[0] == ["서류", "를", "낸다"]
    for text, found in zip(ODD, first[1:], strict=True):
        assert normalize("".join(found)).text == "".join(normalize(text).text.split())
    assert "'spawn'" in forked


KHAIII = """
from mrc_core.errors import MrcError
from mrc_core.text.analyzers import get_analyzer
try:
    for text in "", " ", "  \\ub0c8\\ub2e4":
        print([(m.start, m.end, m.tag) for m in get_analyzer("khaiii").analyze(text)])
except MrcError as error:
    print(error)
"""


def test_a_khaiii_that_dies_on_starting_costs_only_a_message(tmp_path):
    (tmp_path / "khaiii.py").write_text("import os\ndef KhaiiiApi(): os._exit(134)")
    done = python(KHAIII, PYTHONPATH=str(tmp_path))
    assert done.returncode == 0
    assert "en_US.UTF-8" in done.stdout


def test_khaiii_never_sees_blank_text_and_its_overlaps_are_fused(tmp_path):
    # Khaiii cannot be installed from PyPI. This answers as version 0.4 does for 냈다.
    (tmp_path / "khaiii.py").write_text(
        "from types import SimpleNamespace as S\n"
        "class KhaiiiApi:\n"
        "    def analyze(self, text):\n"
        "        assert text.strip()\n"
        "        found = (0, 'VV'), (0, 'EP'), (1, 'EC')\n"
        "        return [S(morphs=[S(begin=b, length=1, tag=t) for b, t in found])]\n"
    )
    lines = python(KHAIII, PYTHONPATH=str(tmp_path)).stdout.splitlines()
    assert lines == ["[]", "[]", "[(2, 3, 'VV+EP'), (3, 4, 'EC')]"]


@pytest.fixture
def recording(tmp_path):
    spans = (1, 1, "NNG"), (2, 2, "NNG"), (5, 1, "VV"), (5, 1, "EP"), (6, 1, "EC")
    morphs = [{"begin": begin, "length": length, "tag": tag} for begin, length, tag in spans]
    row = {"text": " 서류를\t냈다", "words": [{"morphs": morphs}]}
    (tmp_path / "khaiii.gz").write_bytes(gzip.compress(json.dumps(row).encode()))
    return tmp_path / "khaiii.gz"


@pytest.mark.parametrize(
    ("name", "split"), [("khaiii", "서 류를 냈 다"), ("khaiii+mecab", "서 류 를 냈 다")]
)
def test_a_recording_stands_in_for_khaiii_and_mecab_adds_its_cuts(recording, name, split):
    analyzer = make_analyzer(name, khaiii_recording=recording)
    assert surfaces(analyzer, " 서류를\t냈다") == split.split()
    assert analyzer.analyze(" ") == []
    with pytest.raises(MrcError, match="lacks the passage"):
        analyzer.analyze("다른 글")


def test_a_damaged_recording_is_refused(recording):
    whole = recording.read_bytes()
    for content in whole[:30], whole[:10] + b"\xff" * 40, b"{}":
        recording.write_bytes(content)
        with pytest.raises(MrcError, match="not a Khaiii recording"):
            make_analyzer("khaiii", khaiii_recording=recording)
