"""`xcomlint rule`."""

import click

from xcomlint.model.finding import severity_of
from xcomlint.rules import LintRule, all_rules
from xcomlint.rules.pages import manual, page


@click.command("rule")
@click.argument("code", required=False)
@click.option("--all", "everything", is_flag=True, help="Print every rule's page, as Markdown.")
def command(code: str | None, everything: bool) -> None:
    """Explain a rule, or list them all.

    CODE is a code such as XCM101, a prefix such as XCM2, or a rule's name.
    """
    if everything and code:
        raise click.UsageError("give either CODE or --all")
    if everything:
        click.echo(manual(), nl=False)
        return
    rules = _matching(code) if code else all_rules()
    if len(rules) == 1:
        click.echo(page(rules[0]), nl=False)
        return
    for rule in rules:
        click.echo(f"{rule.code}  {severity_of(rule.code):7}  {rule.summary}")


def _matching(text: str) -> list[LintRule]:
    prefix = "XCM" + text.upper().removeprefix("XCM")
    rules = [rule for rule in all_rules() if rule.code.startswith(prefix) or rule.name == text]
    if not rules:
        raise click.UsageError(f"there is no rule {text!r}; `xcomlint rule` lists them all")
    return rules
