"""The text of a PDF."""

import io
import logging
from itertools import accumulate
from typing import Any

from pypdf import PdfReader, apply_configuration
from pypdf.errors import DependencyError, FileNotDecryptedError, LimitReachedError

from delphi.errors import BadInput
from delphi.files.limits import MB, PDF_DRAWING, PDF_PAGES, PDF_STREAM
from delphi.filings.blocks import tidy

_BOUNDS: dict[str, Any] = {
    f"{codec}_maximum_output_length": PDF_STREAM
    for codec in ("zlib", "lzw", "run_length", "brotli", "ascii85", "array_based_stream")
}
_TOO_LARGE = (
    f"it unpacks to more than the limit of {PDF_STREAM // MB} MB a page or {PDF_DRAWING // MB} MB in all, "
    "or is nested too deeply. Save the pages that you need, or their text"
)
# A scan carries at most a stamp or a page number as text.
_FEWEST_LETTERS_A_PAGE = 20

# pypdf logs each flaw that it repairs, and Python prints the log of a library that has no handler.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def pdf_text(content: bytes) -> tuple[str, set[str]]:
    """The text, with a form feed between pages, and the lines that are set in bold."""
    bold: set[str] = set()

    def note_bold(text: str, _page: Any, _line: Any, font: Any, _size: Any) -> None:
        if font and "bold" in str(font.get("/BaseFont", "")).lower():
            bold.update(map(tidy, text.splitlines()))

    try:
        with apply_configuration(**_BOUNDS):
            reader = PdfReader(io.BytesIO(content))
            _check_size(reader)
            pages = [page.extract_text(visitor_text=note_bold) for page in reader.pages]
    except BadInput:
        raise
    except LimitReachedError as error:
        raise BadInput(_TOO_LARGE) from error
    except (FileNotDecryptedError, DependencyError) as error:
        raise BadInput("it is an encrypted PDF. Save a copy without the password") from error
    except Exception as error:  # a damaged file raises nearly any built-in error from inside pypdf
        if isinstance(error.__cause__ or error, RecursionError):
            raise BadInput(_TOO_LARGE) from error
        raise BadInput("it is a damaged or incomplete PDF. Replace it with a complete copy") from error
    text = "\f".join(pages)
    if sum(map(str.isalpha, text)) < _FEWEST_LETTERS_A_PAGE * max(len(pages), 1):
        raise BadInput("it is a PDF with no text, such as a scan. Run it through OCR first")
    return text, bold


def _check_size(reader: PdfReader) -> None:
    """Unpacking a page takes a hundredth of the time that reading it does, so all are measured first."""
    if (count := len(reader.pages)) > PDF_PAGES:
        raise BadInput(f"it has {count:,} pages, and the limit is {PDF_PAGES:,}. Save the pages that you need")
    drawings = (page.get_contents() for page in reader.pages)
    sizes = accumulate(len(drawing.get_data()) for drawing in drawings if drawing is not None)
    if any(size > PDF_DRAWING for size in sizes):
        raise BadInput(_TOO_LARGE)
