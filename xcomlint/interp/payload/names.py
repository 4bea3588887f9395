"""What the name of a file, a URL or a setting says about its contents."""

from itertools import pairwise, takewhile

from xcomlint import limits
from xcomlint.catalog.words import Words, words_in


def holds_settings(words: Words, path: str | None) -> bool:
    """Whether a file is named as configuration, state or a summary is, and not as data."""
    *folders, name = (path or "")[-limits.NAME_LENGTH :].replace("\\", "/").split("/")
    stem, extension = name.rsplit(".", 1) if "." in name else (name, "")
    if extension.lower() in words.settings_extensions:
        return True
    if any(folder.lower() in words.settings_folders for folder in folders):
        return True
    named = words_in(stem)
    # `sales_by_state` is about sales.
    subject = list(takewhile(lambda word: word not in words.grouping_words, named))
    telling = [*subject, *map("_".join, pairwise(subject))]
    if extension.lower() in words.table_extensions:
        telling = subject[-1:]
    elif subject and subject[-1] in words.single_values:
        return True
    return any(each in words.settings_files for each in telling)


def endpoint_of(url: str) -> str:
    """The last part of a URL's path: `search`, of `https://host/books/_search?q=tide`."""
    return url.partition("?")[0].rstrip("/").rpartition("/")[2].lstrip("_")


def parameter_name(name: str) -> str:
    """One spelling for `page_size`, `pageSize` and `page[size]`."""
    return "".join(words_in(name))


def is_secret_name(words: Words, name: str | None) -> bool:
    """Its end decides: `db_password` is a secret, and `password_file` is not."""
    if not name or not name[-1].isalpha():
        return False
    joined = "_".join(words_in(name[-limits.NAME_LENGTH :]))
    return joined in words.secret_names and joined not in words.not_secret_names


def mentions_secret(words: Words, name: str | None) -> bool:
    """In a store that can hold secrets, a word anywhere in the name is enough."""
    joined = "_".join(words_in((name or "")[-limits.NAME_LENGTH :]))
    return joined in words.stored_secrets and joined not in words.not_secret_names
