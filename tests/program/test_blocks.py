import re
import shutil
import struct
from collections import Counter

import h5py
import numpy as np
import pytest

from harness import BLOCK_METHODS, ROOT, as_json, limited, purity, refusal, run, train, training


@pytest.fixture(scope="module")
def counts(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("counts") / "counts.h5"
    run("count", "--corpus", corpus, "--output", path, "--window", 6, "--block-size", 32, ranks=3)
    return path


def harmonic_counts(text, window):
    cells = Counter()
    for words in map(str.split, text.splitlines()):
        for distance in range(1, window + 1):
            for first, second in zip(words, words[distance:], strict=False):
                cells[first, second] += 1 / distance
                cells[second, first] += 1 / distance
    return cells


@pytest.mark.parametrize("method", BLOCK_METHODS)
def test_the_bits_do_not_depend_on_ranks_threads_memory_or_stored_counts(
    method, corpus, counts, output, tmp_path
):
    options = ["--window", 4, "--epochs", 3]
    _, want = train(method, corpus, output, *options)
    for ranks, threads in [(1, 3), (2, 1), (3, 2), (5, 1), (9, 1)]:
        _, got = train(method, corpus, output, *options, "--threads", threads, ranks=ranks)
        assert np.array_equal(got, want), (ranks, threads)
    assert np.array_equal(train(method, counts, output, *options, ranks=2)[1], want)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    options += ["--memory", "16K", "--scratch", scratch]
    assert np.array_equal(train(method, corpus, output, *options, prefix=limited("-n 64"))[1], want)
    assert not list(scratch.iterdir())


def test_wove_is_a_glove_fit_for_each_distance(corpus, output):
    _, glove = train("glove", corpus, output, "--window", 1)
    with h5py.File(output) as file:
        assert np.array_equal(glove, file["word_rows"][:] + file["context_vectors"][:])
    assert np.array_equal(train("wove", corpus, output, "--window", 1)[1], glove)
    assert np.array_equal(train("wove", corpus, output, "--window", 3)[1][:, :20], glove)


def test_signed_wove_names_its_columns_and_zeroes_positions_without_counts(tmp_path, output):
    (tmp_path / "text").write_text("a b c\n" * 5)
    options = ["--window", 2, "--positions", "signed", "--split-dim", "--dim", 10]
    words, vectors = train("wove", tmp_path / "text", output, *options)
    with h5py.File(output) as file:
        assert list(file["positions/offsets"]) == [1, -1, 2, -2]
        assert list(file["positions/first_columns"]) == [0, 3, 6, 8, 10]
    used = [[part.any() for part in np.split(vector, [3, 6, 8])] for vector in vectors]
    assert words == ["a", "b", "c"] and used == [[1, 0, 1, 0], [1, 1, 0, 0], [0, 1, 0, 1]]


def test_triples_hold_the_symmetric_counts(corpus, counts, tmp_path):
    run("convert", counts, tmp_path / "cells", "--format", "triples")
    rows = [line.split("\t") for line in (tmp_path / "cells").read_text().splitlines()]
    got = {(first, second): float(value) for first, second, value in rows}
    assert len(got) == len(rows) and got == pytest.approx(harmonic_counts(corpus.read_text(), 6))


def test_counts_go_to_gloves_files_and_back(corpus, counts, tmp_path, output):
    records, words, back = tmp_path / "cells.bin", tmp_path / "vocab.txt", tmp_path / "back.h5"
    run("convert", counts, records, "--format", "glove-counts", "--vocab-file", words)
    names = [None] + [line.split()[0] for line in words.read_text().splitlines()]
    cells = list(struct.iter_unpack("<iid", records.read_bytes()))
    assert cells == sorted(cells)
    got = {(names[row], names[column]): value for row, column, value in cells}
    assert got == pytest.approx(harmonic_counts(corpus.read_text(), 6))

    records.write_bytes(b"".join(struct.pack("<iid", *cell) for cell in reversed(cells)))
    run("convert", records, back, "--vocab-file", words, "--block-size", 32)
    assert np.array_equal(train("glove", back, output)[1], train("glove", counts, output)[1])
    assert "needs each" in refusal(*training("wove", back, output))
    records.write_bytes(records.read_bytes()[:-3])
    assert "ends within record" in refusal("convert", records, back, "--vocab-file", words)


def test_counts_that_do_not_serve_are_refused_by_name(counts, tmp_path, output):
    message = refusal(*training("glove", counts, output, "--window", 7), ranks=2)
    assert "counts.h5: it was counted with window 6, too narrow for 7" in message
    assert "--min-count differs" in refusal(*training("glove", counts, output, "--min-count", 9))
    assert "counts file, not a model" in refusal("neighbors", counts, "a")
    cut = tmp_path / "cut.h5"
    cut.write_bytes(counts.read_bytes()[:-1000])
    assert "cut.h5': the file is cut short" in refusal(*training("glove", cut, output), ranks=2)
    cut.write_bytes(counts.read_bytes())
    with h5py.File(cut, "r+") as file:
        file["cells/packed"][1:4] = [255, 255, 1]
    assert "cut.h5: /cells is damaged" in refusal(*training("glove", cut, output), ranks=2)


@pytest.mark.parametrize("unseen", ["sampled", "all"])
@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_swivel_learns_a_vocabulary_smaller_than_a_block(unseen, precision, corpus, output):
    options = ["--block-size", 4096, "--unseen", unseen, "--precision", precision]
    assert purity(*train("swivel", corpus, output, *options)) > 0.95


def test_only_the_reference_preset_takes_all_unseen_pairs(corpus, output):
    for preset, unseen in [("tuned", "sampled"), ("reference", "all")]:
        train("swivel", corpus, output, "--preset", preset, "--epochs", 2)
        assert as_json("info", output)["unseen"] == unseen


@pytest.fixture(scope="module")
def wide_corpus(tmp_path_factory):
    """Enough words for blocks of several tiles."""
    path = tmp_path_factory.mktemp("wide") / "text"
    words = np.exp(np.random.default_rng(1).uniform(2, np.log(2400), (3000, 20))).astype(int)
    np.savetxt(path, words, fmt="w%d")
    return path


@pytest.mark.parametrize(
    "method", [["glove"], ["wove"], ["swivel"], ["swivel", "--unseen", "all"]], ids=" ".join
)
def test_threads_that_share_a_block_give_the_same_bits(method, wide_corpus, output):
    options = [*method[1:], "--block-size", 1200, "--window", 2, "--epochs", 2, "--min-count", 3]
    words, want = train(method[0], wide_corpus, output, *options)
    assert 1200 < len(words) <= 2400
    for ranks, threads in [(1, 7), (3, 3)]:
        _, got = train(method[0], wide_corpus, output, *options, "--threads", threads, ranks=ranks)
        assert np.array_equal(got, want), (ranks, threads)


@pytest.mark.parametrize("method", ["glove", "swivel"])
def test_many_blocks_give_the_same_bits_by_columns_as_by_shifts(method, corpus, output):
    options = ["--block-size", 8, "--epochs", 3]
    _, by_columns = train(method, corpus, output, *options)
    for ranks, threads in [(1, 3), (1, 4), (2, 1)]:  # Only the first also goes by columns.
        _, got = train(method, corpus, output, *options, "--threads", threads, ranks=ranks)
        assert np.array_equal(got, by_columns), (ranks, threads)


def test_a_dry_run_says_how_many_threads_have_work(corpus, wide_corpus, output):
    def busy(text, *options, ranks=1):
        plan = run(*training("glove", text, output, *options, "--dry-run"), ranks=ranks).stdout
        return re.search("threads with work: +(.*)", plan)[1]

    assert busy(wide_corpus, "--block-size", 4096, "--threads", 4) == "4 of 4"
    assert busy(wide_corpus, "--block-size", 4096, "--threads", 4, ranks=2) == "4 of 8"
    assert busy(corpus, "--block-size", 100, "--threads", 4) == "2 of 4"


def test_a_counts_file_is_small_and_as_the_manual_describes(corpus, counts):
    def numbers(packed):
        value = shift = 0
        for byte in packed.tolist():
            value, shift = value | (byte & 127) << shift, shift + 7
            if byte < 128:
                yield value
                value = shift = 0

    with h5py.File(counts) as file:
        words, starts = file["words"].asstr()[:], file["cells/starts"][:]
        packed, cells = file["cells/packed"][:], file.attrs["cells"]
        assert file.attrs["format_version"] == 2 and len(packed) < 2 * cells
    blocks, got = 7, Counter()
    for block in range(blocks**2):
        stream = numbers(packed[starts[block] : starts[block + 1]])
        for distance in range(1, 7):
            index = -1
            for _ in range(next(stream)):
                skipped, has_count = divmod(next(stream), 2)
                index += skipped + 1
                row = words[index // 32 * blocks + block // blocks]
                column = words[index % 32 * blocks + block % blocks]
                weight = (next(stream) if has_count else 1) / distance
                got[row, column] += weight
                got[column, row] += weight
    assert got == pytest.approx(harmonic_counts(corpus.read_text(), 6))


def test_damaged_counts_of_format_version_1_are_refused(tmp_path, output):
    damaged = shutil.copy(ROOT / "tests/data/format-1/counts.h5", tmp_path)
    with h5py.File(damaged, "r+") as file:
        file["cells/column"][-1] = 5000
    assert "/cells is damaged" in refusal("convert", damaged, output, "--format", "triples")


def test_the_wikipedia_text_has_the_reference_programs_cells(shared, output):
    corpus = shared / "data/corpus/wiki100m.txt.xz"
    arguments = ["--method", "glove", "--corpus", corpus, "--dim", 2, "--epochs", 1]
    arguments += ["--window", 5]
    messages = run("train", *arguments, "--output", output, ranks=2).stderr
    assert "read 16940016 tokens" in messages and "vocabulary has 67903" in messages
    assert "counted 28069096 cells" in messages
