"""The word lists by which names are judged. data/words.toml holds them and says what each means."""

import fnmatch
import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

TABLE = "xcomlint.words"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


@lru_cache(maxsize=4096)
def words_in(name: str) -> tuple[str, ...]:
    """The lower-case words of `salesByState`, `SALES_BY_STATE` or `/sales/by-state`."""
    return tuple(word.lower() for word in _WORD.findall(name))


class WordList:
    """Shell-style patterns. `text in words` says whether one matches the whole text."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = tuple(patterns)
        self._answers: dict[str, bool] = {}

    def __contains__(self, text: str) -> bool:
        if (answer := self._answers.get(text)) is None:
            answer = text in self._plain or bool(self._wild and self._wild.match(text))
            self._answers[text] = answer
        return answer

    @cached_property
    def _plain(self) -> frozenset[str]:
        return frozenset(each for each in self.patterns if set(each).isdisjoint("*?["))

    @cached_property
    def _wild(self) -> re.Pattern[str] | None:
        wild = [fnmatch.translate(each) for each in self.patterns if each not in self._plain]
        return re.compile("|".join(wild)) if wild else None


class Words(NamedTuple):
    settings_extensions: WordList
    settings_folders: WordList
    settings_files: WordList
    grouping_words: WordList
    table_extensions: WordList
    single_values: WordList
    readable_extensions: WordList
    status_urls: WordList
    search_urls: WordList
    page_sizes: WordList
    paging_parameters: WordList
    receipt_fields: WordList
    metadata_tables: WordList
    id_columns: WordList
    data_arguments: WordList
    oriented_methods: WordList
    frame_orientations: WordList
    data_fields: WordList
    empty_flags: WordList
    success_flags: WordList
    status_codes: WordList
    secret_names: WordList
    stored_secrets: WordList
    not_secret_names: WordList
    masked_variables: WordList
    harmless_methods: WordList
    harmless_dag_methods: WordList
    record_methods: WordList
    converting_bases: WordList
    validators: WordList
    parsed_types: WordList
    lasting_keys: WordList
    settings_bases: WordList
    empty_bases: WordList
    harmless_decorators: WordList
    followed_decorators: WordList
    swallowing_managers: WordList
    operator_names: WordList
    operator_modules: WordList
    not_operators: WordList
    not_task_classes: WordList
    dag_builders: WordList
    airflow_extensions: WordList
    task_words: WordList
    airflow_1_operators: WordList
    before_airflow_3: WordList
    template_extensions: WordList
    unrendered_arguments: WordList
    rendering_functions: WordList
    rendering_methods: WordList
    sensor_names: WordList
    empty_operators: WordList
    tool_folders: WordList
    environment_marks: WordList
    install_files: WordList
    deployment_files: WordList
    deployment_folders: WordList
    test_paths: WordList
    development_paths: WordList
    test_folders: WordList
    beside_dags: WordList
    logging_functions: WordList
    inspecting_functions: WordList
    reordering_functions: WordList
    inserting_methods: WordList
    wiring_functions: WordList
    context_takers: WordList
    closing_methods: WordList
    closing_managers: WordList
    fresh_results: WordList
    converting_functions: WordList
    descriptive_attributes: WordList
    context_names: WordList
    documentation_arguments: WordList
    code_keys: WordList
    template_file_endings: WordList
    generated_folders: WordList
    isolated_branches: WordList
    task_runners: WordList
    airflow_hooks: WordList
    running_methods: WordList
    methods_outside_execute: WordList
    xcom_writers: WordList
    takes_text: WordList
    takes_json_text: WordList
    takes_path: WordList
    takes_number: WordList
    takes_digits: WordList
    takes_sized: WordList
    takes_numbers: WordList
    takes_comparable: WordList
    takes_table: WordList
    takes_json_value: WordList
    version_tests: WordList
    mapping_types: WordList
    need_a_value: WordList
    text_decoders: WordList
    template_names: WordList
    template_macros: WordList
    template_filters: WordList
    layout_options: WordList
    plain_filters: WordList
    shell_commands: WordList
    memory_containers: WordList
    adding_methods: WordList
