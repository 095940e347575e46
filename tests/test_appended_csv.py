"""Rows that are added to a CSV file go under its columns."""

import subprocess
import sys

from scrapy_prefixwrap.feeds import CsvExporter


def append(path, item, **options):
    with path.open("ab") as file:
        exporter = CsvExporter(file, **options)
        exporter.start_exporting()
        exporter.export_item(item)
        exporter.finish_exporting()
    return path.read_bytes().decode(errors="replace")


def test_values_keep_their_columns_and_new_ones_are_added(tmp_path):
    path = tmp_path / "items.csv"
    append(path, {"title": 'A "tall"\nfern', "price": 4})
    append(path, {"price": 5, "title": "Ivy"})
    assert append(path, {"sku": "R1", "title": "Rue"}).split("\r\n") == [
        '\ufeff"title","price","sku"',
        '"A ""tall""\nfern",4,',
        '"Ivy",5,',
        '"Rue","","R1"',
        "",
    ]
    assert list(tmp_path.iterdir()) == [path]


def test_listed_fields_go_under_their_headers_and_no_other_is_written(tmp_path):
    path = tmp_path / "items.csv"
    path.write_text("price,note,Name\n")
    item, listed = {"title": "Ivy", "price": 5, "note": "x"}, {"title": "Name", "price": "price"}
    assert append(path, item, fields_to_export=listed) == 'price,note,Name\n5,"","Ivy"\r\n'


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "items.csv"
    path.write_bytes("\ufeffPrice;Title \r\n4;Fern".encode())
    written = append(path, {"title": "Ivy", "price": 5})
    assert written == '\ufeffPrice;Title \r\n4;Fern\r\n5;"Ivy"\r\n'


def test_the_command_refuses_another_charset_and_a_project_loses_no_row(tmp_path, caplog):
    path = tmp_path / "items.csv"
    path.write_bytes(before := "title\nCafé\n".encode("cp1252"))
    command = [
        sys.executable,
        "-m",
        "scrapy_prefixwrap",
        "crawl",
        "http://shop.invalid",
        "-o",
        path,
    ]
    refusal = subprocess.run([*command, "--offline"], capture_output=True, text=True).stderr
    assert refusal.endswith("has another charset: save it as utf-8, or write to a new file\n")
    append(path, {"price": 5})
    assert path.read_bytes() == before + b'"price"\r\n5\r\n'
    assert "has another charset" in caplog.text
