"""Bounds on the work that one input can cause. They count steps, not time, so answers repeat."""

FILE_BYTES = 2_000_000
"""A larger file is not read."""

NESTING = 3_000
"""Depth of a syntax tree. Each `>>` of a chain is one level."""

PARSE_STEPS = 400_000
"""Statements, calls and loop turns spent on building the DAGs of one file."""

STEPS_PER_TASK = 20
"""What making one task adds to those."""

TASK_STEPS = 20_000
"""Steps for following the code of one task."""

FILE_TASK_STEPS = 1_000_000
"""The same for all the tasks of one file together."""

HELPER_STEPS = 10_000
"""The part of a task's steps for one call that gets nothing of Airflow's, such as `ti`."""

UNUSED_HELPER_STEPS = 3_000
"""The same if its result is not used."""

CALLBACK_STEPS = 2_000
"""A callback that has cost so much for a DAG's tasks, and did the same for each, is not rerun."""

UNROLLED_STEPS = 2_000
"""In a task, a loop over known items that would cost more is not followed turn by turn."""

LOOP_PASSES = 3
"""How often a loop's body is followed in a task while its variables still gain something new."""

CALL_DEPTH = 40
"""Nested calls and imports."""

PULL_DEPTH = 8
"""Nested pulls that follow their producer before its turn."""

MATCHED_PRODUCERS = 100
"""The tasks whose pushes make the value of a pull from a pattern."""

RENDERED_DEPTH = 20
"""The levels of a task's argument that are searched for templates and results."""

TEXT_LENGTH = 1_000_000
"""A longer computed string is unknown."""

COLLECTION_ITEMS = 20_000
"""A longer computed list, dict or range has unknown items."""

INTEGER_BITS = 4_096
"""A larger computed integer is unknown."""

CONSTANT_OPTIONS = 8
"""A value that may be more strings than this is any string. Likewise for numbers."""

OBJECT_OPTIONS = 32
"""A value that may be more containers, functions or objects keeps only those that hold bulk."""

KEY_PARTS = 100
"""A longer tuple is an unknown dict key."""

VALUE_DEPTH = 30
"""Containers that are nested deeper are shared by a copy, not copied."""

INSPECTED_PARTS = 1_000
"""The parts of a pushed value that are searched for one that XCom refuses."""

RECORD_DEPTH = 3
"""The levels of a nested record in which its fields are counted."""

NAME_LENGTH = 300
"""The end of a file's or a setting's name that is searched for telling words."""

PATH_LENGTH = 4_096
"""A longer computed path is cut."""

EMBEDDED_VALUES = 16
"""The values formatted into a string that it remembers."""

TRAIL_NOTES = 8
"""The steps of a payload's trail that are kept: its origin and the latest ones."""

SQL_LENGTH = 100_000
"""A longer query is not parsed."""

YAML_LENGTH = 300_000
"""A longer YAML file that a DAG file loads has unknown contents."""

YAML_NESTING = 100
"""Depth of the lists and mappings in a dag-factory file."""

TRACED_LAYERS = 6
"""The fix declines when a value may be wrapped in more containers and functions than this."""

TYPE_DEPTH = 4
"""The levels of a pushed value whose fields and items the model lists."""

TYPE_FIELDS = 100
"""The model lists no fields of a pushed dict that has more."""

TEMPLATE_LENGTH = 300_000
"""A longer Jinja template is not parsed."""

INCLUDE_DEPTH = 5
"""Template files that include one another."""

ALIKE_PRODUCERS = 8
"""A pull whose id fits more tasks of one call follows only these, and may also give anything."""

COMPARED_PARTS = 2_000
"""A call whose arguments hold more values and fields is not shared."""

SHARED_CALLS = 200
"""The recorded calls that are kept for one function."""

WRITTEN_CALL_LENGTH = 2_000
"""The characters of a call in a template that are searched for its ids and key."""

FAN_OUT_TASKS = 2
"""The tasks that may filter a list of names on its way to `.expand`."""
