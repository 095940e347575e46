"""Fail if accuracy is below the floors in floors.cfg."""

from __future__ import annotations

import argparse
from configparser import ConfigParser
from pathlib import Path

from benchmarks.accuracy import measure
from benchmarks.corpus import sites


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has the corpus folders")
    data = parser.parse_args().data
    floors = ConfigParser()
    floors.read(Path(__file__).with_suffix(".cfg"), encoding="utf-8")
    passed = True
    for run in map(floors.__getitem__, floors.sections()):
        chosen = sites(data / run["corpus"], run.get("sites", "").split())
        flags = {name: run.getboolean(name, False) for name in ("paper", "schema", "redesigns")}
        found = dict(measure(chosen, run.getint("examples", 0), **flags))
        if failed := found["all"].get("failed"):
            print(f"{run.name}: the command FAILED on {failed} sites")
            passed = False
        for figure in (key for key in run if key not in ("corpus", "sites", "examples", *flags)):
            value, limit = found["all"][figure] or 0, float(run[figure])
            holds = value <= limit if figure == "wrong" else value >= limit
            verdict = "holds" if holds else "IS BROKEN"
            print(f"{run.name}: {figure} {value:.5g}, limit {limit:g} {verdict}", flush=True)
            passed &= holds
    return 0 if passed else 1


if __name__ == "__main__":
    raise SystemExit(main())
