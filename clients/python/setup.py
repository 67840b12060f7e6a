"""Generates the package orrery.v1 from the schema, and leaves the rest to pyproject.toml."""

import shutil
import subprocess
from pathlib import Path

from setuptools import setup

HERE = Path(__file__).resolve().parent
SCHEMA = HERE.parent.parent / "proto"
SOURCES = HERE / "src"

schemas = sorted(SCHEMA.glob("orrery/v1/*.proto"))
if schemas:
    protoc = shutil.which("protoc")
    if protoc is None:
        raise SystemExit("protoc is not on the PATH (on Debian: apt-get install protobuf-compiler)")
    outputs = [f"--python_out={SOURCES}", f"--pyi_out={SOURCES}"]
    subprocess.run([protoc, f"--proto_path={SCHEMA}", *outputs, *schemas], check=True)
elif not (SOURCES / "orrery/v1/protocol_pb2.py").exists():  # A source distribution has it.
    raise SystemExit(f"the schema is not in {SCHEMA}: install from a whole checkout of Orrery")

setup()
