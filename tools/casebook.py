"""Recording which version of each article the casebook was checked against."""

import re
from dataclasses import asdict

from mrc_core.errors import MrcError
from mrc_core.files import write_json
from mrc_core.law.casebook import STAMPS, entry_tables, load_casebook
from mrc_core.law.passage import law_key
from mrc_core.law.statute_markdown import current_articles
from mrc_core.law.statutes import ARTICLE, Statute


def stamp_sources(statutes: list[Statute]) -> None:
    articles = current_articles(statutes)
    cited = {}
    for source in sorted({s for fields in entry_tables() for s in fields.get("sources", ())}):
        law, number = split_source(source)
        if (law_key(law), number) not in articles:
            raise MrcError(f"The casebook cites {source}, which is not in these statutes.")
        cited[source] = asdict(articles[law_key(law), number].citation)
    laws = {citation["law"] for citation in cited.values()}
    annexes = {s.law: list(map(asdict, s.annexes)) for s in statutes if s.law in laws and s.annexes}
    write_json(STAMPS, {"format_version": 1, "articles": cited, "annexes": annexes})
    load_casebook.cache_clear()


def split_source(source: str) -> tuple[str, str]:
    """`특허법 제59조` as law and article. A notice without articles is cited by its title alone."""
    law, _, number = source.rpartition(" ")
    return (law, number) if re.fullmatch(ARTICLE, number) else (source, "")
