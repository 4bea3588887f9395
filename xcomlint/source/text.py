"""The lines of a source file, as its author sees them."""

import io
import tokenize

from xcomlint.model.masking import masked


def decode_lines(data: bytes, path: str) -> list[str]:
    """Lines without their endings. A Python file may declare its encoding; others are UTF-8."""
    try:
        declared = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        return _lines(data, declared if path.endswith(".py") else "utf-8-sig")
    except (SyntaxError, LookupError, UnicodeError):  # a finding, which still wants its excerpt
        return _lines(data, "utf-8-sig")


def encode_text(text: str, path: str) -> bytes:
    """The bytes that an editor would save: a Python file's coding line must stay true."""
    data = text.encode(errors="replace")
    try:
        declared = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        python = path.endswith(".py") and declared != "utf-8-sig"
        return text.encode(declared, errors="replace") if python else data
    except (SyntaxError, LookupError, UnicodeError):  # the analysis reports the coding line
        return data


def shown_lines(data: bytes, path: str) -> list[str]:
    """The lines as a report may print them."""
    return list(map(masked, decode_lines(data, path)))


def _lines(data: bytes, encoding: str) -> list[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace").read().split("\n")


def character_column(line: str, byte_offset: int) -> int:
    """Turn the parser's offset in UTF-8 bytes into a column in characters, from 1."""
    if line.isascii():
        return byte_offset + 1
    return len(line.encode()[:byte_offset].decode(errors="ignore")) + 1
