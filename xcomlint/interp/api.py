"""What a host may use of the interpreter, besides `machine`, `special` and the `values` package."""

from xcomlint.interp.interpreter import Interpreter
from xcomlint.interp.objects.classes import bind as bind_method
from xcomlint.interp.objects.classes import find as find_in_class
from xcomlint.interp.objects.classes import inherits, own_attribute
from xcomlint.interp.objects.functions import call_unseen, parameters
from xcomlint.interp.objects.modules import import_module, locate_module
from xcomlint.interp.objects.modules import load as load_module
from xcomlint.interp.payload.http import BODY, RECEIPT
from xcomlint.interp.payload.library import apply_rule
from xcomlint.interp.payload.value_sizes import bulk_of, bulks, extended, is_text, is_unbounded
from xcomlint.interp.stack import with_deep_stack
from xcomlint.interp.stdlib.builtins import mapped, zipped
from xcomlint.interp.stdlib.containers import element_of, is_exact
from xcomlint.interp.stdlib.containers import update as update_dict
from xcomlint.interp.stdlib.dispatch import Dispatcher
from xcomlint.interp.stdlib.paths import PathValue
from xcomlint.interp.stdlib.sequences import combined
from xcomlint.interp.syntax.annotations import annotation_name, named_by

__all__ = [  # noqa: RUF022
    # Running
    "Interpreter", "with_deep_stack",
    # Modules, functions and classes
    "import_module", "load_module", "locate_module", "call_unseen", "parameters",
    "annotation_name", "named_by", "bind_method", "find_in_class", "inherits", "own_attribute",
    "Dispatcher",
    # Containers
    "combined", "element_of", "is_exact", "mapped", "update_dict", "zipped",
    # Library values and their sizes
    "BODY", "RECEIPT", "apply_rule", "bulk_of", "bulks", "extended", "is_text", "is_unbounded",
    "PathValue",
]  # fmt: skip
