"""The hooks' routes and keys, on the real server. Their contracts are tested in Go, and in real_litellm.py."""

import json
import urllib.error
import urllib.request

from test_access import KEY, configured

CARD = "My card is 4111 1122 2233 3347."


def post(url, body, headers):
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        return error.code


def test_hooks_take_keys_as_their_gateways_send_them(start, tmp_path):
    url = start(configured(tmp_path, {"rule_sets": ["default"]})).url
    litellm, request = url + "/beta/litellm_basic_guardrail_api", {"input_type": "request", "texts": [CARD]}
    assert post(litellm, request, {"x-api-key": KEY})["texts"] == ["My card is [CARD]."]
    assert post(litellm, request, {"x-api-key": "wrong"}) == 401

    dify, bearer = url + "/v1/dify", {"Authorization": f"Bearer {KEY}"}
    assert post(dify, {"point": "ping"}, bearer) == {"result": "pong"}
    assert post(dify, {"point": "ping"}, {}) == 401
    assert post(dify + "?rule_set=other", {"point": "ping"}, bearer) == 403
    # The server refuses this before the hook reads it, and Dify would show the reply after an error.
    refused = post(dify, {"point": "app.moderation.output", "params": {"text": "a" * (17 << 20)}}, bearer)
    assert (refused["flagged"], refused["action"]) == (True, "direct_output")
