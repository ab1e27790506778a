"""One packed file or pipe is read by many threads and ranks, with the result that one gives."""

import bz2
import collections
import gzip
import random
import re
import subprocess

import h5py
import pytest

from harness import attempt, refusal, run

RNG = random.Random(0)
WORDS = ["".join(RNG.choices("abcé語", k=RNG.randint(1, 14))) for _ in range(3000)]
GAPS = [" "] * 30 + ["\n", "\r\n", "\n \n"]
TEXT = "".join(RNG.choice(WORDS) + RNG.choice(GAPS) for _ in range(120_000)).encode()


def xz_in_blocks(data):
    line = ["xz", "-0", "-T2", "--block-size=100KiB"]
    return subprocess.run(line, input=data, capture_output=True, check=True).stdout


def counted(folder, corpus, *options, **keywords):
    line = ["--corpus", corpus, "--output", folder / "c.h5", "--window", 1, "--min-count", 40]
    run("count", *line, *options, **keywords)
    with h5py.File(folder / "c.h5") as file:
        counts = dict(zip(file["words"].asstr()[:], file["counts"][:], strict=True))
        return file.attrs["corpus_checksum"], counts


@pytest.fixture
def prepared(tmp_path):
    """What `prepare` writes and says, or only what it says if it fails."""

    def prepare(data, threads, *options):
        (tmp_path / "in").write_bytes(data)
        files = ["--corpus", tmp_path / "in", "--output", tmp_path / "out"]
        result = attempt("prepare", *files, "--threads", threads, *options)
        assert result.returncode in (0, 1), result.stderr
        return (tmp_path / "out").read_bytes() if result.returncode == 0 else None, result.stderr

    return prepare


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (TEXT, []),
        (TEXT, ["--paragraphs"]),
        (TEXT[:900_000].rpartition(b" ")[0] + b" " + b"x" * 1_200_000 + b" " + TEXT, []),
    ],
    ids=["lines", "paragraphs", "no space"],
)
def test_a_packed_file_or_a_pipe_gives_the_plain_files_corpus(text, options, tmp_path):
    (tmp_path / "plain").write_bytes(text)
    want = counted(tmp_path, tmp_path / "plain", "--threads", 1, *options)
    assert want[1] == {
        word: count
        for word, count in collections.Counter(text.decode().split()).items()
        if count >= 40
    }
    (tmp_path / "gz").write_bytes(gzip.compress(text, 1))
    assert counted(tmp_path, tmp_path / "gz", "--threads", 5, *options) == want
    assert counted(tmp_path, tmp_path / "gz", "--threads", 1, *options, ranks=3) == want
    if not options:
        assert counted(tmp_path, "-", "--threads", 2, input=text.decode(), ranks=2) == want


def test_damage_stops_the_ranks_that_help(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(TEXT, 1)[:-9])
    line = ["count", "--corpus", tmp_path / "cut.gz", "--output", tmp_path / "c.h5"]
    assert "cut.gz: cannot unpack it: it ends early" in refusal(*line, "--threads", 2, ranks=2)


@pytest.mark.parametrize("pack", [lambda data: bz2.compress(data, 1), xz_in_blocks])
def test_blocks_unpack_side_by_side_and_damage_is_found(pack, prepared):
    text = b" ".join(TEXT[:250_000].split()[:-1]) + b"\n"
    packed = pack(text)
    joined = packed + pack(b"") + packed + bytes(5) + packed + gzip.compress(text)
    assert prepared(joined, 3)[0] == 4 * text
    assert prepared(pack(b"a" + b" " * 4_000_000 + b"b\n"), 2)[0] == b"a b\n"
    rng = random.Random(1)
    both = packed + packed
    places = [5, 11, len(packed) - 7, len(packed) - 2, len(packed) + 1, len(both) - 2]
    for at in places + rng.sample(range(20, len(packed) - 20), 3):
        assert prepared(both[:at] + bytes([both[at] ^ 4]) + both[at + 1 :], 3)[0] is None, at
        assert prepared(both[:at], 3)[0] is None, at


def test_a_lost_bzip2_block_is_found(prepared):
    packed = bz2.compress(b"a b c d e f g h i\n" * 15_000, 1)
    bits = "".join(f"{byte:08b}" for byte in packed)
    starts = [found.start() for found in re.finditer(f"{0x314159265359:048b}", bits)]
    end = bits.rindex(f"{0x177245385090:048b}") + 80
    bits = bits[: starts[1]] + bits[starts[2] : end]
    bits += "0" * (-len(bits) % 8)
    assert "damaged" in prepared(int(bits, 2).to_bytes(len(bits) // 8, "big"), 2)[1]


@pytest.mark.parametrize("mark", [0x314159265359, 0x177245385090])
def test_a_bzip2_block_may_hold_a_mark(mark, prepared):
    """A block lists the bytes that it uses as bits, so these letters spell the mark there."""
    letters = [chr(0x40 + bit) for bit in range(48) if mark >> (47 - bit) & 1]
    text = (" ".join(random.Random(2).choices(letters, k=120_000)) + "\n").encode()
    packed = bz2.compress(text, 1)
    assert "".join(f"{byte:08b}" for byte in packed).count(f"{mark:048b}") > 3
    assert prepared(packed + packed, 2)[0] == text + text


def page(number):
    text = f"w{number} [[Datei:x.png|hidden]]\n" + "&lt;!-- " + "filler\n" * 300 + "--&gt;"
    space = 0 if number % 10 else 1
    return f"<page><title>t{number}</title><ns>{space}</ns><text>{text}</text></page>\n"


HEAD = '<mediawiki>\n<siteinfo><namespace key="6">Datei</namespace></siteinfo>\n'
PAGES = [page(number) for number in range(900)]
ARTICLES = "".join(f"t{number}\nw{number}\n" for number in range(900) if number % 10).encode()


@pytest.mark.parametrize("at", [0, 400])
@pytest.mark.parametrize(
    "extra",
    ["", f"<!-- {''.join(PAGES[:200])} -->", f"<a>{'<page><ns>1</ns></page>' * 20_000}</a>"],
    ids=["nothing", "comment", "nested"],
)
def test_a_dump_is_split_only_between_its_pages(extra, at, prepared):
    extra = extra.replace("&lt;!-- ", "").replace("--&gt;", "")
    dump = HEAD + "".join([*PAGES[:at], extra, *PAGES[at:]]) + "</mediawiki>\n"
    text, said = prepared(dump.encode(), 2, "--from", "wikipedia")
    assert text == ARTICLES
    assert f"kept 810 articles, and left out {20_090 if '<a>' in extra else 90} " in said


def test_a_fault_deep_in_a_dump_is_placed(prepared):
    start = HEAD + "".join(PAGES[:700])
    line = start.count("\n") + 1
    rest = "".join(PAGES[700:]) + "</mediawiki>"
    for dump, cause in [(start + "<a></b>" + rest, "this is not XML"), (start, "the dump is cut")]:
        text, said = prepared(dump.encode(), 3, "--from", "wikipedia")
        assert text is None and f"in:{line}: {cause}" in said
