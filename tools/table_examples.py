"""Questions on any row and column of the contrast sets' tables, made from their own words."""

import string
from collections.abc import Iterator
from itertools import groupby
from random import Random

from mrc_core.data.records import Gold, Record
from mrc_core.documents.markup import markdown_lines
from mrc_core.law.passage import CELL_BREAK, NAME_BREAK
from mrc_core.text.normalize import has_final_consonant
from tools.office_sets import Split, read_rows

Row = dict[str, str]

_EACH_TABLE = 7
_FORMS = [
    "{key}의 {column}{particle}?",
    "{key}의 {column}{particle} 어떻게 되나요?",
    "{key} {column}{particle}?",
    "{key} {column} 알려줘",
    "{key} {column} 좀 알려 주세요",
    "{key}의 {column}{particle} 무엇인가요?",
]
# A column that the written tables seldom have, and a word that people add when they ask for it.
_CODES = ["분류", "품번", "계정", "등급", "구역", "직군", "과목군", "창구", "품목군", "노선"]
_CODE_WORDS = ["", " 코드", " 번호", " 기호"]
_LISTS = ["{} 목록", "해당 {}", "{}(예시)", "포함되는 {}", "{}"]


def table_records(split: Split) -> Iterator[Record]:
    random = Random(0)
    tables = list(_tables(split))
    for number, table in enumerate(tables * _EACH_TABLE):
        yield _record(f"table-{number}", table, random.choice(tables), random)


def _tables(split: Split) -> Iterator[list[Row]]:
    """Those with three rows or more, each named by its first cell."""
    for collection in read_rows(f"contrast-{split}-*.jsonl"):
        for document in collection["documents"]:
            cells = [
                [c.partition(NAME_BREAK) for c in line.text.removesuffix(".").split(CELL_BREAK)]
                for line in markdown_lines(document["text"])
                if line.row
            ]
            for names, group in groupby(({n: value for n, _, value in r} for r in cells), list):
                rows = list(group)
                whole = len(names) > 1 and all(all(row.values()) for row in rows)
                if whole and len({row[names[0]] for row in rows}) == len(rows) > 2:
                    yield rows


def _record(name: str, table: list[Row], unrelated: list[Row], random: Random) -> Record:
    rows = [dict(row) for row in random.sample(table, len(table))]
    key_name, *columns = rows[0]
    keys = [row[key_name] for row in rows]
    column = asked = random.choice(columns)
    if random.random() < 0.25 and (code := random.choice(_CODES)) not in rows[0]:
        letters = "".join(random.choices(string.ascii_uppercase, k=random.randint(0, 2)))
        letters += random.choice(["", "", "-"]) if letters else ""
        for row in rows:
            row[code] = f"{letters}{random.randrange(10_000):0{random.choice((3, 4, 6))}}"
        column, asked = code, code + random.choice(_CODE_WORDS)
    order = list(rows[0])
    if random.random() < 0.5:
        random.shuffle(order)
    labels = dict(zip(order, order, strict=True))
    if random.random() < 0.25:  # One row stands for several things.
        labels[key_name] = random.choice(_LISTS).format(key_name)
        rows[0][key_name] = ", ".join(random.sample([keys[0], keys[-2]], 2))
        del rows[-2]

    key, miss = keys[0], random.random()
    shown = rows[:1] if random.random() < 0.55 else rows[:-1][:5]
    other_column = random.choice(list(unrelated[0])[1:])
    if miss < 0.22 and not any(keys[-1] in row[key_name] for row in shown):
        key = keys[-1]
    elif miss < 0.3 and not set(other_column) & set("".join(order)):
        asked = other_column
    else:
        miss = 1.0

    passage, start = "", 0
    for row in random.sample(shown, len(shown)):
        for cell in order:
            passage += labels[cell] + NAME_BREAK
            start = len(passage) if row is rows[0] and cell == column else start
            passage += row[cell] + (".\n" if cell == order[-1] else CELL_BREAK)
    particle = "은" if has_final_consonant(asked) else "는"
    question = random.choice(_FORMS).format(key=key, column=asked, particle=particle)
    answers = (Gold(rows[0][column], start),) if miss == 1.0 else ()
    return Record(name, question, passage.strip(), answers, type="cell" if answers else "near_miss")
