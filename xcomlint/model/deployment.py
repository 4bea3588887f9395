"""What the deployment files of a project say together."""

from collections.abc import Callable, Iterable

from xcomlint.model.facts import Setting
from xcomlint.model.grouping import grouped

Option = tuple[str, str]

BACKEND = ("core", "xcom_backend")
PICKLING = ("core", "enable_xcom_pickling")
MAX_MAP_LENGTH = ("core", "max_map_length")
THRESHOLD = ("common.io", "xcom_objectstorage_threshold")
PATH = ("common.io", "xcom_objectstorage_path")
COMPRESSION = ("common.io", "xcom_objectstorage_compression")
UNSEEN = ("", "")  # a reference to settings kept outside the project, which may be any

OBJECT_STORAGE = "airflow.providers.common.io.xcom.backend.XComObjectStorageBackend"


def is_true(value: str) -> bool:
    """As Airflow reads a boolean, which may have a comment after it."""
    return value.partition("#")[0].strip().lower() in ("t", "true", "1")


def is_database_backend(value: str) -> bool:
    """Whether it names the default backend, by any of its paths, or none."""
    return not value or (value.startswith("airflow.") and value.endswith(".BaseXCom"))


def is_object_storage(value: str) -> bool:
    return value.lower() == OBJECT_STORAGE.lower()


def in_config_file(setting: Setting) -> bool:
    """Whether it stands in airflow.cfg, which any environment variable overrides."""
    return ".cfg" in setting.span.path.replace("\\", "/").rpartition("/")[2].lower()


def may_be(settings: Iterable[Setting], accepts: Callable[[str], bool]) -> bool:
    return any(each.value is None or accepts(each.value) for each in settings)


class Deployment:
    def __init__(self, settings: Iterable[Setting]) -> None:
        self._by_option = grouped(((s.section, s.option), s) for s in dict.fromkeys(settings))

    def settings(self, option: Option) -> list[Setting]:
        return self._by_option.get(option, [])

    @property
    def has_own_backend(self) -> bool:
        return may_be(
            self.settings(BACKEND), lambda name: name.partition(".")[0] not in ("", "airflow")
        )

    def has_stock_codec(self, airflow_major: int | None) -> bool:
        """Whether values go through Airflow's JSON codec, not pickle or a team's own backend."""
        if self.has_own_backend:
            return False
        if airflow_major == 3:
            return True
        return airflow_major != 1 and not may_be(self.settings(PICKLING), is_true)

    @property
    def max_map_length(self) -> int | None:
        """The most that any deployment allows; None if that is not known."""
        values = [(each.value or "").strip() for each in self.settings(MAX_MAP_LENGTH)]
        if self.settings(UNSEEN) or not all(map(str.isdecimal, values)):
            return None
        return max(map(int, values), default=1024)

    def beside(self, backend: Setting, option: Option) -> list[Setting]:
        """The settings of `option` that may be in force where `backend` is."""
        home = backend.span.path
        # Another file of the same kind with its own backend describes another deployment.
        rivals = {
            other.span.path
            for other in self.settings(BACKEND)
            if other.span.path != home and in_config_file(other) == in_config_file(backend)
        }
        settings = self.settings(option)
        own = [each for each in settings if each.span.path == home]
        if not own:
            return settings
        if in_config_file(backend):
            return [each for each in settings if each.span.path not in rivals]
        return [s for s in settings if s.span.path not in rivals and not in_config_file(s)]
