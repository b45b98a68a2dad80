"""Several files, and the join with laboratory values."""

import latentfit as lf
import numpy as np
import pandas as pd
import pytest
from latentfit.io import ReadError, ReadWarning, find_files, read, read_chunks

AXIS = np.arange(1100.0, 1112, 2)


@pytest.fixture
def scan(save):
    """Saves a straight line, which linear interpolation reproduces."""
    return lambda name, axis=AXIS, top=(): save([*top, *((x, x / 4000) for x in axis)], name)


@pytest.fixture
def spectra(save):
    return lambda *ids: save([["id", 1100, 1102], *([i, 0.5, 0.6] for i in ids)], "scans.csv")


def test_folders_patterns_and_lists(scan, save, tmp_path):
    paths = [scan(f"run [1]/{name}") for name in ("s2.csv", "s10.CSV", "t.txt")]
    for clutter in (".DS_Store", "~$lab.xlsx", "README.txt"):
        save("x", f"run [1]/{clutter}")
    folder = tmp_path / "run [1]"
    assert find_files(folder) == paths
    assert read(folder).meta["file"].tolist() == list(map(str, paths))
    assert read(folder / "*.csv").ids == read(tmp_path / "**" / "s*").ids == ["s2", "s10"]
    assert read([paths[2], folder]).ids == ["t", "s2", "s10"]
    save("x", "run [1]/u.spa")
    with pytest.warns(ReadWarning, match="passed over, as not spectra files: 'u.spa'"):
        read(folder)
    for source in (tmp_path, tmp_path / "*.spc", tmp_path / "none.csv", []):
        with pytest.raises(FileNotFoundError):
            read(source)


def test_the_same_axis_reversed_or_rounded_is_accepted(scan):
    data = read([scan("a.csv"), scan("b.csv", AXIS[::-1]), scan("c.csv", AXIS + 1e-4)])
    np.testing.assert_allclose(data.X, [AXIS / 4000] * 3, rtol=1e-6)


def test_other_axes_are_refused_by_name_unless_resampled(scan, tmp_path):
    scan("a.csv"), scan("b.csv", AXIS + 0.5), scan("c.csv", np.arange(1109.0, 1090, -3))
    message = r"b\.csv has 6 points from 1100\.5 .*a\.csv has 6 points from 1100 .*resample=True"
    with pytest.raises(ReadError, match=message):
        read(tmp_path)
    with pytest.raises(ReadError, match=r"b\.csv has 6 points"):
        list(read_chunks(tmp_path))
    data = read(tmp_path, resample=True)
    assert data.axis.tolist() == [1102, 1104, 1106, 1108]
    np.testing.assert_allclose(data.X, [data.axis / 4000] * 3)
    chunks = read_chunks(tmp_path, resample=[1105, 1101])
    np.testing.assert_allclose([c.X[0] for c in chunks], [[1105 / 4000, 1101 / 4000]] * 3)
    with pytest.raises(ReadError, match=r"b\.csv .* does not cover 1100 to 1110"):
        read(tmp_path, resample=AXIS)
    scan("d.csv", AXIS + 100)
    with pytest.raises(ReadError, match="share no range"):
        read(tmp_path, resample=True)


def test_other_units_are_refused(scan):
    paths = [scan(f"{unit}.csv", top=[(f"x ({unit})", "y")]) for unit in ("none", "nm", "cm-1")]
    with pytest.raises(ReadError, match=r"is in cm-1, but .* is in nm"):
        read(paths, resample=True)


def test_named_columns_are_stacked_by_name(save):
    one, two = (
        save("id,acid,sugar\na,1,2\n", "1.csv"),
        save("id,sugar,acid,Note\nb,4,3,x\n", "2.csv"),
    )
    data = read([one, two])
    assert (data.X.tolist(), data.columns["Note"].tolist()) == ([[1, 2], [3, 4]], [None, "x"])
    with pytest.raises(ReadError, match="'acid', 'salt'"):
        read([one, save("id,acid,salt\na,1,2\n", "3.csv")])


def test_a_folder_with_its_laboratory_sheet(scan, save, tmp_path):
    for name in ("w1_1", "w1_2", "w10 (2)", "W2"):
        scan(f"{name}.csv")
    lab = save("Results\n\nNo;Sample;Fat\n1;w2;2,5\n2;w10;10,5\n3;w1;1,5\n", "lab.csv")
    data = read(tmp_path, reference=lab)
    assert data.groups == ["w1", "w1", "w2", "w10"]
    assert data.values("fat").tolist() == [1.5, 1.5, 2.5, 10.5]
    assert "3 samples joined by 'Sample'" in data.layout
    with pytest.warns(ReadWarning):
        assert len(read(tmp_path, reference=lab, replicates=False).unmatched) == 3
    assert read(tmp_path / "w1_*", replicates=r"_\d$").groups == ["w1", "w1"]


def test_unmatched_ids_are_reported_on_both_sides(spectra, save):
    with pytest.warns(ReadWarning) as caught:
        data = read(spectra("a", "b", "a"), reference=save("id,fat\nc,3\na,1\n"))
    assert [str(w.message).partition(": ")[2] for w in caught] == [
        "no row for 1 of the spectra: 'b'",
        "no spectrum for 1 of its ids: 'c'",
    ]
    assert (data.unmatched, data.unused) == (("b",), ("c",))
    known = data.take(~np.isnan(data.values("fat")))
    assert (known.groups, known.meta["fat"].tolist()) == (["a", "a"], [1, 1])
    with pytest.raises(ReadError, match=r"no sample id matches: .* 'a', .* 'c'"):
        read(spectra("a"), reference=save("id,fat\nc,3\n"))


def test_retyped_ids_match_only_where_that_is_safe(spectra, save):
    lab = save("id,fat\n7,1\nS-2,2\nx.spc,3\n")
    assert read(spectra("007", "s_02", "x"), reference=lab).values("fat").tolist() == [1, 2, 3]
    with pytest.warns(ReadWarning):
        assert read(spectra("007", "7", "x"), reference=lab).unmatched == ("007",)
    lab = save("id,fat\n07,1\n7,2\n1.1,3\n1.10,4\n")
    data = read(spectra("1.10", "7", "07", "1.1"), reference=lab)
    assert data.values("fat").tolist() == [4, 2, 1, 3]
    with pytest.warns(ReadWarning):
        assert read(spectra("007", "7"), reference=lab).unmatched == ("007",)


def test_an_ending_that_the_laboratory_uses_marks_no_replicate(spectra, save):
    with pytest.warns(ReadWarning):
        data = read(spectra("12a", "12b", "13b"), reference=save("id,fat\n12,1\n12a,2\n13,3\n"))
    np.testing.assert_array_equal(data.values("fat"), [2, np.nan, 3])


def test_conflicts(spectra, save):
    lab = save("id,fat,ash\na,1,\nb,5,2\na,1,7\nb,6,2\n")
    with pytest.raises(ReadError, match=r"'fat': 'b' has 5, 6 in rows 3, 5\. .*duplicates='mean'"):
        read(spectra("a", "b"), reference=lab)
    data = read(spectra("a", "b"), reference=lab, duplicates="mean")
    assert data.meta.to_dict("list") == {"fat": [1, 5.5], "ash": [7, 2]}
    own = save("id,Fat,1100,1102\na,9,0.5,0.6\n", "own.csv")
    with pytest.warns(ReadWarning, match="'fat' conflicts with the spectra's own"):
        data = read(own, reference=save("id,fat\na,1\n"))
    assert data.meta.to_dict("list") == {"Fat (spectra)": [9], "fat": [1]}


def test_a_censored_laboratory_value_is_named(spectra, save):
    lab = save("id,fat\nb,<0.1\na,1\n", "lab.csv")
    with pytest.warns(ReadWarning, match=r"lab\.csv: row 2, column 2 \(fat\) holds '<0\.1'"):
        data = read(spectra("a", "b"), reference=lab)
    with pytest.raises(ValueError, match=r"lab\.csv: row 2, column 2"):
        data.values("fat")


def test_rows_are_never_joined_by_position(save, spectra):
    lab = save("id,fat\n1,5\n2,6\n", "lab.csv")
    path = save("tag,1100,1102,1104\n2,0.5,0.6,0.1\n1,0.7,0.9,0.2\n", "a.csv")
    assert read(path, reference=lab, id="tag").values("fat").tolist() == [6, 5]
    with pytest.raises(ReadError, match="no sample ids to join by"):
        read(save("1100,1102,1104\n0.5,0.6,0.2\n0.7,0.1,0.3\n"), reference=lab)
    with pytest.raises(ReadError, match="'id', 'lab id'; choose one with reference_id="):
        read(spectra(1, 2), reference=save("id,lab id,fat\n1,2,5\n2,1,6\n"))


def test_a_frame_as_the_reference(spectra):
    frame = pd.DataFrame({"fat": [2.5, None]}, index=["b", "a"])
    np.testing.assert_array_equal(
        read(spectra("a", "b"), reference=frame).values("fat"), [np.nan, 2.5]
    )


def test_the_demo_data_has_the_same_interface():
    data = lf.datasets.tecator()
    test = data.take(data.meta["set"] == "T")
    assert (len(test), test.values("Fat")[0]) == (43, data.meta["fat"][172])
