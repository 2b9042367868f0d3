"""How closely a printed law's articles match the Markdown's: `printed_laws.py LAW.pdf LAW.md [-v]`.

The two may be different versions. Articles that the Markdown's notes date after the printed
version are left out of the count, and spacing is compared on lines whose letters are the same.
"""

import re
import sys
from pathlib import Path

from mrc_core.documents.reading import read_document
from mrc_core.files import read_text
from mrc_core.law.statutes import ARTICLE, iso_date

# The office and its ministry were renamed in 2025, and law.go.kr prints curly quotes.
SAME = {"특허청장": "지식재산처장", "특허청": "지식재산처", "산업통상자원부령": "총리령"}
QUOTES = str.maketrans("“”‘’", "\"\"''")


def articles(path: Path) -> tuple[dict[str, list[str]], str]:
    found: dict[str, list[str]] = {}
    passages = [passage for passage in read_document(path) if passage.is_statute]
    for passage in passages:
        text = passage.text.translate(QUOTES)
        for old, new in SAME.items():
            text = text.replace(old, new)
        heading, *lines = text.split("\n")
        found.setdefault(passage.article, [heading]).extend(lines)
    return found, min(passage.effective_date for passage in passages)


def added_after(markdown: Path, day: str) -> set[str]:
    added = set()
    for section in re.split(r"\n#+ ", read_text(markdown)):
        number = re.match(ARTICLE, section)
        new = re.search(r"본조신설 (\d{4})\. ?(\d+)\. ?(\d+)", section)
        if number and new and iso_date(*new.groups()) > day:
            added.add(number[0])
    return added


def letters(text: str) -> str:
    return "".join(text.split())


def main(pdf: Path, markdown: Path, *, verbose: bool) -> None:
    printed, day = articles(pdf)
    reference, _ = articles(markdown)
    expected = set(reference) - added_after(markdown, day)
    print(f"articles found: {len(expected & set(printed))} of {len(expected)}")
    print(f"missing: {sorted(expected - set(printed))}; extra: {sorted(set(printed) - expected)}")
    shared = [number for number in reference if number in printed]
    same = [n for n in shared if letters("".join(printed[n])) == letters("".join(reference[n]))]
    laid_out = [n for n in same if [*map(letters, printed[n])] == [*map(letters, reference[n])]]
    print(f"same letters: {len(same)} of {len(shared)}; of those, same lines: {len(laid_out)}")
    print(f"identical: {sum(printed[n] == reference[n] for n in same)}")
    words = wrong = 0
    for number in shared:
        by_letters = {letters(line): line for line in reference[number]}
        for line in printed[number]:
            if twin := by_letters.get(letters(line)):
                ours, theirs = spaces(line), spaces(twin)
                words, wrong = words + len(theirs) + 1, wrong + len(ours ^ theirs)
                for at in sorted(ours ^ theirs) if verbose else ():
                    joined = letters(line)
                    sign = "+" if at in ours else "-"
                    print(f"  {number} {joined[max(at - 6, 0) : at]}{sign}{joined[at : at + 6]}")
    print(f"spaces added or lost: {wrong} in {words:,} words")


def spaces(line: str) -> set[int]:
    """After how many letters each space stands."""
    return {found.start() - i for i, found in enumerate(re.finditer(" ", line))}


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), verbose="-v" in sys.argv)
