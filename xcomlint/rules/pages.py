"""The rules as Markdown, for `xcomlint rule` and docs/rules.md."""

from xcomlint.model.finding import severity_of
from xcomlint.rules import LintRule, all_rules

INTRODUCTION = """\
# Rules

<!-- Made from the docstrings in xcomlint/rules/checks by `xcomlint rule --all > docs/rules.md`. -->

Every rule is on by default, and each is silent where the analysis cannot be sure.
`xcomlint rule XCM101` prints one rule's page. The examples leave out the imports of `DAG`, `task`,
`TaskGroup`, `BashOperator`, `Variable` and `ObjectStoragePath`.

| Code | Severity | Fault |
|---|---|---|"""


def page(rule: LintRule) -> str:
    severity = severity_of(rule.code)
    return f"## {rule.code} {rule.name}\n\n{rule.summary} Severity: {severity}.\n\n{rule.page}\n"


def manual() -> str:
    rules = all_rules()
    rows = [
        f"| [{rule.code}](#{rule.code.lower()}-{rule.name}) | {severity_of(rule.code)} "
        f"| {rule.summary} |"
        for rule in rules
    ]
    return "\n".join([INTRODUCTION, *rows, "", *map(page, rules)])
