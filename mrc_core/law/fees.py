"""Official fees as rules, and what they come to for given counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from mrc_core.schema import Strict

Unit = Literal["claims", "classes", "designs", "pages", "goods"]

UNITS: dict[Unit, str] = {
    "claims": "청구항",
    "classes": "상품류",
    "designs": "디자인",
    "pages": "면",
    "goods": "지정상품",
}


@dataclass(frozen=True, slots=True)
class Counts:
    """What the caller has said. `goods` are those of each class."""

    units: Mapping[Unit, int] = field(default_factory=dict)
    years: tuple[int, ...] = ()
    cases: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Line:
    label: str
    won: int
    count: int | None  # None where the caller has not said.
    year: int | None = None

    @property
    def amount(self) -> int:
        return self.won * (self.count or 0)


class Item(Strict):
    """docs/casebook.md describes the fields."""

    won: int
    per: Unit | None = None
    over: int = 0
    years: tuple[int, int] | None = None
    when: frozenset[str] = frozenset()
    unless: frozenset[str] = frozenset()

    def line(self, counts: Counts, year: int | None) -> Line:
        if not self.per:
            return Line("기본료", self.won, 1, year)
        label = f"{UNITS[self.per]}({self.over} 초과분)" if self.over else UNITS[self.per]
        count = counts.units.get(self.per)
        if self.per == "goods":  # Few filings pass the free number, and the working says so.
            count = max((count or 0) - self.over, 0) * counts.units.get("classes", 1)
        elif count is not None:
            count = max(count - self.over, 0)
        return Line(label, self.won, count, year)


class Fee(Strict):
    name: str
    kind: str
    items: tuple[Item, ...]
    years: tuple[int, int] | None = None
    reduced: bool = False
    excludes: frozenset[str] = frozenset()
    note: str = ""

    @property
    def is_yearly(self) -> bool:
        return not self.years and any(item.years for item in self.items)

    def lines(self, counts: Counts) -> list[Line] | None:
        """None for a case or a year that the rule does not cover."""
        if counts.cases & self.excludes:
            return None
        items = [i for i in self.items if i.when <= counts.cases and not i.unless & counts.cases]
        if not self.years and not self.is_yearly:
            return [item.line(counts, None) for item in items]
        years = range(self.years[0], self.years[1] + 1) if self.years else counts.years
        lines = [
            item.line(counts, year)
            for year in years
            for item in items
            if item.years and item.years[0] <= year <= item.years[1]
        ]
        return lines if lines and {line.year for line in lines} == set(years) else None


class Reduction(Strict):
    """Percentages off: filing, examination and years 1 to 3, and then each year up to `until`."""

    who: str
    early: int
    later: int
    until: int = 99

    def of(self, fee: Fee, line: Line) -> int:
        year = line.year or 1
        rate = self.early if year <= 3 else self.later if year <= self.until else 0
        return line.amount * rate // 100 if fee.reduced else 0


def total(lines: list[Line]) -> int | None:
    """None where a count is missing: it is never guessed."""
    known = all(line.count is not None for line in lines)
    return sum(line.amount for line in lines) if known else None
