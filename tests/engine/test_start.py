import subprocess
import sys

from tests.engine.workspace import heavy_dag

PROGRAM = """
import sys
from xcomlint.__main__ import main
main()
print([name for name in sys.modules if name.startswith(("jinja2", "yaml"))])
"""


def test_a_plain_check_imports_no_library_that_it_does_not_need(workspace):
    workspace.write({"a.py": heavy_dag()})
    done = subprocess.run([sys.executable, "-c", PROGRAM, "check"], capture_output=True, text=True)
    assert "XCM101" in done.stdout
    assert done.stdout.splitlines()[-1] == "[]"
