"""`xcomlint server`."""

from importlib.util import find_spec

import click

from xcomlint.cli.output import Failure


@click.command("server")
def command() -> None:
    """Serve an editor over the Language Server Protocol.

    The editor starts this command, and talks to it on standard input and output.
    """
    if find_spec("pygls") is None:
        raise Failure("the server needs pygls: install xcomlint with its extra `editor`")
    from xcomlint.server.app import serve

    serve()
