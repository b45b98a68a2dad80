"""A small table of spectra, the ways of saving it, and the check that it was read."""

import re

import numpy as np

AXIS = np.arange(1100.0, 1124, 2)
X = np.random.default_rng(0).normal(0.5, 0.4, (7, len(AXIS))).round(5)
IDS = [f"{i:03}" for i in (7, 8, 12, 13, 20, 31, 45)]
PROTEIN = [9.5, 10.25, 11.0, 12.125, 8.75, 9.0, 13.5]
HEADER = ["ID", "Year", "protein", *AXIS.astype(int).tolist()]
ROWS = [HEADER, *([i, 2021, y, *x] for i, y, x in zip(IDS, PROTEIN, X.tolist(), strict=True))]
TURNED = list(zip(*ROWS, strict=True))


def text(rows=ROWS, sep=",", cell=str):
    return "".join(sep.join(map(cell, row)) + "\n" for row in rows)


def labelled(form):
    return text([HEADER[:3] + [form.format(x) for x in HEADER[3:]], *ROWS[1:]])


def check(data):
    order = np.argsort(data.axis)
    np.testing.assert_array_equal(data.axis[order], AXIS)
    np.testing.assert_array_equal(data.X[:, order], X)
    assert data.X.flags.c_contiguous
    assert data.ids == IDS
    assert data.meta.to_dict("list") == {"Year": [2021] * 7, "protein": PROTEIN}


WAYS = {
    "clean": lambda t: t,
    "semicolons": lambda t: t.replace(",", ";"),
    "decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "tabs": lambda t: t.replace(",", "\t"),
    "tabs and decimal commas": lambda t: t.replace(",", "\t").replace(".", ","),
    "bars": lambda t: t.replace(",", "|"),
    "spaces": lambda t: t.replace(",", "   "),
    "padded": lambda t: t.replace(",", " , "),
    "quoted": lambda t: re.sub(r"[^,\n]+", r'"\g<0>"', t),
    "first cell quoted": lambda t: re.sub(r"(?m)^[^,\n]+", r'"\g<0>"', t),
    "quoted decimal commas": lambda t: re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', t),
    "CRLF": lambda t: t.replace("\n", "\r\n"),
    "CR": lambda t: t.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "trailing separators": lambda t: t.replace("\n", ",,\n"),
    "trailing separators in the body": lambda t: t.replace("\n", ",\n").replace(",\n", "\n", 1),
    "empty first column": lambda t: re.sub(r"(?m)^(?=.)", ",", t),
    "empty rows": lambda t: "\n" + t.replace("\n", "\n,,,\n \n"),
    "title": lambda t: "Barley, harvest 2021\n\n" + t,
    "details": lambda t: "Operator:,Kim\nScans,32\nSaved,2021-08-30 10:00\n" + t,
    "comments": lambda t: "# made by a script\n# 1 2 3\n" + t,
    "sep line": lambda t: "sep=;\n" + t.replace(",", ";"),
    "typographic minus": lambda t: t.replace("-", "\u2212"),
    "exponents": lambda t: re.sub(r"\d+\.\d+", lambda m: f"{float(m[0]):.6E}", t),
}
