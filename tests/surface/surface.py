"""Holds every public name but the schema's to what has been released.

Usage: surface.py check|update SOURCE_DIR CLANG LIBRARY LIBRARY SERVER CLI [NODE SDK_LISTER]
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from python_client import python_names
from served import http_names, lua_names

RELEASED = Path(__file__).with_name("released.txt")
HEADERS = "#include <orrery/orrery.h>\n#include <orrery/client_uv.h>\n"

# A name, such as "field orr_vec3.x", and what must stay true of it.
Surface = dict[str, str]


def run(*command: str, given: str = "") -> str:
    return subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout


def compile_headers(root: Path, clang: str, flag: str) -> str:
    folders = [f"-I{root / each / 'include'}" for each in ("engine", "clients/c")]
    dump = run(clang, "-xc", "-", "-fsyntax-only", *folders, "-Xclang", flag, given=HEADERS)
    # Clang prints either spelling.
    return dump.replace("_Bool", "bool")


def constants_of(enumeration: Any) -> Iterator[tuple[str, str]]:
    value = -1
    for constant in enumeration.get("inner", []):
        if constant["kind"] != "EnumConstantDecl":
            continue
        stated = re.search(r'"value": "(-?\d+)"', json.dumps(constant))
        value = int(stated[1]) if stated else value + 1
        if constant["name"].startswith("ORR_"):
            yield f"constant {constant['name']}", str(value)


def declarations(tree: Any) -> Iterator[tuple[str, str]]:
    for node in tree["inner"]:
        if node["kind"] == "EnumDecl":
            yield from constants_of(node)
        elif not node.get("name", "").startswith("orr_"):
            continue
        elif node["kind"] == "FunctionDecl":
            kind = "inline" if node.get("inline") else "function"
            yield f"{kind} {node['name']}", node["type"]["qualType"]
        elif node["kind"] == "TypedefDecl":
            yield f"type {node['name']}", node["type"]["qualType"]


def layouts(dump: str) -> Iterator[tuple[str, str]]:
    pattern = r"^ +0 \| struct (orr_\w+)\n(.*?)\[sizeof=(\d+)"
    for name, body, size in re.findall(pattern, dump, re.MULTILINE | re.DOTALL):
        yield f"size {name}", size
        for offset, kind, field in re.findall(r"^ +(\d+) \|   (\S.*) (\w+)$", body, re.MULTILINE):
            yield f"field {name}.{field}", f"{offset} {kind}"


def flags(program: str) -> Iterator[tuple[str, str]]:
    text = run(program, "--help")
    verbs = (
        re.findall(r"^  (?!orrery)([a-z][a-z-]+) ", text, re.MULTILINE)
        if Path(program).name == "orrery"
        else []
    )
    for verb in ["", *verbs]:
        explained = run(program, verb, "--help") if verb else text
        for flag in re.findall(r"^  (?:-h, )?(--[a-z-]+)", explained, re.MULTILINE):
            yield " ".join(filter(None, ["flag", Path(program).name, verb, flag])), "taken"


def sdk_names(*command: str) -> Iterator[tuple[str, str]]:
    for name, kind in map(str.split, run(*command).splitlines()):
        yield f"sdk {name}", kind


def breaks(released: Surface, now: Surface) -> Iterator[str]:
    for name, was in released.items():
        grows = name.startswith("size ") and int(now.get(name, "0")) > int(was)
        if now.get(name) != was and not grows:
            yield f"{name} was `{was}`, and is `{now.get(name, 'gone')}`"
    for name in now.keys() - released.keys():
        if now[name].startswith("needed") and name.split("(")[0] in released:
            yield f"{name} is new, and so must have a default"
        # An older caller's padding holds anything, and its size would not show the field missing.
        size = released.get(re.sub(r"^field (\w+)\..*", r"size \1", name))
        if size and int(now[name].split()[0]) < int(size):
            yield f"{name} must start at or after byte {size}, where the struct used to end"


def export_faults(now: Surface, libraries: list[str]) -> Iterator[str]:
    exported = set(run("nm", "-D", "--defined-only", "-j", *libraries).split())
    declared = {name.split()[1] for name in now if name.startswith("function ")}
    yield from (f"{name} is exported, but in no header" for name in exported - declared)
    yield from (f"{name} is declared, but not exported" for name in declared - exported)


def main(action: str, root: str, clang: str, *built: str) -> int:
    now = dict(declarations(json.loads(compile_headers(Path(root), clang, "-ast-dump=json"))))
    now.update(layouts(compile_headers(Path(root), clang, "-fdump-record-layouts-complete")))
    libraries, programs, sdk_lister = built[:2], built[2:4], built[4:]
    for program in programs:
        now.update(flags(program))
    now.update(http_names(Path(root), programs[0]))
    now.update(lua_names(Path(root), programs[0]))
    now.update(python_names(Path(root)))
    released = dict(line.split(": ", 1) for line in RELEASED.read_text().splitlines())
    if sdk_lister:
        now.update(sdk_names(*sdk_lister))
    else:
        # Another test fails for want of Node.
        now.update((name, kind) for name, kind in released.items() if name.startswith("sdk "))
    faults = [*breaks(released, now), *export_faults(now, list(libraries))]
    if action == "update" and not faults:
        RELEASED.write_text("".join(f"{name}: {now[name]}\n" for name in sorted(now)))
    elif not faults and now != released:
        faults = ["the surface has grown; build the target update_surface to promise what is new"]
    for fault in sorted(faults):
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
