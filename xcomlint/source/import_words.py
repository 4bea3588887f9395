"""Spares parsing the files that cannot import a module, as they never spell its name."""

import re

LOADERS = frozenset(
    {
        *("import_module", "__import__", "spec_from_file_location", "SourceFileLoader"),
        *("run_module", "run_path", "import_string"),
        *("load_yaml_dags", "DagFactory"),
    }
)
"""Functions that load code whose name or path is a value."""

# Only names, dots, commas, an opening bracket and comments can follow these keywords.
_IMPORT_TEXT = re.compile(rb"(?:from|import)(?:[\w\s.,(\\\x80-\xff]++|#.*+)*+")
_SEPARATORS = bytes.maketrans(b".,(\\#", b"     ")
_LOADERS = [name.encode() for name in LOADERS]


def import_words(data: bytes) -> set[bytes] | None:
    """Every word of the file's imports, and some others. None if only its tree can tell."""
    if any(name in data for name in _LOADERS):
        return None
    text = b" ".join(_IMPORT_TEXT.findall(data))
    # Outside ASCII, one name has several spellings.
    return set(text.translate(_SEPARATORS).split()) if text.isascii() else None
