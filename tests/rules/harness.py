"""Run small projects through the real analysis. `# expect: CODE` marks where a finding is due."""

import re
import textwrap

from tests.rules.examples import IMPORTS
from xcomlint.dags.analyse import Analyser
from xcomlint.model.facts import merge
from xcomlint.rules import run_rules
from xcomlint.settings.names import is_settings_file
from xcomlint.settings.read import read_settings
from xcomlint.source.disk import Disk
from xcomlint.source.sources import Sources

EXPECT = re.compile(r" *# expect: (XCM[\d, XCM]+)")


def lint(folder, files, *, airflow=None, object_storage=False):
    """`files` is one DAG file's text, or texts by name. `dag*.py` gets the usual imports."""
    paths = []
    for name, text in _texts(files).items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(EXPECT.sub("", text), encoding="utf-8")
        paths.append(str(path))
    disk = Disk()
    analyser = Analyser(Sources(str(folder), disk))
    version = (airflow,) if isinstance(airflow, int) else airflow
    facts = [analyser.analyse(path, version) for path in paths if path.endswith(".py")]
    facts += [read_settings(path, disk) for path in paths if is_settings_file(path)]
    return run_rules(merge(facts), object_storage=object_storage)


def check(folder, files, import_roots=(), **options):
    """Hold the findings to the `# expect:` comments, and return them."""
    findings = lint(folder, files, **options)
    expected = [
        (str(folder / name), number, code.strip())
        for name, text in _texts(files).items()
        for number, line in enumerate(text.split("\n"), 1)
        for codes in EXPECT.findall(line)
        for code in codes.split(",")
    ]
    found = [(each.span.path, each.span.line, each.code) for each in findings]
    report = "\n".join(f"{each.span.line}: {each.code} {each.message}" for each in findings)
    assert sorted(found) == sorted(expected), f"expected {[e[1:] for e in expected]}:\n{report}"
    return findings


def _texts(files):
    named = {"dag.py": files} if isinstance(files, str) else files
    return {
        name: (IMPORTS if re.fullmatch(r"dag\w*\.py", name) else "") + textwrap.dedent(text)
        for name, text in named.items()
    }
