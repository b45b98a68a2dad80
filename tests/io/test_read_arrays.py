"""The binary formats: .npy, ENVI, MATLAB and SPC."""

import struct
import sys
import tracemalloc

import numpy as np
import pytest
import scipy.io
from latentfit.io import ReadError, ReadWarning, _errors, _text, read, read_chunks

CUBE = np.arange(60.0).reshape(3, 4, 5)
AXIS = np.arange(400.0, 650, 10)
X = np.random.default_rng(0).random((6, 25))


def test_npy(tmp_path):
    path = tmp_path / "a.npy"
    for array in (
        X[0],
        X,
        np.asfortranarray(X),
        X.astype(">f4"),
        CUBE.copy("F"),
        CUBE.astype("u2"),
    ):
        np.save(path, array)
        expected = array.reshape(-1, array.shape[-1])
        np.testing.assert_array_equal(read(path).X, expected)
        chunks = list(read_chunks(path, chunk_values=30))
        np.testing.assert_array_equal(np.vstack([chunk.X for chunk in chunks]), expected)
    assert (len(chunks), chunks[2].image_shape, chunks[2].ids[1]) == (3, (3, 4), "2:1")
    for array in (X.astype(object), X + 1j, X[:0], CUBE[None], np.array(["a"])):
        np.save(path, array)
        with pytest.raises(ReadError, match=r"a\.npy"):
            read(path)


def envi(folder, stored, interleave, extra="", order=0, shape=CUBE.shape):
    (folder / "c.raw").write_bytes(b"skip" + stored.astype("<>"[order] + "i2").tobytes())
    (folder / "c.hdr").write_text(
        "ENVI\nlines = {}\nsamples = {}\nbands = {}\n".format(*shape)
        + f"header offset = 4\ndata type = 2\nInterleave = {interleave}\n"
        + f"byte order = {order}\n{extra}"
    )
    return folder / "c.hdr"


@pytest.mark.parametrize("order", [0, 1])
@pytest.mark.parametrize(
    ("name", "axes"), [("BSQ", (2, 0, 1)), ("Bil", (0, 2, 1)), ("bip", (0, 1, 2))]
)
def test_envi_interleaves(tmp_path, name, axes, order):
    envi(tmp_path, CUBE.transpose(axes), name, "wavelength = {1,2,\n4,8,9}\n", order)
    data = read(tmp_path)
    np.testing.assert_array_equal(data.X.reshape(*data.image_shape, -1), CUBE)
    np.testing.assert_array_equal([c.X for c in read_chunks(tmp_path, chunk_values=1)], CUBE)
    assert (data.axis.tolist(), data.meta["line"][5], data.meta["sample"][5]) == (
        [1, 2, 4, 8, 9],
        1,
        1,
    )


def test_envi_scaling_libraries_and_damage(tmp_path):
    path = envi(tmp_path, CUBE, "bip", "reflectance scale factor = 10\ndata ignore value = 1\n")
    np.testing.assert_array_equal(read(path).X[0], [0, np.nan, 0.2, 0.3, 0.4])
    names = "file type = ENVI Spectral Library\nspectra names = {a, b, c, d}\n"
    data = read(envi(tmp_path, CUBE[0], "bsq", names, shape=(4, 5, 1)))
    assert (data.ids, data.X.tolist(), data.image_shape) == (list("abcd"), CUBE[0].tolist(), None)
    with pytest.raises(ReadError, match=r"describes 124 bytes, but c\.raw has 84"):
        read(envi(tmp_path, CUBE[:2], "bip"))
    with pytest.raises(ReadError, match="lists 2 values for its 5 bands"):
        read(envi(tmp_path, CUBE, "bip", "wavelength = {1, 2}\n"))
    (tmp_path / "c.raw").unlink()
    with pytest.raises(ReadError, match="is not beside it"):
        read(path)


def test_matlab_variables(tmp_path):
    path, ids = tmp_path / "a.mat", np.array(list("abcdef"), dtype=object)
    for stored in (X, X.T):
        scipy.io.savemat(path, {"s": {"NIR": stored, "wl": AXIS}, "fat": X[:, 0], "names": ids})
        data = read(path)
        assert (data.X.tolist(), data.axis.tolist()) == (X.tolist(), AXIS.tolist())
        assert (data.ids, data.meta.to_dict("list")) == (list(ids), {"fat": X[:, 0].tolist()})
    scipy.io.savemat(path, {"train": X, "test": X[:2]})
    with pytest.raises(ReadError, match=r"train \(6, 25\), test \(2, 25\); .* variable="):
        read(path)
    assert len(read(path, variable="test")) == 2


def test_matlab_datasets(tmp_path):
    def dataset(data, labels, scale, included):
        def cells(rows, columns):
            grid = np.full((2, 2), "", dtype=object)
            grid[0, 0], grid[1, 0] = rows, columns
            return grid

        fields = {"label": cells(*labels), "axisscale": cells([], scale)}
        return {"data": data, **fields, "include": cells(included, np.arange(data.shape[1]) + 1)}

    ids = np.array(["s1", "s2", "s3", "s4", "s5", "s66"])
    spectra = dataset(X, (ids, ""), AXIS, np.arange(1, 6))
    values = dataset(X[:, :2], ("", np.array(["oil", "starch"])), [], np.arange(1, 7))
    scipy.io.savemat(tmp_path / "a.mat", {"spec": spectra, "props": values})
    with pytest.warns(ReadWarning, match="marks samples 6 as excluded"):
        data = read(tmp_path / "a.mat")
    assert (data.ids, data.axis.tolist()) == (list(ids), AXIS.tolist())
    assert data.values("starch").tolist() == X[:, 1].tolist()


def test_a_lone_matlab_spectrum_named_x(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"X": X[:1], "wavelength": AXIS})
    data = read(tmp_path / "a.mat")
    assert (data.X.tolist(), data.axis.tolist()) == (X[:1].tolist(), AXIS.tolist())


def test_a_lone_spc_spectrum_takes_the_main_exponent_and_a_listed_axis(tmp_path):
    header = struct.pack("<BBBbIddI", 0x80, 0x4B, 0, 3, 3, 1, 9, 1).ljust(512, b"\0")
    body = struct.pack("<3f", 1, 4, 9) + bytes(32) + struct.pack("<3i", 2**29, 2**28, -(2**30))
    (tmp_path / "a.spc").write_bytes(header + body)
    data = read(tmp_path / "a.spc")
    assert (data.ids, data.axis.tolist(), data.X.tolist()) == (["a"], [1, 4, 9], [[1, 0.5, -2]])


def spc_file(flags, rng):
    """Three subfiles of five points, in each kind of number."""
    own, listed, integer = flags & 0x40, flags & 0x80, "<i2" if flags & 1 else "<i4"
    content = struct.pack("<BBBbIddI", flags | 4, 0x4B, 0, 0, 0 if own else 5, 9, 1, 3)
    content = content.ljust(512, b"\0")
    axis = np.array([1, 2, 4, 8, 9], "<f4").tobytes()
    content += axis if listed and not own else b""
    for k, exponent in enumerate([-1, 7, -128]):
        content += struct.pack("<BbH12xI12x", 0, exponent, k, 5) + (axis if own else b"")
        content += rng.integers(-999, 999, 5).astype("<f4" if k == 2 else integer).tobytes()
    return content


@pytest.mark.parametrize("flags", [0, 0x01, 0x80, 0x81, 0xC0, 0xC1])
def test_spc_agrees_with_another_decoder(tmp_path, flags):
    from spc_io import SpcRaw

    (tmp_path / "a.spc").write_bytes(spc_file(flags, np.random.default_rng(flags)))
    with (tmp_path / "a.spc").open("rb") as file:
        subfiles = SpcRaw.from_bytes_io(file).subs
    data = read(tmp_path / "a.spc")
    np.testing.assert_array_equal(data.X, [sub.yarray for sub in subfiles])
    assert data.axis.tolist() == ([1, 2, 4, 8, 9] if flags & 0x80 else [9, 7, 5, 3, 1])


@pytest.mark.filterwarnings("ignore::latentfit.io.ReadWarning")
def test_a_damaged_spc_file_is_read_or_refused(tmp_path):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(400):
        content = bytearray(spc_file(int(rng.choice([0, 1, 0x80, 0xC0])), rng))
        for at in rng.choice([*range(30), *range(248, 252), *range(512, len(content))], 3):
            content[at] = rng.integers(256)
        (tmp_path / "a.spc").write_bytes(content[: len(content) - rng.choice([0, 0, 0, 7])])
        try:
            data = read(tmp_path / "a.spc")
            assert data.X.shape[1] == len(data.axis)
        except ReadError:
            refused += 1
    assert 100 < refused < 400


@pytest.mark.parametrize(
    ("name", "start", "module", "package"),
    [
        ("a.0", b"\n\n\xfe\xfe", "brukeropus", "brukeropus"),
        ("a.mat", b"x", "pymatreader", "pymatreader"),
        ("a.hdr", b"x", "spectral.io.envi", "spectral"),
        ("a.xlsx", b"PK\3\4", "python_calamine", "python-calamine"),
        ("a.parquet", b"PAR1", "pyarrow.parquet", "pyarrow"),
    ],
)
def test_a_missing_library_gives_its_command(tmp_path, monkeypatch, name, start, module, package):
    (tmp_path / name).write_bytes(start)
    with pytest.raises(ReadError, match=name):
        read(tmp_path / name)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f"pip install {package}$"):
        read(tmp_path / name)


def test_past_the_limit_only_chunks_are_read(tmp_path, monkeypatch):
    np.save(tmp_path / "a.npy", X)
    monkeypatch.setattr(_errors, "MAX_VALUES", 100)
    with pytest.raises(ReadError, match=r"150 values are past the limit of 100 .*read_chunks"):
        read(tmp_path / "a.npy")
    assert sum(map(len, read_chunks(tmp_path / "a.npy", chunk_values=50))) == 6


def test_streaming_memory_does_not_grow_with_the_file(tmp_path, threads, monkeypatch):
    threads(1)
    # Even the smaller file must be many batches long, or it never fills the queue.
    monkeypatch.setattr(_text, "BATCH_CHARACTERS", 2**16)
    line = "s," + ",".join(["0.123456789012345"] * 200) + "\n"
    peaks = []
    for count in (2000, 2000, 8000):
        (tmp_path / "a.csv").write_text(
            f"id,{','.join(map(str, range(400, 600)))}\n" + line * count
        )
        tracemalloc.start()
        assert sum(map(len, read_chunks(tmp_path / "a.csv", chunk_values=10**4))) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]
