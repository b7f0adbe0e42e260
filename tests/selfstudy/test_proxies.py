"""Behind a proxy, loopback is reached directly, and the web through the proxy."""

import os
import socket
import threading
import urllib.request

import httpx
import httpx2
import pytest
import requests
from mcplings.base.proxies import proxy_variables
from mcplings.standins.model import Model
from mcplings.standins.wttr import Wttr
from support import PATIENT, free_port, mcplings


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    kept = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    monkeypatch.setattr(os, "environ", kept)


@pytest.mark.parametrize(
    "setting",
    [
        {"all_proxy": "socks5://127.0.0.1:PORT"},
        {"ALL_PROXY": "socks://127.0.0.1:PORT/"},
        {"http_proxy": "socks4://127.0.0.1:PORT"},
        {"HTTP_PROXY": "127.0.0.1:PORT", "NO_PROXY": "intranet, [::1],fe80::/10,10.0.0.0/8"},
    ],
)
def test_loopback_is_reached_with_the_proxy_down(setting):
    os.environ.update({name: value.replace("PORT", str(free_port())) for name, value in setting.items()})
    os.environ.update(proxy_variables(os.environ))
    with Wttr() as wttr:
        for library, host in [(httpx, "127.0.0.1"), (httpx2, "localhost"), (requests, "127.0.0.1")]:
            assert library.get(f"{wttr.url.replace('127.0.0.1', host)}/Oslo", timeout=PATIENT).status_code == 200


def test_the_systems_proxy_and_the_users_exceptions_are_kept(monkeypatch):
    monkeypatch.setattr(urllib.request, "getproxies", lambda: {"https": "http://office:3128"})
    assert proxy_variables({})["https_proxy"] == "http://office:3128"
    assert proxy_variables({"NO_PROXY": "intranet"})["no_proxy"] == "intranet,127.0.0.1,localhost,::1"
    assert proxy_variables({"no_proxy": "*", "all_proxy": "office"})["no_proxy"] == "*"


def test_ask_reaches_its_model_directly_and_the_weather_through_the_proxy(tmp_path):
    """The proxy is ours, and forwards nothing: it notes the name that it is asked for, and hangs up."""
    asked = []

    def socks(listener):
        with listener.accept()[0] as client:
            client.recv(99)
            client.sendall(b"\5\0")
            asked.append(client.recv(999))
            listener.close()

    with socket.create_server(("127.0.0.1", 0)) as listener, Model() as model:
        threading.Thread(target=socks, args=[listener], daemon=True).start()
        env = {
            "all_proxy": f"socks5://127.0.0.1:{listener.getsockname()[1]}",
            "OPENAI_BASE_URL": model.env["OPENAI_BASE_URL"],
            "OPENAI_API_KEY": model.env["OPENAI_API_KEY"],
            "OPENAI_MODEL": "local",
            "WTTR_URL": "http://weather.invalid",
        }
        model.knows_models = False
        result = mcplings("ask", "What is the weather in Oslo?", cwd=tmp_path, env=os.environ | env)
        assert model.prompts, result.stderr
    assert b"weather.invalid" in b"".join(asked), result.stdout + result.stderr
