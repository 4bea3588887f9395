"""Which files may hold Airflow settings, judged by name alone."""

import os
import re
from enum import StrEnum


class Syntax(StrEnum):
    INI = "ini"
    SHELL = "shell"  # also `.env` files and Dockerfiles
    YAML = "yaml"  # Compose files, Helm values, Kubernetes manifests


_NAMES = {
    Syntax.YAML: r".*\.ya?ml",
    Syntax.INI: r".*airflow.*\.cfg(\.\w+)?",
    Syntax.SHELL: r".*\.(env|envrc|sh|bash|zsh)|(.*\.env|env)[._-].*"
    r"|(.*\.)?(docker|container)file([._-].*)?",
}
_PATTERN = re.compile("|".join(f"(?P<{name}>{text})" for name, text in _NAMES.items()), re.I)
_OTHER_CONTENT = (".py", ".pyc", ".md", ".rst", ".js", ".ts", ".json", ".dockerignore")


def syntax_of(path: str) -> Syntax | None:
    name = os.path.basename(path)
    match = None if name.endswith(_OTHER_CONTENT) else _PATTERN.fullmatch(name)
    return Syntax(match.lastgroup or "") if match else None


def is_settings_file(path: str) -> bool:
    return syntax_of(path) is not None


def is_for_tests(relative_path: str, *, or_development: bool = False) -> bool:
    """As `tests/compose.yml` and `compose.test.yml` are."""
    from xcomlint.catalog.load import built_in_words  # slow to import

    words = built_in_words()
    return any(
        word in words.test_paths or (or_development and word in words.development_paths)
        for word in re.split(r"[\W_]+", relative_path.lower())
    )
