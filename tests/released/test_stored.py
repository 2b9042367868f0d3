"""What commit c98477c stored still opens. `make_stored.py` wrote the files with its code."""

import json
import shutil
from pathlib import Path

import pytest

from mrc_core import Index, Reader
from mrc_core.data.records import Gold
from mrc_core.training.corpus.store import Corpus
from mrc_core.training.finetune import train_reader
from mrc_core.training.recipe import ReaderRecipe, load_recipe
from mrc_core.training.runs import read_run
from mrc_core.ui.labels import load_labels


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("stored"), tmp_path / "stored"))


def test_an_index_finds_its_articles_and_documents():
    index = Index.load("index")
    article = index.search("출원심사의 청구는 언제까지 하나요?")[0].passage
    assert (article.law, article.article) == ("특허법", "제59조")
    assert index.search("직무발명 신고서는 어디에 내나요?")[0].passage.source.endswith("rules.txt")


def test_labels_keep_their_questions_and_answers(monkeypatch):
    monkeypatch.setenv("MRC_HOME", str(Path.cwd()))
    answered, unanswerable = load_labels().records()
    assert answered.answers == (Gold("2주", answered.passage.index("2주")),)
    assert (answered.title, answered.category, answered.type) == ("직무발명", "사규", "A")
    assert (unanswerable.question, unanswerable.answers) == ("보상금은 얼마인가요?", ())


@pytest.mark.parametrize("path", ["recipe.toml", "run/recipe.toml"])
def test_a_recipe_finds_its_finished_run_and_trains_nothing(path):
    stored = json.loads(Path("run/scores.json").read_bytes())
    assert train_reader(load_recipe(path, ReaderRecipe)) == stored  # Its base is not even there.


def test_a_run_folder_gives_its_loss_curve():
    run = read_run(Path("run"))
    assert run.finished
    assert run.curve[-1].step == run.step == 200
    assert run.curve[-1].loss < run.curve[0].loss


@pytest.mark.parametrize(("backend", "tolerance"), [("torch", 1e-3), ("auto", 0.05)])
def test_a_trained_reader_gives_the_answers_that_it_gave(backend, tolerance):
    reader = Reader.load("run", backend=backend)
    for question, passage, text, confidence in json.loads(Path("answers.json").read_bytes()):
        [answer] = reader.ask(question, passage, always_answer=True)
        assert (answer.text, answer.confidence) == (text, pytest.approx(confidence, abs=tolerance))


def test_a_corpus_gives_its_documents():
    corpus = Corpus.load(Path("corpus"))
    assert [document.date for document in corpus.documents("train")] == ["2025-01-01"] * 4
