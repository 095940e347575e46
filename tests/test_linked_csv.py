import csv
from io import BytesIO

from scrapy_prefixwrap.feeds.linked import LinkedCsvExporter

ITEMS = [
    {"name": "Fern", "tags": ["shade"], "reviews": []},
    {"name": "Rue", "reviews": [{"by": "=Ann", "replies": [{"by": "Bo"}]}, {"by": "Cy"}]},
]


def export(file, **options):
    exporter = LinkedCsvExporter(file, **options)
    exporter.start_exporting()
    for item in ITEMS:
        exporter.export_item(item)
    exporter.finish_exporting()


def tables(folder):
    return {
        path.name: list(csv.reader(path.read_text("utf-8-sig").splitlines()))
        for path in folder.iterdir()
    }


def test_records_go_to_child_files_at_any_depth(tmp_path):
    with (tmp_path / "items.csv").open("wb") as file:
        export(file)
    assert tables(tmp_path) == {
        "items.csv": [
            ["_key", "name", "tags", "reviews"],
            ["1", "Fern", '["shade"]', ""],
            ["2", "Rue", "", "2"],
        ],
        "items.reviews.csv": [
            ["_key", "_parent", "by", "replies"],
            ["1", "2", "'=Ann", "1"],
            ["2", "2", "Cy", ""],
        ],
        "items.reviews.replies.csv": [["_key", "_parent", "by"], ["1", "1", "Bo"]],
    }


def test_appended_rows_have_new_keys_and_unlisted_records_no_file(tmp_path):
    for _ in range(2):
        with (tmp_path / "items.csv").open("ab") as file:
            export(file, fields_to_export=["name"])
    (rows,) = tables(tmp_path).values()
    assert len({key for key, name in rows if name != "name"}) == 4


def test_records_stay_in_their_cells_where_there_is_no_folder(caplog):
    export(file := BytesIO())
    assert b'""by"": ""Cy""' in file.getvalue()
    assert "Records stay JSON" in caplog.text
