"""Where the module goes, what becomes of one that is there, and what the summary says."""

import ast

import pytest

from tests.fix.harness import FIXTURES, ROOT, SIMPLE, changes_in, fix, heavy, make_project
from xcomlint.fix import module
from xcomlint.fix.root import check_storage_root

OTHER = SIMPLE.replace('"simple"', '"other"')


def test_without_a_root_nothing_changes_and_the_summary_says_why(tmp_path):
    changes = changes_in(make_project(tmp_path, {"dags/a.py": SIMPLE}), storage_root=None)
    assert changes.files == ()
    assert changes.findings[0].fix.available
    assert "--storage-root" in changes.notices[0]


def test_the_summary_says_what_to_know_before_deploying(tmp_path):
    notices = changes_in(make_project(tmp_path, {"dags/a.py": SIMPLE})).notices
    assert {"Deploying", "Rolling back", "Clean-up"} < {text.partition(":")[0] for text in notices}


@pytest.fixture
def written(tmp_path):
    """The module of an earlier fix, beside a DAG that is still to be fixed."""
    fix(make_project(tmp_path, {"dags/a.py": SIMPLE}))
    make_project(tmp_path, {"dags/b.py": OTHER})
    return tmp_path / "dags" / "xcom_storage.py"


def test_the_module_is_python_3_9_and_holds_the_root(written):
    tree = ast.parse(written.read_text(), feature_version=(3, 9))
    assert f"ROOT = {ROOT!r}" in ast.unparse(tree)
    assert "import xcomlint" not in written.read_text()


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_an_unedited_module_is_reused_or_given_the_new_root(tmp_path, written, ending):
    data = written.read_bytes().replace(b"\n", ending)
    written.write_bytes(data)
    assert str(written) not in [file.path for file in changes_in(tmp_path).files]
    changes = fix(tmp_path, storage_root="gs://other")
    assert written.read_bytes() == data.replace(ROOT.encode(), b"gs://other")
    assert any(f"changed from {ROOT}" in text for text in changes.notices)


def test_an_edited_module_is_used_and_never_overwritten(tmp_path, written):
    data = written.read_bytes() + b"# mine\n"
    written.write_bytes(data)
    changes = fix(tmp_path, storage_root="gs://other")
    assert changes.fixed
    assert written.read_bytes() == data
    assert any("has your edits" in text for text in changes.notices)


def test_an_edited_module_must_still_have_the_functions(tmp_path, written):
    written.write_bytes(written.read_bytes().replace(b"def load(", b"def read("))
    assert heavy(changes_in(tmp_path))[0].fix.text == "your edited `xcom_storage` has no `load`"


def test_a_newer_revision_is_kept(tmp_path, written):
    data = written.read_bytes().replace(b"revision %d," % module.REVISION, b"revision 99,")
    written.write_bytes(data)
    fix(tmp_path)
    assert written.read_bytes() == data


def test_the_revision_rises_with_each_change_to_the_module(written):
    released = FIXTURES / f"revision_{module.REVISION}" / written.name
    assert written.read_text() == released.read_text()


@pytest.mark.parametrize(
    "root",
    [
        *("s3://conn@bucket/xcom", "gs://bucket", "file:///mnt/my data", "abfs://conn@box/x"),
        *("hdfs://namenode:8020/xcom", "s3://my.bucket/team@corp/day=1", "file:///C:/me@corp"),
    ],
)
def test_good_roots(root):
    assert check_storage_root(root + "/") == root


@pytest.mark.parametrize(
    "root",
    [
        *("", "/mnt/xcom", "bucket/xcom", "s3://", "s3://conn@/x", "file://relative", "file:///"),
        *("https://host/x", 's3://b/"x', "s3://b/x\n", "s3://b/../x", 's3://b"/x', "s3://a b/x"),
    ],
)
def test_bad_roots(root):
    with pytest.raises(ValueError, match="give a URL such as"):
        check_storage_root(root)


@pytest.mark.parametrize(
    ("root", "spelling"),
    [
        ("s3://key:secret@b/x", "s3://conn_id@bucket"),
        ("s3://key:se/cret/secret@b/x", "s3://conn_id@bucket"),
        ("s3://key:12/secret@b/x", "s3://conn_id@bucket"),
        ("s3://AKIAIOSFODNN7EXAMPLE@secret/x", "s3://conn_id@bucket"),
        ("abfs://box/x?sig=secret", "Airflow connection"),
        ("abfs://box@secret.dfs.core.windows.net/x", "abfs://conn_id@container"),
        ("wasbs://box@secret.blob.core.chinacloudapi.cn", "abfs://conn_id@container"),
    ],
)
def test_credentials_and_accounts_are_refused_and_not_repeated(root, spelling):
    with pytest.raises(ValueError, match=spelling) as raised:
        check_storage_root(root)
    assert "secret" not in str(raised.value)


def test_credentials_in_an_earlier_root_are_not_repeated(tmp_path, written):
    written.write_text(written.read_text().replace(ROOT, "s3://key:se/cret@bucket"))
    notices = "\n".join(fix(tmp_path).notices)
    assert "xcom_storage.py changed: copy" in notices
    assert "cret" not in notices + written.read_text()
