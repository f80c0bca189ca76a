"""A spreadsheet's formulas: the cells that one reads, what it comes to, and whether two are the same.

A template is a formula with `_0`, `_1` and so on in place of its references. Only the functions that Delphi writes
are known.
"""

import ast
import math
import operator
import re
import statistics
import string
import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import Any, NamedTuple

# How an .xlsx and an .xls file begin.
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# None stands for an error.
Result = float | str | None

_TEXT, _NUMBER = r'"(?:[^"]|"")*"', r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_ADDRESS = r"\$?[a-z]{1,3}\$?\d{1,7}"
# Excel keeps the address of a cell whose sheet was deleted.
_LOST = rf"#REF!(?:#REF!|{_ADDRESS}(?::{_ADDRESS})?)?"
_TOKEN = re.compile(
    rf"(?P<text>{_TEXT})"
    rf"|(?:(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?(?:(?P<first>{_ADDRESS})(?::(?P<last>{_ADDRESS}))?(?![\w.(])|{_LOST})"
    rf"|(?P<number>{_NUMBER})(?P<percent>%)?|(?P<function>[\w.]+\()|(?P<name>#NAME\?|[\w.]+)|(?P<space>\s+)",
    re.IGNORECASE,
)
_CONSTANT = re.compile(r"(?<![\w.])\d[\d.]*(?:e[+-]\d+)?")
_EQUALS = re.compile(r"(?<![<>])=")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.Eq: operator.eq,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
}


def _numbers(*arguments: Any) -> list[float]:
    """As in a spreadsheet, text is passed over."""
    entries = [entry for argument in arguments for entry in (argument if isinstance(argument, list) else [argument])]
    return [float(entry) for entry in entries if not isinstance(entry, str)]


def _of_numbers(function: Callable[[list[float]], float]) -> Callable[..., float]:
    return lambda *arguments: function(_numbers(*arguments))


def _sum_of_products(*ranges: list[Any]) -> float:
    return math.fsum(math.prod(row) for row in zip(*ranges, strict=True) if len(_numbers(*row)) == len(row))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ABS": abs,
    "AND": lambda *conditions: all(conditions),
    "AVERAGE": _of_numbers(statistics.fmean),
    "CHOOSE": lambda index, *choices: choices[int(index) - 1],
    "COUNT": _of_numbers(len),
    "EXP": math.exp,
    "INT": math.floor,
    "ISNUMBER": lambda value: isinstance(value, float),
    "LARGE": lambda cells, rank: sorted(_numbers(cells))[-int(rank)],
    "LN": math.log,
    "MAX": _of_numbers(max),
    "MEDIAN": _of_numbers(statistics.median),
    "MIN": _of_numbers(min),
    "NA": lambda: None,
    "POWER": math.pow,
    "QUARTILE": lambda cells, which: statistics.quantiles(_numbers(cells), method="inclusive")[int(which) - 1],
    "SMALL": lambda cells, rank: sorted(_numbers(cells))[int(rank) - 1],
    "SQRT": math.sqrt,
    "STDEV": _of_numbers(statistics.stdev),
    "SUM": _of_numbers(math.fsum),
    "SUMPRODUCT": _sum_of_products,
}


class Reference(NamedTuple):
    """A cell or a range, with no `sheet` if it is the formula's own; or a `name`. One to a deleted cell has neither."""

    sheet: str = ""
    first: str = ""
    last: str = ""
    name: str = ""


@lru_cache(16_384)
def address(row: int, column: int, fixed: str = "") -> str:
    """As in B3, from positions that count from zero."""
    letters, rest = "", column + 1
    while rest:
        rest, letter = divmod(rest - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{fixed}{letters}{fixed}{row + 1}"


def position(cell: str) -> tuple[int, int]:
    """The row and the column of an address."""
    letters = cell.rstrip(string.digits)
    column = reduce(lambda before, letter: 26 * before + ord(letter) - ord("A") + 1, letters, 0)
    return int(cell.removeprefix(letters)) - 1, column - 1


def parse(formula: str) -> tuple[str, list[Reference]]:
    """Its template, which is the same however a spreadsheet spells it, and its references in order."""
    references: list[Reference] = []

    def spelt(token: re.Match[str]) -> str:
        if token["number"]:
            return repr(float(token["number"]) / (100 if token["percent"] else 1))
        if token["text"] or token["function"] or token["space"]:
            return token["text"] or token[0].upper().strip()
        sheet, first = token["sheet"] or "", token["first"] or ""
        ends = (end.replace("$", "").upper() for end in (first, token["last"] or first))
        sheet = sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet
        references.append(Reference(sheet, next(ends), next(ends), token["name"] or ""))
        return f"_{len(references) - 1}"

    return _TOKEN.sub(spelt, formula.removeprefix("=").removeprefix("+")), references


def fingerprint(template: str, cells: Sequence[int | None]) -> str:
    """`cells` number the two ends of each reference. A spreadsheet keeps fewer of a constant's digits than Python."""
    rounded = _CONSTANT.sub(lambda constant: f"{float(constant[0]):.10g}", template)
    return f"{zlib.crc32(f'{rounded}{list(cells)}'.encode()):08x}"


def result_of(template: str, operands: Sequence[Sequence[Result]]) -> Result:
    """Each operand holds the results of a reference's cells, with an empty text for a blank one."""
    try:
        value = _value(_tree(template), [list(cells) if len(cells) > 1 else cells[0] for cells in operands])
        return value if value is None or isinstance(value, str) else float(value) if math.isfinite(value) else None
    except (ArithmeticError, LookupError, MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
        return None


@lru_cache(4096)
def _tree(template: str) -> ast.expr:
    return ast.parse(_EQUALS.sub("==", template).replace("^", "**"), mode="eval").body


def _value(node: ast.expr, operands: Sequence[Any]) -> Any:
    match node:
        case ast.Name(name):
            return operands[int(name[1:])]
        case ast.Constant(constant):
            return constant
        case ast.BinOp(left, sign, right):
            # The unary plus refuses text and ranges, which Python would join or repeat.
            return _OPERATORS[type(sign)](+_value(left, operands), +_value(right, operands))
        case ast.Compare(left, [sign], [right]):
            return _OPERATORS[type(sign)](_value(left, operands), _value(right, operands))
        case ast.UnaryOp(unary, operand):
            return _OPERATORS[type(unary)](_value(operand, operands))
        case ast.Call(ast.Name("IF"), [condition, then, otherwise]):
            return _value(then if _value(condition, operands) else otherwise, operands)
        case ast.Call(ast.Name(name), arguments):
            return _FUNCTIONS[name](*(_value(argument, operands) for argument in arguments))
    raise SyntaxError(type(node).__name__)
