"""The ways in which requirements, images and deployments spell an Airflow version."""

import re
from collections.abc import Iterator
from enum import IntEnum

Version = tuple[int, ...]


class Weight(IntEnum):
    """How far a pin can be trusted to be the deployed version. The lowest wins."""

    EXACT = 0
    OWN_TAG = 1  # of an image that a team built, which may be the team's own numbering
    FLOOR = 2  # a range, of which only the lowest version is known
    FOR_TESTS = 3


_NUMBER = r"(1\.(?:8|9|10)(?:\.\d{1,2})?|[23](?:\.\d{1,2}){0,2})(?!\.?\d)"
_PACKAGE = r"apache[-_.]airflow(?:[-_]core)?"
_IMAGE = rf"(?:[\w.-]{{0,60}}[-_])?airflow(?:-\w+)?:(?:slim-|v|\$\{{\w+:?-)?{_NUMBER}"
_IS = r"""["']?[ \t]*[=:][ \t]*["']?"""
_DEPLOYED = (
    rf"\b(?:[aA]irflowVersion|defaultAirflowTag|airflow_version){_IS}{_NUMBER}",  # Helm, MWAA
    rf"""(?:\bAirflowVersion:|"airflow_version"\s*\{{)[^{{}}]{{0,200}}?\b[dD]efault{_IS}{_NUMBER}""",
    rf"""\brepository{_IS}\S{{0,200}}airflow["']?\s+tag{_IS}(?:slim-)?{_NUMBER}""",
    rf"--airflow-version[ =]{_NUMBER}",
    rf"\bcomposer-[\w.]{{1,20}}-airflow-{_NUMBER}",
)
_INSTALLED = (
    rf'name = "{_PACKAGE}"\s+version = "{_NUMBER}',
    rf'"{_PACKAGE}":\s*\{{[^{{}}]*?"version":\s*"=={_NUMBER}',
    rf"(?:apache|bitnami|bitnamilegacy|puckel|astronomer)/{_IMAGE}",
    rf"(?im)^[ \t]*FROM[ \t]+(?:--\S+[ \t]+)*(?:\S{{0,200}}/)?{_IMAGE}",
    r"(?:astrocrpublic\.azurecr\.io/|astronomer/astro-)runtime:(3\.\d+)(?!\.?\d)",
    r"mwaa-local(?:-runner)?:([123](?:_\d+){1,2})",
    rf"\bAIRFLOW_VERSION(?:[ \t]*[=:]|[ \t])[ \t]*[\"']?{_NUMBER}",
    rf"/airflow/constraints-{_NUMBER}",
)
_OWN_IMAGE = rf"""(?:\bimage|IMAGE\w*){_IS}(?:\$\{{\w+:?-)?(?:\S{{0,200}}/)?{_IMAGE}"""
# Astro Runtime 4 holds Airflow 2.2, and so on up to 13, which holds 2.11.
_ASTRO_FOR_2 = r"astronomer/astro-runtime:([4-9]|1[0-3])(?!\d)"
_REQUIREMENT = (
    rf"(?<![\w-]){_PACKAGE}(?:\s*\[[^\]\[]*\])?"
    r"""(?:["']?[ \t]*=[ \t]*(?:\{[^{}]*?version\s*=\s*)?["']|[ \t]*\(?)"""
    r"((?:[ \t,]*+[<>=!~^]*+[ \t]*+\d[\w.*]*+){1,20})"
)


def deployed_versions(text: str) -> Iterator[tuple[Weight, Version]]:
    """Those that Helm, MWAA or Cloud Composer are told to run."""
    for pattern in _DEPLOYED:
        yield from ((Weight.EXACT, _numbers(each)) for each in re.findall(pattern, text))


def installed_versions(text: str) -> Iterator[tuple[Weight, Version]]:
    """Those in requirements, lock files, Dockerfiles and Compose files."""
    for pattern in _INSTALLED:
        yield from ((Weight.EXACT, _numbers(each)) for each in re.findall(pattern, text))
    yield from ((Weight.EXACT, (2, int(each) - 2)) for each in re.findall(_ASTRO_FOR_2, text))
    yield from ((Weight.OWN_TAG, _numbers(each)) for each in re.findall(_OWN_IMAGE, text))
    # A lock file also lists what other packages ask for, which says less than the lock.
    if "[[package]]" not in text:
        yield from filter(None, map(_required, re.findall(_REQUIREMENT, text, re.IGNORECASE)))


def _required(specifier: str) -> tuple[Weight, Version] | None:
    """The lowest version allowed, if all that are allowed share its major version."""
    lowest: Version | None = None
    major = None
    for operator, number in re.findall(r"([<>=!~^]*)[ \t]*(\d+(?:\.\d+){0,2})[\w.*]*", specifier):
        version = _numbers(number)
        if operator in ("", "=", "==", "===", "~=", "~", "^") and version[0] in (1, 2, 3):
            is_range = operator == "^" or len(version) < (3 if operator == "~=" else 2)
            return Weight.FLOOR if is_range else Weight.EXACT, version
        if operator in (">", ">="):
            lowest = version
        elif operator in ("<", "<="):
            major = version[0] - (operator == "<" and not any(version[1:]))
    if lowest is None:
        return (Weight.FLOOR, (2,)) if major == 2 else None
    return (Weight.FLOOR, lowest) if lowest[0] in (3, major) else None


def _numbers(text: str) -> Version:
    return tuple(map(int, text.replace("_", ".").split(".")))
