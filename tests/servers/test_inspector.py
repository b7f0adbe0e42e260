"""The finished server answers the official MCP Inspector."""

import json
import subprocess
import sys

import pytest
from mcplings.course.catalog import KIT
from support import PATIENT, need_program


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_inspector_gets_the_weather(services, tmp_path, era):
    variables = {"WTTR_URL": services.env["WTTR_URL"], "FASTMCP_CHECK_FOR_UPDATES": "off"}
    command = [need_program("mcp-inspector"), "--cli", sys.executable, KIT / "servers/weather_search.py"]
    command += [word for name, value in variables.items() for word in ("-e", f"{name}={value}")]
    command += ["--protocol-era", era, "--connect-timeout", str(PATIENT * 1000)]
    command += ["--method", "tools/call", "--tool-name", "get_weather", "--tool-arg", "city=Mumbai"]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path, timeout=PATIENT)
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout)["structuredContent"]["temperature"] == "28°C / 82°F"
