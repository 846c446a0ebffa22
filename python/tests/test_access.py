import pytest
import trustme

import moderatord
from harness import fails, key

KEY = "the-bots-key"


def calls(client):
    return [
        lambda: client.check_input("hello").text,
        lambda: "".join(client.stream(["hel", "lo"])),
        lambda: client.review(lambda _: "hello").text,
    ]


def assert_served(client):
    assert [call() for call in calls(client)] == ["hello"] * 3


def assert_refused(client, code, reason=""):
    for call in calls(client):
        with fails(code, reason):
            call()


def test_key_goes_with_every_call(connect, start):
    address = start(config={"keys": [key(KEY, rule_sets=["default"])]}).address
    assert_served(connect(address, api_key=KEY + "\n"))
    assert_refused(connect(address), "UNAUTHENTICATED", "KEY_MISSING")
    assert_refused(connect(address, api_key="another"), "UNAUTHENTICATED", "KEY_UNKNOWN")
    assert_refused(connect(address, api_key=KEY, rule_set="shop"), "PERMISSION_DENIED", "RULE_SET_NOT_ALLOWED")


def test_refusal_that_races_a_streams_first_write_keeps_its_reason(connect, start):
    client = connect(start(config={"keys": [key(KEY)]}).address)
    # Too large for the server's window, so the write is still going on when the refusal comes.
    for _ in range(20):
        with fails("UNAUTHENTICATED", "KEY_MISSING"):
            list(client.stream(["a" * 500_000]))


def test_rate_limit_is_waited_out(connect, start):
    address = start(config={"keys": [key(KEY, rate_limit=10, burst=1)]}).address
    assert_served(connect(address, api_key=KEY, connect_timeout=60))

    address = start(config={"keys": [key(KEY, rate_limit=0.001, burst=3)]}).address
    assert_served(connect(address, api_key=KEY))
    assert_refused(connect(address, api_key=KEY, connect_timeout=0.05), "RESOURCE_EXHAUSTED", "RATE_LIMITED")


@pytest.fixture
def pem(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "stranger.pem")
    for name, hosts in {"server": ["127.0.0.1", "moderatord.test"], "bot": ["bot.test"]}.items():
        issued = authority.issue_cert(*hosts)
        issued.cert_chain_pems[0].write_to_path(tmp_path / f"{name}.pem")
        issued.private_key_pem.write_to_path(tmp_path / f"{name}.key")
    return tmp_path


def with_tls(pem, **more):
    files = {"cert_file": "server.pem", "key_file": "server.key", **more}
    return {"keys": [key(KEY)], "tls": {name: str(pem / file) for name, file in files.items()}}


def test_tls(connect, start, pem):
    address = start(config=with_tls(pem)).address
    for name in (None, "moderatord.test"):
        assert_served(connect(address, api_key=KEY, tls=moderatord.TLS(ca_file=pem / "ca.pem", server_name=name)))
    wrong_name = moderatord.TLS(ca_file=pem / "ca.pem", server_name="other.test")
    for tls in (None, True, moderatord.TLS(ca_file=pem / "stranger.pem"), wrong_name):
        assert_refused(connect(address, api_key=KEY, tls=tls, connect_timeout=0), "UNAVAILABLE")


def test_mutual_tls(connect, start, pem):
    address = start(config=with_tls(pem, client_ca_file="ca.pem")).address
    tls = moderatord.TLS(ca_file=pem / "ca.pem", cert_file=pem / "bot.pem", key_file=pem / "bot.key")
    assert_served(connect(f"{address}, {address}", api_key=KEY, tls=tls))
    anonymous = connect(address, api_key=KEY, tls=moderatord.TLS(ca_file=pem / "ca.pem"))
    assert_refused(anonymous, "UNAUTHENTICATED", "CLIENT_CERTIFICATE_MISSING")
