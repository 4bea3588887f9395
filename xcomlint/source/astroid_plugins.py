"""astroid imports some fifty plugins for its inference, which we never use: 25 ms a run."""

import sys
from types import ModuleType

_LOADER = "astroid.brain.helpers"


def leave_out_astroid_plugins() -> None:
    """Call before astroid is imported, and only in our own program: pylint needs the plugins."""
    loader = ModuleType(_LOADER)
    for function in ("register_all_brains", "register_module_extender"):
        setattr(loader, function, lambda *_: None)
    sys.modules.setdefault(_LOADER, loader)
