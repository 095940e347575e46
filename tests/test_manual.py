"""The manual's code, links and names are real. `commands/test_docs.py` runs its commands."""

import ast
import json
import re
import shlex
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

import pytest
from scrapy import Spider
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from scrapy_prefixwrap.cli import build_parser
from scrapy_prefixwrap.crawl.config import PREFIX, Config
from scrapy_prefixwrap.editing import read_edits
from scrapy_prefixwrap.store.examples import read_examples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "example_project/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(language):
    return [
        pytest.param(code, id=page.name)
        for page in PAGES
        for kind, code in FENCED.findall(page.read_text("utf-8"))
        if kind == language
    ]


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


@pytest.mark.parametrize("code", blocks("python"))
def test_python_runs_and_its_settings_are_valid(code):
    names = {"__name__": "manual"}
    exec(code, names)
    settings = {name: value for name, value in names.items() if name.isupper()}
    Config.from_settings(Settings(settings))
    for name in (name for name in settings if not name.startswith(PREFIX)):
        assert name in Settings()
        assert all(map(load_object, settings[name]))
    for each in names.values():
        if isinstance(each, type) and issubclass(each, Spider) and each.__module__ == "manual":
            assert each().start_urls


@pytest.mark.parametrize("code", blocks("json"))
def test_json_is_what_the_product_reads(code, tmp_path):
    data = json.loads(code)
    if "edits" in data:
        assert read_edits(code).keys() == data["edits"].keys()
    elif "item" in data:
        saved = tmp_path / data.get("page", "page.html")
        saved.parent.mkdir(exist_ok=True)
        saved.write_text("<p>")
        (tmp_path / "examples.jsonl").write_text(code, "utf-8")
        assert read_examples(tmp_path / "examples.jsonl")[0].item == data["item"]
    else:
        assert {key for key in data if key.startswith("_")} <= {"_template", "_error", "_warnings"}


@pytest.mark.parametrize("code", blocks("sh"))
def test_commands_exist(code):
    spiders = "".join(p.read_text("utf-8") for p in ROOT.glob("example_project/bookshop/*/*.py"))
    for line in re.split(r"\n|&&", code.replace("\\\n", "")):
        match shlex.split(line, comments=True):
            case ["prefixwrap", *arguments]:
                assert build_parser().parse_args(arguments).run
            case ["make", target]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text("utf-8")
            case [python, "-m", module, *_] if python.endswith("python"):
                assert find_spec(module)
            case ["scrapy", "crawl", spider, *_]:
                assert f'name = "{spider}"' in spiders


@pytest.mark.parametrize("code", [b for b in blocks("") if b.values[0].startswith("prefixwrap ")])
def test_a_usage_line_has_only_options_of_its_command(code, capsys):
    for line in code.splitlines():
        _, command, *rest = line.split()
        with pytest.raises(SystemExit):
            build_parser().parse_args([command, *["list"] * (rest[0] == "ACTION"), "--help"])
        option = re.compile(r"(?<![\w-])--?[a-zA-Z][\w-]*")
        assert set(option.findall(line)) <= set(option.findall(capsys.readouterr().out))


@pages
def test_settings_and_modules_that_are_named_exist(page):
    text = page.read_text("utf-8")
    assert set(re.findall(rf"{PREFIX}(\w+)", text)) <= {f.name.upper() for f in fields(Config)}
    for module in re.findall(r"`((?:ufre|infer|columns|page|bind)(?:\.[a-z_]+){1,2})`", text):
        assert resolve_name(f"scrapy_prefixwrap.{module}"), module


@pages
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_imports_point_down_the_map():
    rows = re.findall(r"^\| (`.*?) \|", prose(ROOT / "docs/contributing.md"), re.M)
    levels = {name: k for k, row in enumerate(rows) for name in re.findall(r"`(\w+)`", row)}
    levels |= {"__init__": 0, "__main__": 0}
    levels |= dict.fromkeys(["errors", "signals", "stored"], len(rows))
    package = ROOT / "scrapy_prefixwrap"
    for file in package.rglob("*.py"):
        own = levels[file.relative_to(package).parts[0].removesuffix(".py")]
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith(package.name):
                imported = node.module.split(".")[1:2] or [each.name for each in node.names]
                assert all(levels[name] >= own for name in imported), f"{file}: {node.module}"
