"""A spreadsheet's number or date as its cell shows it.

Excel turns a typed `36,000`, `50%` or `3월 1일` into a number and a format. The answer is the text.
"""

import datetime
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext

_PART = re.compile(
    r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|([#0][#0,.]*|[A-Za-z]+|.)'
)
_EXCEL_DIGITS = 15


def shown(value: object, number_format: str) -> str:
    """A format that we do not know gives the plain number, or the ISO date."""
    if isinstance(value, bool):
        return str(value).upper()
    # (text, whether it is a code and not a literal), for the format of positive values.
    parts = [
        (m[4], True) if m[4] else (m[1] or m[2] or m[3] or "", False)
        for m in _PART.finditer(number_format[:255].split(";")[0])
    ]
    if isinstance(value, datetime.datetime):
        # Excel shows these two built-in formats in the reader's locale: ISO order, in Korea.
        local = number_format == "mm-dd-yy" or "F800" in number_format
        return _date(value, [("iso", True)] if local else parts)
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.{_EXCEL_DIGITS}g}" if value % 1 else int(value)), parts)
    return str(value)


def _number(value: Decimal, parts: list[tuple[str, bool]]) -> str:
    codes = [text for text, is_code in parts if is_code and (text[0] in "#0" or text.isalpha())]
    codes = [code for code in codes if code.isascii()]
    if len(codes) != 1 or not re.fullmatch(r"(?i)general|[#0,]*[#0](\.0*)?", codes[0]):
        return f"{value:f}"
    if ("%", True) in parts:
        value = value.scaleb(2)
    whole, _, decimals = codes[0].partition(".")
    if codes[0].isalpha():
        digits = f"{abs(value):f}"
    else:
        width = whole.count("0") + len(decimals) + bool(decimals)
        with localcontext(rounding=ROUND_HALF_UP):
            digits = f"{abs(value):0{max(width, 1)}{',' * (',' in whole)}.{len(decimals)}f}"
    text = "".join(digits if part == (codes[0], True) else part[0] for part in parts)
    return "-" * (value < 0) + text.strip()


def _date(value: datetime.datetime, parts: list[tuple[str, bool]]) -> str:
    fields = {"yyyy": f"{value.year}", "yy": f"{value.year % 100:02}"}
    fields |= {"mm": f"{value.month:02}", "m": f"{value.month}"}
    fields |= {"dd": f"{value.day:02}", "d": f"{value.day}"}
    codes = {t.lower() for t, is_code in parts if is_code and t.isascii() and t.isalpha()}
    if not codes or not codes <= fields.keys():
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "".join(fields.get(t.lower(), t) if is_code else t for t, is_code in parts).strip()
