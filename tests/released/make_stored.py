"""Writes `stored/` with the code of commit c98477c. Run it in an empty folder:

git archive c98477c | tar x -C OLD
PYTHONPATH=OLD:OLD/tests python make_stored.py
"""

import json
import shutil
from pathlib import Path

import laws
import tiny
import tomli_w

from mrc_core import Index, Reader
from mrc_core.documents.reading import read_documents
from mrc_core.training.corpus.build import build_corpus
from mrc_core.training.corpus.settings import CorpusSettings
from mrc_core.training.finetune import train_reader
from mrc_core.training.recipe import ReaderRecipe, load_recipe
from mrc_core.ui.labels import Labels

RULE = "직무발명 신고서는 발명을 완성한 날부터 2주 이내에 지식재산팀에 낸다."

Path("documents").mkdir()
Path("documents/rules.txt").write_text(RULE, "utf-8")
Path("documents/act.md").write_text(laws.markdown("특허법", laws.PATENT), "utf-8")
Index.build(read_documents([Path("documents")]).passages).save("index")
build_corpus(CorpusSettings(sources=[{"path": "documents/act.md"}], hold_out=0), Path("corpus"))

labels = Labels()
labels.open_passage(RULE, "직무발명", "사규")
labels.draft.question, labels.draft.answer, labels.draft.type = "언제까지 내나요?", "2주", "A"
labels.save_draft()
labels.draft.question, labels.draft.unanswerable = "보상금은 얼마인가요?", True
labels.save_draft()
labels.draft.question = "어디에 내"
Path("labels.json").write_text(labels.dump(), "utf-8")

values = tiny.recipe_values(Path(), training={"epochs": 16})
tiny.write_rows(Path("train.jsonl"), tiny.records(150))
Path("recipe.toml").write_text(tomli_w.dumps(values), "utf-8")
train_reader(load_recipe("recipe.toml", ReaderRecipe))
reader = Reader.load("run", backend="torch")
answers = [
    [row["question"], row["context"], found.text, found.confidence]
    for row in tiny.records(6, seed=99)
    for found in reader.ask(row["question"], row["context"], always_answer=True)
]
Path("answers.json").write_text(json.dumps(answers, ensure_ascii=False, indent=1), "utf-8")

for folder in "base", "documents":
    shutil.rmtree(folder)
for lock in list(Path().rglob(".lock")):
    lock.unlink()
