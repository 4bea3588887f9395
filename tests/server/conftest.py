import pytest_asyncio
import pytest_lsp
from lsprotocol import types as lsp

from tests.server.editor import Editor
from tests.server.shop import FILES
from tests.support.programs import program


def _client():
    """pytest-lsp's own client, which also keeps the version of each file's diagnostics."""
    client = pytest_lsp.make_test_lsp_client()
    client.versions = {}
    features = client.protocol.fm.features
    keep = features[lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS]

    def keep_with_version(params):
        keep(params)
        client.versions[params.uri] = params.version

    features[lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = keep_with_version
    # lsprotocol would take a code action that has a command for a bare command.
    converter = client.protocol._converter
    converter.register_structure_hook(
        lsp.Command | lsp.CodeAction, lambda action, _: converter.structure(action, lsp.CodeAction)
    )
    return client


@pytest_lsp.fixture(
    scope="session",
    config=pytest_lsp.ClientServerConfig([program("xcomlint"), "server"], client_factory=_client),
)
async def client(lsp_client: pytest_lsp.LanguageClient, tmp_path_factory):
    abilities = pytest_lsp.client_capabilities("visual-studio-code")
    folder = tmp_path_factory.getbasetemp().as_uri()
    await lsp_client.initialize_session(lsp.InitializeParams(abilities, root_uri=folder))
    yield
    await lsp_client.shutdown_session()


@pytest_asyncio.fixture(loop_scope="session")
async def editor(client, tmp_path):
    """On a project of its own, which starts as the shop."""
    editor = Editor(client, tmp_path / "é shop")
    editor.write(FILES)
    yield editor
    for name in list(editor.texts):
        editor.close(name)
