"""A wheel built from the checkout holds the whole app, under the one name whybox."""

import shutil
import subprocess
import sys
import sysconfig
import tomllib
import urllib.request
import venv
import zipfile

import pytest
from driving import ROOT, running_app
from packaging.requirements import Requirement

NOT_SHIPPED = {"tests", "benchmarks", "docs"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    litter = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__", *NOT_SHIPPED)
    source = shutil.copytree(ROOT, folder / "source", ignore=litter)
    sources = {path.relative_to(source).as_posix() for path in source.glob("*/**/*") if path.is_file()}
    build = ["wheel", "-q", "--no-deps", "--no-build-isolation", "-w", folder, source]
    subprocess.run([sys.executable, "-m", "pip", *build], check=True)
    return next(folder.glob("*.whl")), sources


def test_the_wheel_has_every_file_and_no_other_top_level_name(wheel):
    path, sources = wheel
    names = set(zipfile.ZipFile(path).namelist())
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"whybox"}
    assert {f"whybox/{source}" for source in sources} - names == set()


def test_the_command_serves_outside_the_checkout(wheel, tmp_path):
    home = tmp_path / "env"
    venv.create(home)
    python = home / "bin" / "python"
    install = ["--python", python, "install", "-q", "--no-deps", "--no-index", wheel[0]]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    # The dependencies are borrowed. A path in a .pth file does not bring the editable whybox with it.
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    with running_app(command=[home / "bin" / "whybox"], cwd=tmp_path) as url:
        for address, content in [("/anchors", b"whybox"), ("/assets/modules/tools/point.mjs", b"onDrag")]:
            assert content in urllib.request.urlopen(url + address).read()


def test_installing_leaves_a_models_libraries_alone():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    needed = (Requirement(each) for each in listed)
    python = {"python_version": "3.12"}
    ranges = {each.name: each.specifier for each in needed if not each.marker or each.marker.evaluate(python)}
    for name, version in {"scikit-learn": "1.5.0", "pandas": "2.2.0", "numpy": "1.26.0"}.items():
        assert version in ranges[name]
    assert "torch" not in ranges
    # It would not import beside NumPy 1, and pip would take it all the same.
    assert "26.0.0" not in ranges["pyarrow"]
    assert "2026.4.11" not in ranges["tifffile"]
