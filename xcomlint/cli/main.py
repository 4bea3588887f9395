"""The command group. Each command is imported only when it is asked for."""

import importlib

import click

from xcomlint import __version__
from xcomlint.cli.output import Failure, notice
from xcomlint.config import ConfigError

_COMMANDS = ["check", "graph", "audit", "rule", "server"]


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"xcomlint.cli.{cmd_name}").command
        return command


@click.group("xcomlint", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
def cli() -> None:
    """Find heavy and broken XComs in Airflow DAGs, without running them."""


def run(arguments: list[str], replay: object = None) -> int:
    """The exit status. Unlike click's own `main`, this lets Ctrl-C and a closed pipe through."""
    try:
        with cli.make_context("xcomlint", list(arguments), obj=replay) as context:
            cli.invoke(context)
    except click.exceptions.Exit as end:
        return end.exit_code
    except click.ClickException as error:
        error.show()
        return 2
    except ConfigError as error:
        Failure(str(error)).show()
        return 2
    except OSError:  # such as a closed pipe or a full disk
        raise
    except Exception as error:
        from xcomlint.engine.workers import InternalFailure

        notice(f"Error: internal failure: {InternalFailure.of('', error).cause}")
        return 2
    return 0
