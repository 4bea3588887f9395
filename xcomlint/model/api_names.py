"""The names in users' code that both the analysis and the fix look for."""

PUSHES = ("xcom_push", "axcom_push")
PULLS = ("xcom_pull", "axcom_pull")
TI_NAMES = ("ti", "task_instance")  # under which a task's context has its instance
MAPPING_METHODS = ("expand", "expand_kwargs")

STORAGE_MODULE = "xcom_storage"  # the module that `--fix` writes
LOAD_MACRO = "xcom_load"  # its `load`, as `--fix` gives it to templates
