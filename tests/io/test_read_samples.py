"""Which rows are samples, which are one sample, and which laboratory row is whose."""

import latentfit as lf
import numpy as np
import pytest
from click.testing import CliRunner
from latentfit.cli import main
from latentfit.io import ReadError, ReadWarning, find_files, read, read_chunks, read_table

N = 24
AXIS = list(range(900, 996, 8))
RANDOM = np.random.default_rng(5)
X = RANDOM.random((N, len(AXIS))).round(4)
Y = (80 + 3 * X[:, 0] + X[:, 5]).round(3)
ORDER = RANDOM.permutation(N)
NAMES = [f"g{k:02}" for k in range(N)]


def table(columns, spectra=None, header=AXIS):
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    if spectra is None:
        return [list(columns), *rows]
    return [[*columns, *header], *([*a, *b] for a, b in zip(rows, spectra, strict=True))]


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code in (0, 3), result.output
    return result.output


@pytest.fixture
def numbered(save):
    return save(table({"id": range(1, N + 1)}, X), "spectra.csv")


@pytest.mark.parametrize("order", [ORDER, np.arange(N)])
@pytest.mark.parametrize("key", ["Tube", "LIMS no", "Glas"])
@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize("counter", ["", "Unnamed: 0", "No", "id"])
def test_a_row_counter_never_displaces_the_ids(save, numbered, counter, start, key, order):
    lab = save(table({counter: range(start, start + N), key: order + 1, "y": Y[order]}))
    doubtful = counter == "id" or (key == "Glas" and (start == 1 or counter == "No"))
    if doubtful and (start == 0 or order is ORDER):
        with pytest.raises(ReadError, match="reference_id="):
            read(numbered, reference=lab)
        data = read(numbered, reference=lab, reference_id=key)
    else:
        data = read(numbered, reference=lab)
    assert data.values("y").tolist() == Y.tolist()


def test_other_whole_numbers_do_not_unsettle_a_key(save, numbered):
    lab = {"No": range(1, N + 1), "Sample": ORDER + 1, "grade": ORDER % 4 + 1, "y": Y[ORDER]}
    assert read(numbered, reference=save(table(lab))).values("y").tolist() == Y.tolist()


def test_an_index_is_joined_only_on_request(save, numbered):
    lab = save(table({"id": range(1, N + 1), "y": Y}), "lab.csv")
    for name, message in [("", "no sample ids.*id="), ("id", "counts from 0")]:
        with pytest.raises(ReadError, match=message):
            read(save(table({name: range(N)}, X)), reference=lab)
    lab = save(table({"": range(1, N + 1), "y": Y}), "lab.csv")
    with pytest.raises(ReadError, match="seems to count the rows"):
        read(numbered, reference=lab)
    assert read(numbered, reference=lab, reference_id="column 1").values("y").tolist() == list(Y)


def test_a_counter_among_the_spectra_does_not_displace_their_ids(save):
    path = save(table({"No": range(1, N + 1), "Tube": ORDER + 1}, X[ORDER]))
    lab = save(table({"id": range(1, N + 1), "y": Y}), "lab.csv")
    with pytest.raises(ReadError, match=r"'Tube' matches 'id' too.* id="):
        read(path, reference=lab)
    assert read(path, reference=lab, id="Tube").values("y").tolist() == Y[ORDER].tolist()


SAMPLE, SCAN = np.divmod(np.arange(N), 3)
STEMS = [f"s{k}" for k in SAMPLE]
SCANS = [f"s{k}_{r + 1}" for k, r in zip(SAMPLE, SCAN, strict=True)]
NEAR = (X[SAMPLE] + X / 100).round(6)


@pytest.mark.parametrize("rows", [np.arange(N), ORDER, np.argsort(SCAN, kind="stable")])
@pytest.mark.parametrize(
    ("columns", "spectra", "meta"),
    [
        ({"y": Y[SAMPLE]}, X, []),
        ({"scan": SCAN + 1, "run": np.arange(N), "fold": SAMPLE % 3, "y": Y[SAMPLE]}, X, ["y"]),
        ({"scan": SCAN + 1, "grade": SAMPLE % 3}, X, []),
        ({"y": np.where(SCAN == 0, Y[SAMPLE].astype(str), "")}, X, []),
        ({"y": Y[SAMPLE], "temperature": Y}, X, ["y"]),
        ({"y": Y[SAMPLE], "temperature": Y}, NEAR, []),
        ({}, NEAR, []),
    ],
)
def test_replicates_in_one_table(save, columns, spectra, meta, rows):
    columns = {name: np.array(values)[rows] for name, values in {"id": SCANS, **columns}.items()}
    path = save(table(columns, spectra[rows]))
    with pytest.warns(ReadWarning, match="24 spectra are 8 samples"):
        assert read(path, meta=meta).groups == [STEMS[i] for i in rows]
    assert read(path, replicates=False).groups == list(columns["id"])


@pytest.mark.parametrize(
    ("columns", "spectra", "meta"),
    [
        ({"id": SCANS, "y": Y}, NEAR, []),
        ({"id": SCANS, "plot": SAMPLE, "y": Y}, X, []),
        ({"id": SCANS, "soil": Y[SAMPLE], "y": Y}, NEAR, ["y"]),
        ({"id": SCANS}, X, []),
        ({"id": SCANS}, X[0] + np.arange(N)[:, None] / 64, []),
        ({"id": SCANS, "species": STEMS}, NEAR, ["species"]),
        ({"id": [f"batch_{k}" for k in range(N)], "y": Y[SAMPLE]}, NEAR, []),
        ({"id": [f"{'ab'[k % 2]}_{k}" for k in range(N)], "y": Y[np.arange(N) % 2]}, X, []),
    ],
)
def test_series_of_samples_stay_apart(save, columns, spectra, meta):
    assert read(save(table(columns, spectra)), meta=meta).groups == columns["id"]


def test_a_series_among_replicates_and_a_laboratory_row_per_scan(save):
    ids, y = [*SCANS[:-3], "check_1", "check_2", "check_3"], [*Y[SAMPLE][:-3], *Y[-3:]]
    lab = save(table({"id": ids, "y": y}), "lab.csv")
    with pytest.warns(ReadWarning, match="replicates"):
        assert read(save(table({"id": ids}, X)), reference=lab).groups == STEMS[:-3] + ids[-3:]


def test_replicates_across_chunks(save, monkeypatch):
    monkeypatch.setattr(lf.io._text, "BATCH_CHARACTERS", 200)
    path = save(table({"id": SCANS, "y": Y[SAMPLE]}, X))
    chunks = list(read_chunks(path, chunk_values=10 * len(AXIS)))
    assert len(chunks) > 1
    assert [group for chunk in chunks for group in chunk.groups] == STEMS


@pytest.mark.parametrize(
    "labels",
    [
        *(["Mean", "SD"], ["SD", "Mean"], ["SD"], ["StdDev"], ["Std. dev."], ["Stabw"]),
        *(["Min", "Max"], ["Average (n=24)", "SE", "CV", "n"]),
        ["count", "mean", "std", "min", "25%", "50%", "75%", "max"],
    ],
)
def test_summaries_are_not_samples(save, size, labels):
    count = len(labels)
    rows = table({"id": NAMES + labels, "y": [*Y, *Y[:count]]}, [*X, *X[:count]])
    for way in (rows, list(zip(*rows, strict=True))):
        with pytest.warns(ReadWarning, match="left out"):
            data = read(save(way))
        assert (data.ids, data.X.tolist()) == (NAMES, X.tolist())
    with pytest.warns(ReadWarning, match="left out"):
        assert [i for part in read_chunks(save(rows), chunk_values=1) for i in part.ids] == NAMES
    with pytest.warns(ReadWarning, match="left out"):
        assert read_table(save([row[:2] for row in rows]))["id"].tolist() == NAMES


@pytest.mark.parametrize(
    "ids", [["NE", "SC", "SD", "SE"], ["Ann", "Min", "Lea", "Max"], ["s1", "SD", "s2", "Std"]]
)
def test_samples_may_be_named_like_statistics(save, size, ids):
    assert read(save(table({"id": ids}, X[:4]))).ids == ids


@pytest.mark.parametrize("form", ["wl_{}_5", "X{}p5", "{}_5nm", "Wavelength_{}_5"])
def test_a_decimal_point_spelt_otherwise(save, form):
    data = read(save(table({"id": NAMES, "y": Y, "z": Y}, X, map(form.format, AXIS))))
    assert (data.axis.tolist(), list(data.columns)) == ([w + 0.5 for w in AXIS], ["y", "z"])


@pytest.mark.parametrize("form", ["mz_{0}_{1}", "{1}{1}_area", "ch {1}"])
def test_columns_named_unlike_the_rest_are_no_channels(save, form):
    header = [form.format(w, chr(97 + k)) for k, w in enumerate(AXIS)]
    path = save(table({"id": NAMES, "y": Y, "y2": Y}, X, header))
    with pytest.warns(ReadWarning, match="unlike the 12 others: 'y2'"):
        assert read(path, meta="y").channels == header
    assert len(read(path, channels=["y2", *header]).channels) == 13


@pytest.mark.parametrize("condition", ["train == 1", "`train` > 0 and id != 'age'", "train"])
def test_the_columns_of_a_selection_are_no_channels(save, tmp_path, condition):
    columns = {"id": NAMES, "y": Y, "train": (ORDER < 18) * 1}
    path = save(table(columns, X[:, [0, 5, 7]], ["age", "bmi", "bp"]))
    run("fit", path, "--y", "y", "--select", condition, "-o", tmp_path / "m.lfm")
    new = save(table({"id": NAMES}, X[:, [0, 5, 7]], ["age", "bmi", "bp"]), "new.csv")
    np.testing.assert_allclose(lf.load(tmp_path / "m.lfm").predict(read(new)), Y, atol=0.01)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_own_results_beside_the_spectra_are_passed_over(save, tmp_path, kind):
    path = save(table({"id": NAMES, "y": Y}, X), "scans/scores.csv")
    folder, model = path.parent, tmp_path / "m.lfm"
    run("fit", folder, "--y", "y", "-o", model, "--results", folder / f"all.{kind}")
    run("regress", folder, "--y", "y", "-o", folder / f"equation.{kind}")
    for _ in range(2):
        run("predict", model, folder, "-o", folder / f"new.{kind}")
    assert find_files(folder) == find_files(sorted(folder.iterdir())) == [path]
    with pytest.warns(ReadWarning, match="passed over, as latentfit's results"):
        assert read(folder).ids == NAMES
    path.unlink()
    with pytest.raises(FileNotFoundError, match="only latentfit's results"):
        read(folder)
