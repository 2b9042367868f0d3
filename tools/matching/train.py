"""One training run of the sentence encoder or the judge."""

from random import Random
from typing import Any

from accelerate import Accelerator
from transformers import AutoModel, AutoModelForSequenceClassification

from mrc_core.runtime.checkpoint import find_checkpoint
from mrc_core.training import runs
from mrc_core.training.engine import fit, train_once
from mrc_core.training.models import load_for_training, save_trained
from tools.matching.encoder import encoder_job
from tools.matching.examples import casebook_examples, office_examples, statute_examples
from tools.matching.judge import judge_job
from tools.matching.recipe import MatchRecipe

_MODELS = {
    "encoder": (AutoModel, encoder_job),
    "judge": (AutoModelForSequenceClassification, judge_job),
}


def train_matcher(recipe: MatchRecipe) -> dict[str, Any]:
    def train(accelerator: Accelerator) -> dict[str, Any]:
        random = Random(recipe.seed)
        examples = statute_examples(recipe.statutes, recipe.statute_questions, random)
        examples += casebook_examples(recipe.wordings, random)
        examples += office_examples(recipe.office_questions, random)
        auto_class, make_job = _MODELS[recipe.model]
        base = find_checkpoint(recipe.base, revision=recipe.revision)
        model = load_for_training(auto_class, base, recipe, accelerator)
        job = make_job(model, base.load_vocabulary().backend, examples, recipe, random)
        scores = fit(accelerator, job, recipe.training, folder=recipe.output, seed=recipe.seed)
        save_trained(auto_class, model, base, recipe)
        return runs.write_scores(recipe.output, scores)

    return train_once(recipe, [], train)
