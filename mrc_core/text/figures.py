"""Periods, amounts and rates in Korean text, by value and unit."""

import re
from fractions import Fraction

Figure = tuple[Fraction, str]

_NUMBER = r"\d(?:[\d,]|\.\d|[십백천만억](?:\s(?=\d+[십백천만]))?)*"
_FIGURE = re.compile(
    rf"({_NUMBER})\s?(?:분의\s?(\d+)|(원|스위스\s?프랑|개월|월|년|일|주|배|퍼센트|%|회|시간))"
)
_SAME_UNIT = {"월": "개월", "스위스 프랑": "스위스프랑"}  # Older rules write 2월 for two months.
_SMALL = {"십": 10, "백": 100, "천": 1_000}
_LARGE = {"만": 10**4, "억": 10**8}


def figures(text: str) -> dict[Figure, str]:
    """Each figure by value and unit, so that 4만6천원 is 46,000원 and 100분의 3 is 3%."""
    found = {}
    for match in _FIGURE.finditer(text):
        value, unit = _value(match[1]), _SAME_UNIT.get(match[3], match[3])
        if match[2] and value:
            value, unit = int(match[2]) / value, "rate"
        elif unit in ("퍼센트", "%"):
            value, unit = value / 100, "rate"
        found[value, unit] = match[0]
    return found


def figures_agree(one: str, other: str) -> bool:
    """Whether one text has all the other's figures, as it does where the other has none."""
    ours, theirs = figures(one).keys(), figures(other).keys()
    return ours <= theirs or theirs <= ours


def _value(number: str) -> Fraction:
    total = group = digits = Fraction(0)
    for part in re.findall(r"\d+(?:\.\d+)?|[십백천만억]", number.replace(",", "")):
        if part in _SMALL:
            group, digits = group + (digits or 1) * _SMALL[part], Fraction(0)
        elif part in _LARGE:
            total += (group + digits) * _LARGE[part]
            group = digits = Fraction(0)
        else:
            digits = Fraction(part)
    return total + group + digits
