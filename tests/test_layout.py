"""Includes point one way, as docs/architecture.md says."""

import graphlib
import re

from program import ROOT

FOLDERS = re.search(r"foreach\(folder (.*)\)", (ROOT / "CMakeLists.txt").read_text())[1].split()


def includes_in(folder):
    for path in (ROOT / folder).rglob("*.[ch][pu]*"):
        for name in re.findall(r'^#include "(.*/.*)"', path.read_text(), re.MULTILINE):
            yield str(path.relative_to(ROOT)), name


def test_a_folder_includes_only_those_before_it():
    for place, folder in enumerate(FOLDERS):
        for path, name in includes_in(folder):
            assert name.split("/")[0] in FOLDERS[: place + 1], (path, name)


def test_no_part_of_app_needs_one_that_needs_it():
    def part(path):
        return path.split("/")[1].split(".")[0]

    needs = graphlib.TopologicalSorter()
    for path, name in includes_in("app"):
        if name.startswith("app/") and part(name) != part(path):
            needs.add(part(path), part(name))
    order = list(needs.static_order())
    assert order.index("run") < order.index("sweep")


def test_each_library_is_known_to_one_folder():
    for header, home in {
        "toml++/": "input",
        "hdf5": "hdf5",
        "mpi": "support/mpi",
        "nccl": "propagators/device",
        "cuda": "propagators/device",
    }.items():
        for folder in FOLDERS:
            for path in (ROOT / folder).rglob("*pp"):
                assert f"#include <{header}" not in path.read_text() or path.is_relative_to(
                    ROOT / home
                )
