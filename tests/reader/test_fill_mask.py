import json
import unicodedata

import pytest
import tiny
import torch
import transformers
from peft import LoraConfig, get_peft_model
from typer.testing import CliRunner

from mrc_core.cli.main import app
from mrc_core.errors import MrcError
from mrc_core.reader.fill_mask import MaskFiller

TEXT = "서류는 [MASK] 낸다."


def adapt(base, folder, head="MaskedLM", **config):
    model = getattr(transformers, f"AutoModelFor{head}").from_pretrained(base)
    lora = LoraConfig(target_modules=["value"], init_lora_weights=False, **config)
    get_peft_model(model, lora).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return tiny.make_base(tmp_path_factory.mktemp("base"))


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_candidates_agree_with_plain_transformers(tmp_path, architecture):
    tiny.make_base(tmp_path, architecture)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    model = transformers.AutoModelForMaskedLM.from_pretrained(tmp_path)
    ids = tokenizer("서류는").input_ids
    ids.insert(-1, tokenizer.mask_token_id)
    chances = model(torch.tensor([ids])).logits[0, -2].softmax(-1).detach()
    continuing = [i for token, i in tokenizer.get_vocab().items() if token.startswith("##")]
    chances[tokenizer.all_special_ids + continuing] = 0  # The blank begins a word.
    (found,) = MaskFiller.load(tmp_path).fill("서류는 <mask>", top_k=3).blanks
    best = chances.topk(3)
    assert [c.token for c in found] == tokenizer.convert_ids_to_tokens(best.indices.tolist())
    assert [c.probability for c in found] == pytest.approx(best.values.tolist(), rel=1e-4)


def test_what_is_glued_to_a_blank_continues_its_word(base):
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    tokens = ["[CLS]", "[MASK]", "##에", ",", "[MASK]", "에", "[SEP]"]
    ids = torch.tensor([tokenizer.convert_tokens_to_ids(tokens)])
    chances = transformers.AutoModelForMaskedLM.from_pretrained(base)(ids).logits.softmax(-1)[0]
    text = unicodedata.normalize("NFD", "[MASK]에, [mask] 에")
    filling = MaskFiller.load(base).fill(text)
    for place, (best, *_) in zip((1, 4), filling.blanks, strict=True):
        expected = chances[place, tokenizer.convert_tokens_to_ids(best.token)].item()
        assert best.probability == pytest.approx(expected, rel=1e-4)
    first, second = (blank[0].text for blank in filling.blanks)
    assert filling.text == text.replace("[MASK]", first).replace("[mask]", second)
    assert "##" not in filling.text


def test_the_command_shows_an_adapter_beside_its_base(base, tmp_path):
    def fill(model, *options):
        arguments = ["fill-mask", TEXT, "--model", str(model), "--top-k", "2", *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    both = json.loads(fill(adapt(base, tmp_path), "--json"))
    assert json.loads(fill(base, "--json")) == {"text": TEXT, "after": both["before"]}
    assert both["after"] != both["before"]
    assert len(both["after"]["blanks"][0]) == 2
    assert fill(tmp_path).splitlines()[::2] == [f"{k}: {both[k]['text']}" for k in list(both)[1:]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no blank"),
        ("서류는 낸다.", "no blank"),
        ("[MASK] " * 127, "129 tokens, and the model takes 128"),
        ("[MASK]" + "가" * 10_000, "over the limit"),
    ],
)
def test_a_text_that_cannot_be_filled_is_refused(base, text, words):
    with pytest.raises(MrcError, match=words):
        MaskFiller.load(base).fill(text)


def test_a_reader_is_refused_and_gives_no_random_words(base, tmp_path):
    with pytest.raises(MrcError, match="no trained masked-word head"):
        MaskFiller.load(tiny.make_reader(tmp_path / "reader"))
    adapt(base, tmp_path / "adapter", "QuestionAnswering", modules_to_save=["qa_outputs"])
    with pytest.raises(MrcError, match="qa_outputs"):
        MaskFiller.load(tmp_path / "adapter")
