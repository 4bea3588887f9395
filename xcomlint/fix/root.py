"""The storage root: the URL under which fixed DAGs keep their data."""

import re

_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9]*)://(?P<host>[^/]*)(?P<path>.*)", re.DOTALL)
_HOST = re.compile(r"([\w.-]+@)?[\w.-]+(:\d{1,5})?")
# A password, whose `/` may end the host; a token as a parameter; or the id of an AWS key.
_CREDENTIALS = re.compile(r"^[^@]*:.*@|[?;].*=|^(AKIA|ASIA)[A-Z0-9]{16}", re.DOTALL)
_AZURE_SCHEMES = ("abfs", "abfss", "adl", "az", "wasb", "wasbs")
_UNUSABLE_SCHEMES = {
    "http": "cannot be written to",
    "https": "cannot be written to",
    "memory": "is not shared between tasks",
    "local": "is spelt file://",
}
_EXAMPLES = "give a URL such as s3://conn_id@bucket/xcom or file:///mnt/shared/xcom"


def check_storage_root(text: str) -> str:
    """Return the root without a trailing slash, or raise ValueError with what is wrong."""
    if fault := root_fault(text):
        raise ValueError(f"the storage root {fault}")
    return text.rstrip("/")


def root_fault(text: str) -> str | None:
    """Never repeats the text, which may hold a password."""
    url = _URL.fullmatch(text)
    if url is None:
        return f"does not start with a lower-case scheme and ://; {_EXAMPLES}"
    scheme, host, path = url.groups()
    if host and _CREDENTIALS.search(host + path):
        return (
            "holds credentials, which would be written into the DAGs folder; put them in an "
            "Airflow connection and give its id, as in s3://conn_id@bucket/xcom"
        )
    if scheme in _AZURE_SCHEMES and "." in host.rpartition("@")[2]:  # no container has a dot
        return (
            "names an Azure account, but Airflow reads the part before @ as a connection; put the "
            "account in a connection, and write abfs://conn_id@container/xcom"
        )
    fault = _spelling_fault(scheme, host, path)
    return f"{fault}; {_EXAMPLES}" if fault else None


def _spelling_fault(scheme: str, host: str, path: str) -> str | None:
    if scheme in _UNUSABLE_SCHEMES:
        return f"uses {scheme}://, which {_UNUSABLE_SCHEMES[scheme]}"
    if not path.isprintable() or re.search(r"""[?#*"\\{}$]|\s$""", path):
        return "holds a character that cannot be part of it"
    if ".." in path.split("/"):
        return "holds `..`"
    if scheme == "file":
        return "needs an absolute folder after file://" if host or not path.strip("/") else None
    return None if _HOST.fullmatch(host) else "names no bucket, or one with an odd character"
