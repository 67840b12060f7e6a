"""Asks the real server for its routes, its metrics and the names that a rules script can use.

A server cannot list its routes or its hooks, so those that the manual names are tried.
"""

import re
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

# Only a build with Node has it, and the SDK's tests import it.
OPTIONAL_ROUTES = {"/orrery.js"}

# A script may print only so many lines, of only so many bytes.
PRINT_NAMES = """
function on_start()
  local names = {}
  for name, value in pairs(_G) do
    if name ~= "on_start" then table.insert(names, name) end
    if type(value) == "table" and value ~= _G then
      for member in pairs(value) do table.insert(names, name .. "." .. member) end
    end
  end
  for i = 1, #names, 10 do print(table.concat(names, " ", i, math.min(i + 9, #names))) end
end
"""


@contextmanager
def serving(*command: str) -> Iterator[HTTPConnection]:
    with subprocess.Popen(
        [*command, "--port", "0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            address = next(line for line in server.stdout or () if "http://" in line).split("/")[2]
            with closing(HTTPConnection(address, timeout=60)) as http:
                yield http
        finally:
            server.kill()


def routes(http: HTTPConnection, manual: str) -> Iterator[tuple[str, str]]:
    first_column = " ".join(re.findall(r"^\| (`/[^|]*)", manual, re.MULTILINE))
    for path in set(re.findall(r"`(.*?)`", first_column)) - OPTIONAL_ROUTES:
        http.request("OPTIONS", path)
        answer = http.getresponse()
        answer.read()
        for method in re.findall(r"\w+", answer.getheader("Allow", "")):
            yield f"route {path} {method}", "served"


def metrics(http: HTTPConnection) -> Iterator[tuple[str, str]]:
    http.request("GET", "/metrics")
    text = http.getresponse().read().decode()
    for name, kind in re.findall(r"^# TYPE (\w+) (\w+)$", text, re.MULTILINE):
        yield f"metric {name}", kind
    for name, label, word in re.findall(r'^(\w+)\{(\w+)="(.*)"\}', text, re.MULTILINE):
        # The schema holds the codes; buckets and the version may change.
        is_open = label in ("code", "le", "version")
        yield f"metric {name} {label}" + ("" if is_open else f"={word}"), "label"


def http_names(root: Path, server: str) -> Iterator[tuple[str, str]]:
    # A node and a relay show their metrics even while their Redis and their origin refuse them.
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{refusing.getsockname()[1]}"
        with serving(server, "--redis", f"redis://{nowhere}") as http:
            yield from routes(http, (root / "docs/http.md").read_text())
            yield from metrics(http)
        with serving(server, "relay", "--origin", nowhere) as http:
            yield from metrics(http)


def run_script(server: str, script: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scene.json").write_text('{"rules": "probe.lua"}')
        Path(folder, "probe.lua").write_text(script)
        command = [server, "simulate", f"{folder}/scene.json", "--ticks", "0"]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def lua_names(root: Path, server: str) -> Iterator[tuple[str, str]]:
    printed = run_script(server, PRINT_NAMES)
    printed.check_returncode()
    for line in printed.stderr.splitlines():
        yield from ((f"lua {name}", "defined") for name in line.split(": ")[-1].split())
    # A script with a hook that the server does not know is refused.
    for hook in set(re.findall(r"`(on_\w+)\(", (root / "docs/rules.md").read_text())):
        if run_script(server, f"function {hook}() end").returncode == 0:
            yield f"lua {hook}", "hook"
