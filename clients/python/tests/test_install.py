"""The package, as pip installs it with no network and no checkout to fall back on."""

import shutil
import sys
import tempfile
import venv
from pathlib import Path

from harness import ROOT, ServerTest, run

JOIN = """
import sys, orrery
with orrery.connect(sys.argv[1]) as client:
    print(orrery.__file__, client.join("yard").body("crate").name, client.server_version, sep="\\n")
"""
MAKE_SDIST = "import sys, os; from setuptools import build_meta as meta; os.chdir(sys.argv[1]); "
MAKE_SDIST += "meta.build_sdist(sys.argv[2])"


class Install(ServerTest):
    def test_installed_from_its_source_distribution_it_joins_a_room(self) -> None:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary).resolve()
            checkout = folder / "checkout"
            made = shutil.ignore_patterns("*_pb2.*", "build", "*.egg-info")
            for part in ("proto/orrery", "clients/python"):
                shutil.copytree(ROOT / part, checkout / part, ignore=made)
            run(sys.executable, "-c", MAKE_SDIST, checkout / "clients/python", folder)
            shutil.rmtree(checkout)

            [sdist] = folder.glob("*.tar.gz")
            venv.create(folder / "venv", system_site_packages=True, symlinks=True)
            python = folder / "venv/bin/python"
            offline = ["--no-index", "--no-build-isolation", "--no-cache-dir", "--no-compile"]
            run(python, "-I", "-m", "pip", "install", *offline, sdist)
            path, body, version = run(python, "-I", "-c", JOIN, self.address).splitlines()

            package = Path(path).parent
            self.assertTrue(package.is_relative_to(folder / "venv"), package)
            self.assertEqual(body, "crate")
            self.assertTrue(sdist.name.endswith(f"-{version}.tar.gz"), (sdist, version))
            for typing in ("py.typed", "v1/protocol_pb2.pyi"):
                self.assertTrue((package / typing).exists(), typing)
