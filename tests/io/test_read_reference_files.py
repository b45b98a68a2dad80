"""Files as instruments saved them, against the values that other readers found."""

import re

import numpy as np
import pytest
from latentfit.io import ReadError, ReadWarning, read, read_chunks, read_table


def listed(reference):
    """The rows of the first table in the folder's README, as a name and its numbers."""
    text = (reference.root / "files" / "README.md").read_text("utf-8")
    section = text.split("## Right results")[1].split("\n## ")[0]
    return [line.strip("| ").split(" | ") for line in section.splitlines() if "| y[" in line][1:]


@pytest.mark.filterwarnings("ignore:.*of the blocks")
def test_every_file_gives_its_listed_values(reference):
    rows, ends = listed(reference), None
    assert len(rows) == 15
    for name, shape, span, first, middle, last, total in rows:
        options = {"block": "a_2"} if "absorbance B" in name else {}
        data = read(reference.root / "files" / name.split()[0], **options)
        *counts, width = map(int, re.findall(r"\d+", shape))
        ends = ends if span == "same" else [float(x) for x in span.split(",")]
        index, value = re.fullmatch(r"y\[(\d+)\] (\S+)", middle).groups()
        assert data.X.shape == (np.prod(counts), width), name
        assert len(data.ids) == len(data.meta) == len(data.X)
        found = [*data.axis[[0, -1]], *data.X[0, [0, int(index), -1]]]
        expected = [*ends, float(first), float(value), float(last)]
        np.testing.assert_allclose(found, expected, rtol=1e-6, err_msg=name)
        if total != "not confirmed":
            assert data.X.sum() == pytest.approx(float(total), rel=1e-6), name


def test_the_other_columns(reference):
    folder = reference.root / "files"
    barley = read(folder / "auroranir_handheld_barley_sensAIfood.csv")
    assert barley.values("moisture").mean() == pytest.approx(12.419744)
    assert barley.meta["Protein"].mean() == pytest.approx(11.522640)
    assert barley.meta["Year"][0] == 2021
    turned = read(folder / "barley_transposed_decimal_comma.csv")
    assert "samples in columns" in turned.layout
    assert turned.ids == barley.ids[:5]
    np.testing.assert_array_equal(turned.X[:, ::-1], barley.X[:5])
    np.testing.assert_array_equal(turned.values("Protein"), barley.values("Protein")[:5])
    mango = read(folder / "mango_dmc_f750_slice.csv")
    assert (mango.meta.shape[1], mango.meta["DM"].mean()) == (9, pytest.approx(17.010445))
    assert read(folder / "nirone_forensic_T_avg.xlsx").ids[:2] == ["T0", "T1"]


def test_the_cube_whole_and_in_chunks(reference):
    cube = read(reference.root / "files" / "cubescope-mini-cube.img")
    assert cube.X.reshape(*cube.image_shape, -1)[3, 7, 0] == 145
    chunks = list(read_chunks(reference.root / "files" / "cubescope*", chunk_values=10_000))
    assert {chunk.image_shape for chunk in chunks} == {(48, 48)}
    np.testing.assert_array_equal(np.vstack([chunk.X for chunk in chunks]), cube.X)


@pytest.mark.filterwarnings("ignore:.*invalid escape sequence")
def test_opus_blocks(reference):
    soil, other = (reference.root / "files" / n for n in ["BF_lo_01_soil_cal.1", "test_spectra.0"])
    with pytest.warns(ReadWarning, match="of the blocks 'a', 'a_2', 'a' was read"):
        read(soil)
    assert read(other, id="Sample name").ids == ["SB9742A;Marmar;;SMAP QUICK;Soil"]
    assert read(other, block="rf").X.shape == (1, 4825)
    with pytest.raises(ReadError, match="no block 'a'; there are 'rf', 'r', 'sm'"):
        read(other, block="a")
    with pytest.raises(ReadError, match=r"is in reflectance, but .* is in absorbance"):
        read([soil, other], resample=True)


def test_plain_tables_agree_with_pandas(reference):
    import pandas as pd

    for path in (reference.root / "path" / "data").glob("*.csv"):
        expected = pd.read_csv(path).select_dtypes("number")
        found = read_table(path)[expected.columns].astype(float)
        np.testing.assert_allclose(found, expected, rtol=1e-14, err_msg=path.name)


@pytest.mark.parametrize(
    "name",
    ["nir.spc", "test_spectra.0", "scpdata_dso.mat", "nirone_forensic_T_avg.xlsx", "dupdec1.jdx"],
)
def test_a_file_cut_short_is_refused_by_name(reference, tmp_path, name):
    data = (reference.root / "files" / name).read_bytes()
    for size in (0, 3, 100, 600, len(data) // 3):
        (tmp_path / name).write_bytes(data[:size])
        with pytest.raises(ReadError, match=name):
            read(tmp_path / name)
