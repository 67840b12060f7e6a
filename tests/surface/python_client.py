"""Reads the Python client's public names, and their parameters, from its source."""

import ast
from collections.abc import Iterator
from pathlib import Path


def parameters(name: str, given: ast.arguments) -> Iterator[tuple[str, str]]:
    placed = [each for each in given.args if each.arg != "self"]
    for place, each in enumerate(placed):
        is_needed = place < len(placed) - len(given.defaults)
        yield f"{name}({each.arg})", f"{'needed' if is_needed else 'optional'} at {place}"
    for each, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
        yield f"{name}({each.arg})", "optional" if default else "needed"


def attributes(definition: ast.ClassDef) -> Iterator[str]:
    for node in definition.body:
        if isinstance(node, ast.AnnAssign):
            yield ast.unparse(node.target)
    for each in ast.walk(definition):
        if isinstance(each, ast.Attribute) and ast.unparse(each.value) == "self":
            yield from [each.attr] if isinstance(each.ctx, ast.Store) else []


def describe(name: str, node: ast.stmt, known: dict[str, ast.stmt]) -> Iterator[tuple[str, str]]:
    yield name, "defined"
    if isinstance(node, ast.FunctionDef):
        yield from parameters(name, node.args)
    elif isinstance(node, ast.ClassDef):
        for base in known.keys() & map(ast.unparse, node.bases):
            yield from describe(name, known[base], known)
        for attribute in attributes(node):
            if not attribute.startswith("_"):
                yield f"{name}.{attribute}", "defined"
        for method in node.body:
            if isinstance(method, ast.FunctionDef) and (
                method.name in ("__enter__", "__exit__") or not method.name.startswith("_")
            ):
                yield from describe(f"{name}.{method.name}", method, known)


def python_names(root: Path) -> Iterator[tuple[str, str]]:
    known: dict[str, ast.stmt] = {}
    for module in (root / "clients/python/src/orrery").glob("*.py"):
        for node in ast.parse(module.read_text()).body:
            if isinstance(node, ast.ClassDef | ast.FunctionDef):
                known[node.name] = node
            elif isinstance(node, ast.Assign):
                known[ast.unparse(node.targets[0])] = node
    exports = known["__all__"]
    assert isinstance(exports, ast.Assign)
    for name in known.keys() & ast.literal_eval(exports.value):
        yield from describe(f"python {name}", known[name], known)
