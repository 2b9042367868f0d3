"""The pages' words. `wording.toml` has each as a Korean and an English text."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from mrc_core.ui.messages import translate

LANGUAGES = {"ko": "한국어", "en": "English"}
WORDS: dict[str, dict[str, str]] = {
    f"{section}.{key}": dict(zip(LANGUAGES, pair, strict=True))
    for section, entries in tomllib.loads(
        Path(__file__).with_suffix(".toml").read_text("utf-8")
    ).items()
    for key, pair in entries.items()
}

# The model is asked in Korean, whatever the language of the page.
EXAMPLE_QUESTIONS = {
    "story": "빵집을 5년째 하는데, 다른 사람이 저희 가게 이름을 상표로 등록했다며 "
    "경고장을 보냈어요. 이름을 계속 써도 되나요?",
    "how": "상표 출원은 어떻게 하나요?",
    "date": "2025년 6월 10일에 특허를 출원했는데 심사청구는 언제까지 해야 하나요?",
    "total": "청구항이 8개인 특허의 5년차 연차료는 얼마인가요?",
    "rights": "권리 존속기간은 몇 년인가요?",
}
# Each with an answer to mark.
EXAMPLE_SENTENCES = {
    "심판청구서는 특허심판원에 30일 이내에 제출한다.": "특허심판원",
    "출원료는사만원이고심사료는별도이다": "사만원",
    "요건은 ‘進步性’이며 ㉮목에 따른다.": "進步性",
    "우선심사제도는 전문가의 조사를 거친다.": "우선심사제도",
}


@dataclass(frozen=True, slots=True)
class Wording:
    language: str

    def __call__(self, key: str, **values: object) -> str:
        return WORDS[key][self.language].format(**values)

    def message(self, problem: object) -> str:
        """An error or a warning of the library's."""
        return translate(problem, self.language)

    def name(self, section: str, value: str) -> str:
        """The word for a column or a value, or the value itself where we have none."""
        return self(f"{section}.{value}") if f"{section}.{value}" in WORDS else value
