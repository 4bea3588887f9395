"""Emulators of object stores, on loopback and with made-up credentials."""

import base64
import json
import os
import uuid
from collections.abc import Callable
from contextlib import contextmanager
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

from tests.support.cache import cached_folder
from tests.support.programs import run_checked
from tests.support.servers import free_port, is_listening, running

AZURITE = "azurite@3.35.0"  # the newest that runs on Node 20
CLOUD_PACKAGES = (
    *("apache-airflow-providers-google", "gcsfs", "gcp-storage-emulator"),
    *("apache-airflow-providers-microsoft-azure", "adlfs"),
)


class Store(NamedTuple):
    root: str
    env: dict[str, str]  # defines the connection `lake`
    names: Callable[[], set[str]]  # of the stored objects


@contextmanager
def s3_store():
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        url = "http://{}:{}".format(*server.get_host_and_port())
        keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
        client = boto3.client("s3", "us-east-1", endpoint_url=url, **keys)
        bucket = uuid.uuid4().hex  # moto keeps its state between servers
        client.create_bucket(Bucket=bucket)
        extra = {"endpoint_url": url, "region_name": "us-east-1"}
        env = _connection("aws", extra, login="test", password="test")
        env["AWS_ENDPOINT_URL"] = url  # no request may leave this machine, whatever goes wrong

        def names():
            listed = client.list_objects_v2(Bucket=bucket).get("Contents", ())
            return {each["Key"] for each in listed}

        yield Store(f"s3://lake@{bucket}/xcom", env, names)
    finally:
        server.stop()


@contextmanager
def gcs_store(python):
    """`python` has CLOUD_PACKAGES."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    options = ["--host", "127.0.0.1", "--port", str(port), "--default-bucket", "bucket", "-M"]
    env = _connection("google_cloud_platform", {"is_anonymous": True, "project": "test"})
    # With that feature, gcsfs asks Google what kind of bucket it is.
    env |= {"STORAGE_EMULATOR_HOST": url, "GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT": "false"}

    def names():
        with build_opener(ProxyHandler({})).open(f"{url}/storage/v1/b/bucket/o") as reply:
            return {each["name"] for each in json.load(reply)["items"]}

    command = [python, "-m", "gcp_storage_emulator", "start", *options]
    with running(command, lambda: is_listening(port)):
        yield Store("gs://lake@bucket/xcom", env, names)


@contextmanager
def azure_store(python, npm):
    """`python` has CLOUD_PACKAGES."""

    def build(folder):
        run_checked([npm, "install", "--prefix", folder, "--ignore-scripts", "--no-audit", AZURITE])

    program = cached_folder("azurite", AZURITE, build) / "node_modules/.bin/azurite-blob"
    port, key = free_port(), base64.b64encode(b"made up").decode()
    account = f"AccountName=test;AccountKey={key};BlobEndpoint=http://127.0.0.1:{port}/test"
    options = ["--blobHost", "127.0.0.1", "--blobPort", str(port), "--inMemoryPersistence"]
    options += ["--disableTelemetry", "--skipApiVersionCheck"]
    env = os.environ | {"AZURITE_ACCOUNTS": f"test:{key}", "no_proxy": "127.0.0.1"}

    def on_container(code):
        start = "from azure.storage.blob import ContainerClient as Client"
        start += f"; box = Client.from_connection_string({account!r}, 'box')"
        return run_checked([python, "-c", f"{start}; {code}"], env=env)

    with running([program, *options], lambda: is_listening(port), env=env):
        on_container("box.create_container()")
        yield Store(
            "abfs://lake@box/xcom",
            _connection("wasb", {"connection_string": account}),
            lambda: set(on_container("print(*box.list_blob_names())").split()),
        )


def _connection(kind, extra, **fields):
    return {"AIRFLOW_CONN_LAKE": json.dumps({"conn_type": kind, "extra": extra, **fields})}
