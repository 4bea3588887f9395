"""The syntax of `.airflowignore` files, where a deployment file sets it."""

from collections.abc import Iterable

from xcomlint.model.deployment import in_config_file
from xcomlint.settings.options import IGNORE_SYNTAX
from xcomlint.settings.read import settings_in
from xcomlint.source.disk import Disk
from xcomlint.source.text import decode_lines


def ignore_syntaxes(paths: Iterable[str], disk: Disk) -> set[str]:
    """`regexp`, `glob`, both if the files disagree, or neither."""
    settings = [
        setting
        for path in paths
        if IGNORE_SYNTAX.encode() in disk.bytes_of(path).lower()
        for setting in settings_in(path, decode_lines(disk.bytes_of(path), path))
        if setting.option == IGNORE_SYNTAX and setting.value in ("regexp", "glob")
    ]
    overriding = [setting for setting in settings if not in_config_file(setting)]
    return {str(setting.value) for setting in overriding or settings}
