"""Usage: run_offline.py astrbot|litellm [ARGUMENTS]. Runs that program with all its calls home turned off."""

import asyncio
import os
import sys

LOOPBACK = (None, "127.0.0.1", "localhost", "::1", b"127.0.0.1")


def refuse_other_hosts(event, arguments):
    """Stops any call that a new release adds."""
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in LOOPBACK:
        print(f"refused to reach {host}", flush=True)
        raise OSError(f"refused to reach {host}")


async def astrbot():
    """Its core alone. `astrbot run` would also download the dashboard."""
    os.environ["ASTRBOT_DISABLE_METRICS"] = "1"
    sys.path.insert(0, os.getcwd())
    from astrbot.core import LogBroker, core_lifecycle, db_helper

    # No setting stops the download of its list of models.
    core_lifecycle.update_llm_metadata = lambda: asyncio.sleep(0)
    core = core_lifecycle.AstrBotCoreLifecycle(LogBroker(), db_helper)
    await core.initialize()
    await core.start()


def litellm():
    for data in ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES"):
        os.environ[f"LITELLM_LOCAL_{data}"] = "True"
    os.environ.update(LITELLM_TELEMETRY_DISABLED="true", HF_HUB_OFFLINE="1")
    # It would read a .env file, and uvloop's connections would pass the audit hook unseen.
    os.environ.update(LITELLM_MODE="PRODUCTION", LITELLM_EVENT_LOOP="asyncio")
    from litellm.proxy.proxy_cli import run_server

    run_server()


if __name__ == "__main__":
    sys.addaudithook(refuse_other_hosts)
    asyncio.run(astrbot()) if sys.argv.pop(1) == "astrbot" else litellm()
