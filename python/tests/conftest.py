import asyncio
import inspect
import os
import subprocess

import pytest

import moderatord
from harness import RULES, Server


@pytest.fixture(scope="session")
def binary(tmp_path_factory):
    if path := os.environ.get("TEST_BINARY"):
        return path
    path = tmp_path_factory.mktemp("bin") / "moderatord"
    subprocess.run(["go", "build", "-o", path, "../../cmd/moderatord"], cwd=os.path.dirname(__file__), check=True)
    return path


def starter(binary, tmp_path_factory, request):
    def start(*flags, config=None):
        server = Server(binary, tmp_path_factory.mktemp("server"), *flags, config=config)
        request.addfinalizer(server.kill)
        return server

    return start


start = pytest.fixture(starter, name="start")
start_for_module = pytest.fixture(starter, name="start_for_module", scope="module")


@pytest.fixture(scope="session")
def server(binary, tmp_path_factory, request):
    server = starter(binary, tmp_path_factory, request)()
    server.publish("shop", RULES)
    return server


class Awaited:
    """Drives an AsyncClient with Client's calls, so that each test covers both."""

    def __init__(self, target, loop):
        self._target, self._loop = target, loop

    def __getattr__(self, name):
        value = getattr(self._target, name)
        if not callable(value):
            return value

        def call(*args, **kwargs):
            result = value(*args, **kwargs)
            return self._loop.run_until_complete(result) if inspect.isawaitable(result) else Awaited(result, self._loop)

        return call

    def __iter__(self):
        texts = aiter(self._target)
        while (text := self._loop.run_until_complete(anext(texts, None))) is not None:
            yield text


@pytest.fixture(params=["sync", "asyncio"])
def connect(request):
    loop, clients = asyncio.new_event_loop(), []

    def connect(*args, **options):
        if request.param == "sync":
            clients.append(moderatord.Client(*args, **options))
        else:
            clients.append(Awaited(moderatord.AsyncClient(*args, **options), loop))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()
    loop.run_until_complete(asyncio.sleep(0.01))
    loop.close()


@pytest.fixture
def client(connect, server):
    return connect(server.address, rule_set="shop")
