"""Every byte of a packed file is read, or the run stops and names the file."""

import bz2
import gzip
import io
import lzma
import random
import subprocess
import tarfile
import zipfile

import pytest

from harness import attempt, refusal, run

RNG = random.Random(0)
PARTS = [
    "".join(f"{part}{RNG.randrange(999)} w{RNG.randrange(50)}\n" for _ in range(90)).encode()
    for part in "abc"
]
TEXT = b"".join(PARTS)


def tool(*line):
    return lambda data: subprocess.run(line, input=data, capture_output=True, check=True).stdout


COMPRESSORS = {
    "gz": lambda data: gzip.compress(data, mtime=0),
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": tool("zstd", "-c"),
    "lz4": tool("lz4", "-c"),
}


def tar_of(files, form=tarfile.GNU_FORMAT):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w", format=form) as archive:
        for name, data in files.items():
            (entry := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()


def zip_of(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        archive.comment = b"a comment"
    return out.getvalue()


@pytest.fixture
def read(tmp_path):
    """The text that a file gives, or None if it is refused by name."""

    def read_file(name, data):
        (path := tmp_path / name).write_bytes(data)
        (tmp_path / "first").write_text("first\n")  # So that no text at all is not an error.
        corpus = ["--corpus", tmp_path / "first", path, "--bad-bytes", "replace"]
        result = attempt("prepare", *corpus, "--output", tmp_path / "out", "--threads", 1)
        if result.returncode == 0:
            return (tmp_path / "out").read_bytes().removeprefix(b"first\n")
        assert result.returncode == 1 and name in result.stderr, result.stderr
        return None

    return read_file


@pytest.mark.parametrize("form", COMPRESSORS)
def test_only_zeros_may_follow_a_member(form, read):
    first, second = map(COMPRESSORS[form], PARTS[:2])
    assert read("in", first + bytes(513) + second + bytes(70_001)) == PARTS[0] + PARTS[1]
    for rest in (b"?" + second[1:], b"\0" + second[1:], second[:2], b"plain text\n"):
        assert read("in", first + rest) is None


def test_a_tar_or_a_zip_must_reach_its_end(read):
    one, two = {"a": PARTS[0]}, {"b": PARTS[1]}
    assert read("in", tar_of(one) + tar_of(two) + bytes(3)) == PARTS[0] + PARTS[1]
    both = tar_of(one | two)
    assert read("in", both[: both.index(b"b\0\0\0")]) is None
    assert read("in", tar_of(one) + b"plain text\n") is None
    assert read("in", zip_of(one) + bytes(200_000)) == PARTS[0]
    for data in (zip_of(one) + zip_of(two), zip_of(one) + b"plain text\n", bytes(4096)):
        assert read("in", data) is None


@pytest.mark.parametrize("pack", [tar_of, zip_of, lambda files: tar_of(files, tarfile.PAX_FORMAT)])
def test_an_archive_reads_like_the_same_folder(pack, read, tmp_path):
    files = {
        "./.git/config": b"[core]\n",
        "__MACOSX/._café.txt": b"\0\5\26\7",
        "café.txt": PARTS[0],
        "deep/.cache/é": b"hidden\n",
        "deep/b.txt.gz": gzip.compress(PARTS[1]),
        "deep/c.zip": zip_of({"c.txt.xz": lzma.compress(PARTS[2]), "empty": b""}),
        "model.h5": b"\x89HDF\r\n\x1a\n\0",
        "out.0123abcd.partial": b"ours\n",
    }
    for name, data in files.items():
        (path := tmp_path / "folder" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    run("prepare", "--corpus", tmp_path / "folder", "--output", tmp_path / "plain")
    assert read("in", pack(files)) == (tmp_path / "plain").read_bytes() == TEXT


def test_the_zip_programs_own_layouts_are_read(read, tmp_path):
    (tmp_path / "a.txt").write_bytes(TEXT)
    subprocess.run(["zip", "-q", "-fz", "wide.zip", "a.txt"], cwd=tmp_path, check=True)
    assert read("in", (tmp_path / "wide.zip").read_bytes()) == TEXT
    assert read("in", tool("zip", "-q")(TEXT)) == TEXT


def test_zstd_with_a_long_window_or_a_skippable_frame(read):
    assert read("in", tool("zstd", "-c", "--long=31")(TEXT)) == TEXT
    assert read("in", b"P*M\x18\1\0\0\0x" + COMPRESSORS["zst"](TEXT)) == TEXT


def test_packing_without_end_is_refused(read):
    data = TEXT
    for _ in range(9):
        data = gzip.compress(data)
    assert read("in", data) is None


@pytest.mark.parametrize(
    ("ending", "unpack"),
    [
        ("gz", gzip.decompress),
        ("bz2", bz2.decompress),
        ("XZ", lzma.decompress),
        ("zst", tool("zstd", "-d")),
        ("lz4", tool("lz4", "-dc")),
        ("zip", lambda data: (found := zipfile.ZipFile(io.BytesIO(data))).read(*found.namelist())),
    ],
)
def test_an_output_is_compressed_as_its_name_says(ending, unpack, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_bytes(TEXT)
    (tmp_path / "vectors").write_text("a 1 2\nb 3 4\n")
    for name, line in [
        ("p.txt", "prepare --corpus text --output"),
        ("q.txt", "prepare --corpus text --phrases 2 --output"),
        ("m.vec", "convert vectors"),
        ("m.bin", "convert vectors"),
    ]:
        run(*line.split(), name)
        run(*line.split(), f"{name}.{ending}")
        assert (
            unpack((tmp_path / f"{name}.{ending}").read_bytes()) == (tmp_path / name).read_bytes()
        )
    assert run("vectors", f"m.bin.{ending}", "b").stdout == "b 3 4\n"
    assert "Name the output 'm.h5'" in refusal("convert", "vectors", f"m.h5.{ending}")


@pytest.mark.parametrize("seekable", [True, False])
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_zip_of_large_empty_and_hidden_files(method, seekable, read):
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    large = RNG.randbytes(150_000).hex(" ", 4).encode() + b"\n"
    files = {"d/": b"", "d/a": large, "d/.zeros": bytes(400_000), "d/empty": b"", "d/b": TEXT}
    with zipfile.ZipFile(out := io.BytesIO() if seekable else Pipe(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    assert read("in", out.getvalue()) == large + TEXT
