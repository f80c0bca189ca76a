"""A TOML file that a person wrote, whatever an editor or a word processor did to its text."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from delphi.errors import BadInput
from delphi.files.limits import TOML, TOML_CHARACTERS, TOML_DEPTH, TOML_LINE
from delphi.files.reading import read_text

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("−–", "-")
    | dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
    | dict.fromkeys("\ufeff\u200b\x1a", "")
)
_CODE_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)


def read_toml(path: Path, noun: str, mend: Callable[[str], str] = str) -> dict[str, Any]:
    """The tables of a file that errors call a `noun`. Values are as TOML has them, `nan` and `inf` included.

    Only text that is not TOML as it stands is mended, so that a name keeps its own quotation marks: first its
    typography, then by the caller's `mend`, which sees every file and may refuse it.
    """
    text = _text(path, noun)
    mended = mend(_CODE_FENCE.sub("", text.translate(_TYPOGRAPHY)))
    too_deep = BadInput(f"{path} is nested too deeply: the limit is {TOML_DEPTH} levels. Check that it is a {noun}.")
    try:
        try:
            document = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            document = tomllib.loads(mended)
    except tomllib.TOMLDecodeError as error:
        raise BadInput(_syntax_message(path, text, str(error))) from error
    except RecursionError as error:
        raise too_deep from error
    if _deeper(document, TOML_DEPTH):
        raise too_deep
    return document


def _text(path: Path, noun: str) -> str:
    text = read_text(path, TOML)
    if "\0" in text:
        raise BadInput(f"{path} is not plain text. Save the {noun} as a TOML file in UTF-8.")
    if len(text) > TOML_CHARACTERS:
        raise BadInput(
            f"{path} holds more than the limit of {TOML_CHARACTERS:,} characters. Check that it is a {noun}."
        )
    text = re.sub(r"\r+\n?", "\n", text)
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > TOML_LINE:
            raise BadInput(f"{path}, line {number}, is over the limit of {TOML_LINE:,} characters. Shorten it.")
    return text


def _deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    members = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper(member, levels - 1) for member in members)


def _syntax_message(path: Path, text: str, error: str) -> str:
    where = re.search(r" \(at line (\d+), column \d+\)$", error)
    if not where:
        return f"{path} is not valid TOML: {error}. It may be cut short, or lack a closing bracket or quotation mark."
    line, problem = text.split("\n")[int(where[1]) - 1].strip(), error[: where.start()]
    if "overwrite" in problem or "twice" in problem:
        remedy = "repeats a key or a table. Give each once."
    else:
        remedy = f'is not valid TOML ({problem}). Write key = value, with a number as 1234.5 and text in "quotes".'
    return f"{path}, line {where[1]}: {line[:80]!r} {remedy}"
