import asyncio
import pickle
import socket
import socketserver
import struct
import threading

import pytest

import moderatord
from harness import RULES, fails, serve_model, wait_for


def test_list_shares_calls_and_outlives_a_replica(connect, start):
    a, b, unready = start(), start(), start("--require-rule-sets=missing")
    client = connect([unready.address, a.address, b.address.replace("127.0.0.1", "localhost")])
    wait_for(lambda: client.check_input("hello").id and a.records() and b.records())
    a.process.terminate()
    assert a.process.wait(60) == 0
    for _ in range(10):
        client.check_input("hello", conversation_id="after")
        assert "".join(client.stream(["hello"], conversation_id="after")) == "hello"
    assert (len(b.records("after", at_least=20)), unready.records()) == (20, [])


class TwoAddresses(socketserver.BaseRequestHandler):
    """A name server that gives 127.0.0.1 and 127.0.0.2 for any name."""

    def handle(self):
        query, connection = self.request
        question = query[12 : query.index(b"\0", 12) + 5]
        hosts = [1, 2] if question.endswith(b"\0\1\0\1") else []
        answers = b"".join(struct.pack("!HHHIH4B", 0xC00C, 1, 1, 60, 4, 127, 0, 0, host) for host in hosts)
        header = query[:2] + struct.pack("!5H", 0x8580, 1, len(hosts), 0, 0)
        connection.sendto(header + question + answers, self.client_address)


def test_dns_records_share_calls(connect, start):
    a = start()
    port = int(a.address.split(":")[1])
    try:
        socket.create_server(("127.0.0.2", port)).close()
    except OSError:
        pytest.skip("there is no second loopback address")
    b = start(f"--grpc-addr=127.0.0.2:{port}")
    with socketserver.UDPServer(("127.0.0.1", 0), TwoAddresses) as names:
        threading.Thread(target=names.serve_forever, args=(0.01,)).start()
        try:
            client = connect(f"dns://127.0.0.1:{names.server_address[1]}/replicas.test:{port}")
            wait_for(lambda: client.check_input("hello").id and a.records() and b.records())
        finally:
            names.shutdown()


def test_unreachable_is_an_error_until_the_server_is_ready(connect, start):
    server = start("--require-rule-sets=shop")
    hasty = connect(server.address, connect_timeout=0.05)
    with fails("UNAVAILABLE"):
        hasty.check_input("hello")
    threading.Timer(0.1, server.publish, ("shop", RULES)).start()
    assert connect(server.address, connect_timeout=60).check_input("hello", rule_set="shop").text == "hello"
    assert len(server.records(at_least=1)) == 1

    server.kill()
    with fails("UNAVAILABLE"):
        hasty.check_input("hello")
    with fails("UNAVAILABLE"):
        next(iter(hasty.stream(["hello"])))


def test_close_ends_a_call_that_looks_for_a_replica(start):
    address = start("--require-rule-sets=missing").address

    async def main():
        async with moderatord.AsyncClient(address, connect_timeout=60) as client:
            call = asyncio.create_task(client.check_input("hello"))
            await asyncio.sleep(0.2)
        # gRPC cancels the task if an attempt is under way.
        with pytest.raises((moderatord.Error, asyncio.CancelledError), match=r"^(CANCELLED.*)?$"):
            await call

    asyncio.run(main())


def test_unused_client_can_go_to_another_process(server):
    async def main():
        async with pickle.loads(pickle.dumps(moderatord.AsyncClient(server.address))) as client:
            return await client.check_input("hello")

    assert asyncio.run(main()).text == "hello"


def test_call_that_reached_a_server_is_not_repeated(connect, start):
    def crash(_):
        first.kill()
        return []

    with serve_model(crash) as url:
        first, second = start(f"--judge-url={url}", "--judge-model=m"), start()
        first.publish("default", "rules: [{judge: {model: judge, prompt: Be kind.}}]")
        with fails("UNAVAILABLE"):
            connect(f"{first.address}, {second.address}").check_input("hello")
    assert second.records() == []


def test_silent_server_times_out(connect):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        client = connect(f"127.0.0.1:{silent.getsockname()[1]}", timeout=0.05, review_timeout=0.05)
        with fails("DEADLINE_EXCEEDED"):
            client.check_input("hello")
        with fails("DEADLINE_EXCEEDED"):
            list(client.stream(["hello"]))
        with fails("DEADLINE_EXCEEDED"):
            client.review(lambda _: "hello")


def test_loopback_skips_the_proxy(connect, server, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("grpc_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_grpc_proxy", "")
        assert connect(server.address).check_input("hello").text == "hello"


@pytest.mark.parametrize("address", ["", [], "localhost", "http://localhost", "http://localhost:8080", "localhost:1,"])
def test_bad_address_is_refused(address):
    with pytest.raises(ValueError, match="host:port"):
        moderatord.Client(address)


def test_bad_options_are_refused():
    with pytest.raises(ValueError, match="API key"):
        moderatord.Client(api_key="密钥")
    with pytest.raises(ValueError, match="key_file"):
        moderatord.Client(tls=moderatord.TLS(cert_file="bot.pem"))
    with pytest.raises(TypeError, match="TLS"):
        moderatord.Client(tls="ca.pem")
    with pytest.raises(TypeError, match="ssl"):
        moderatord.Client(ssl=True)
