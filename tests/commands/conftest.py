import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from plants import STRANGER, plant
from sites import Site

import scrapy_prefixwrap
from scrapy_prefixwrap.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def items(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def error(self):
        """The message of a failure, which must be one line."""
        assert (self.status, self.out, self.err.count("\n")) == (1, "", 1), self
        return self.err.removeprefix("prefixwrap: ").strip()


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder, in this process."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        capsys.readouterr()
        return Result(main([*line.split(), *more]), *capsys.readouterr())

    return run


@pytest.fixture
def start(run, monkeypatch):
    """Starts a command line in the same folder, in a process of its own."""
    source = str(Path(scrapy_prefixwrap.__file__).parents[1])
    monkeypatch.setenv("PYTHONPATH", source, prepend=os.pathsep)
    started = []

    def start(line, *more, **how):
        how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | how
        command = [sys.executable, "-m", "scrapy_prefixwrap", *line.split(), *more]
        started.append(subprocess.Popen(command, **how))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def spawn(start):
    def spawn(*line):
        process = start(*line)
        out, err = process.communicate(timeout=90)
        return Result(process.returncode, out, err)

    return spawn


@pytest.fixture
def learned(run):
    """Leaves `pages/`, their wrapper `w.json`, and `stranger.html`."""
    Path("pages").mkdir()
    for k in range(12):
        Path(f"pages/{k:02}.html").write_text(plant(k), encoding="utf-8")
    Path("stranger.html").write_text(STRANGER)
    assert run("learn pages -o w.json --template plant").status == 0


@pytest.fixture
def serve():
    """Starts sites on loopback."""
    sites = []

    def serve(*arguments):
        sites.append(Site(*arguments))
        return sites[-1]

    yield serve
    for site in sites:
        site.shutdown()
        site.server_close()
