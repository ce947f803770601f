"""This module reads a report's files back, each with a parser that did not write it."""

import csv
from html.parser import HTMLParser


def plain(rows):
    return [[str(cell).replace("−", "-").replace("\n", " ").strip() for cell in row] for row in rows]


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def table_file(folder, words):
    return next(path for path in sorted(folder.glob("tables/*.csv")) if path.stem.endswith(words))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.rows, self.text, self._in_cell = set(), [], [], "", False
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]
        self._in_cell = tag in ("td", "th")
        if tag == "tr":
            self.rows.append([])
        elif self._in_cell:
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        self._in_cell = False

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data
