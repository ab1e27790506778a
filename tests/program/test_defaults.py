"""What bare defaults and the presets give, on prose and on text that is far from it."""

import lzma
import random
import shutil

import h5py
import numpy as np
import pytest

from harness import (
    BLOCK_METHODS,
    ROOT,
    STREAM_METHODS,
    as_json,
    load,
    purity,
    refusal,
    run,
    train,
    training,
    unit,
)

GROUPS, SIZE = 10, 40
STORED = ROOT / "tests/data/format-1"


def ids(rng):
    names = [f"product_{number:06}" for number in rng.sample(range(GROUPS * SIZE), GROUPS * SIZE)]
    groups = [names[first : first + SIZE] for first in range(0, len(names), SIZE)]
    return [rng.choices(rng.choice(groups), k=20) for _ in range(10_000)], names


def walks(rng):
    names = [str(number) for number in rng.sample(range(GROUPS * SIZE), GROUPS * SIZE)]
    edges = [[] for _ in names]
    for node in range(len(names)):
        hub = node // SIZE * SIZE
        others = {hub: 1, hub + rng.randrange(1, SIZE): 0.3, rng.randrange(len(names)): 0.05}
        for other, chance in others.items():
            if rng.random() < chance and other != node:
                edges[node].append(other)
                edges[other].append(node)
    lines = [[rng.randrange(len(names))] for _ in range(4000)]
    for line in lines:
        while len(line) < 50:
            line.append(rng.choice(edges[line[-1]]))
    return [[names[node] for node in line] for line in lines], names


def kmers(rng):
    reads = ["".join(rng.choices("ACGT", k=100)) for _ in range(1500)]
    return [[read[i : i + 5] for i in range(96)] for read in reads], []


@pytest.fixture(scope="module", params=[ids, walks, kmers])
def odd(request, tmp_path_factory):
    lines, names = request.param(random.Random(1))
    path = tmp_path_factory.mktemp("odd") / "text"
    path.write_text("".join(" ".join(line) + "\n" for line in lines))
    return path, {name: place // SIZE for place, name in enumerate(names)}


def check_odd(odd, output, method, *options, least=0.85, ranks=1):
    path, group_of = odd
    common = ["--corpus", path, "--output", output, "--dim", 32, "--sample", 1e-3, "--epochs", 4]
    said = run("train", "--method", method, *common, *options, ranks=ranks).stderr
    assert "warning: the" not in said
    with h5py.File(output) as file:
        losses = file["loss"][1 if group_of else 0 :]  # Ids that look alike part only slowly.
        assert losses.max() < file["loss"].attrs["untrained"]
    if group_of:
        words, vectors = load(output)
        groups = np.array([group_of[word] for word in words])
        nearest = np.argsort(-unit(vectors) @ unit(vectors).T)[:, 1:11]
        assert (groups[nearest] == groups[:, None]).mean() > least


@pytest.mark.parametrize("method", STREAM_METHODS)
@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
def test_ids_walks_and_kmers_train_on_threads_and_replicas(method, loss, odd, output):
    # On walks, with a tree, position weights cost about 0.04.
    least = 0.8 if loss == "hierarchical" and method.startswith("positional") else 0.85
    for threads in (1, 2, 16):
        check_odd(odd, output, method, "--loss", loss, "--threads", threads, least=least)
    check_odd(odd, output, method, "--loss", loss, least=least, ranks=4)


@pytest.mark.parametrize("method", ["fasttext-skipgram", "fasttext-cbow"])
def test_the_reference_preset_trains_words_that_share_their_ngrams(method, odd, output):
    check_odd(odd, output, method, "--preset", "reference", "--threads", 1, least=0.8)


@pytest.mark.parametrize("method", STREAM_METHODS)
def test_three_megabytes_of_prose_are_enough(method, shared, tmp_path, output):
    with lzma.open(shared / "data/corpus/wiki100m.txt.xz") as text:
        (corpus := tmp_path / "text").write_bytes(text.read(3_000_000))
    line = ["train", "--method", method, "--corpus", corpus, "--output", output]
    assert "warning" not in run(*line).stderr
    men = shared / "data/similarity/EN-MEN-TR-3k.txt"
    assert as_json("eval", output, "--similarity", men)["similarity"][0]["spearman"] > 0.54


@pytest.mark.parametrize("method", STREAM_METHODS + BLOCK_METHODS)
def test_a_preset_is_only_the_values_that_are_printed_and_stored(method, corpus, output):
    def printed(*options):
        said = run(*training(method, corpus, output, "--epochs", 1, *options)).stderr
        return dict(pair.split("=") for pair in said.split("settings:")[1].split("\n")[0].split())

    for preset, other in [("tuned", "reference"), ("reference", "tuned")]:
        values = printed("--preset", preset)
        want, stored = load(output)[1], as_json("info", output)
        assert float(values["start-radius"]) == stored["start_radius"]
        values.pop("split-dim", None)
        values.pop("resample", None)  # A flag, which takes no value.
        values["preset"] = other
        assert (
            printed(*(f"--{name}={value}" for name, value in values.items())).items()
            >= values.items()
        )
        assert np.array_equal(load(output)[1], want)


def test_the_reference_preset_has_the_reference_programs_rules(corpus, output):
    train("fasttext-skipgram", corpus, output, "--preset", "reference")
    with h5py.File(output) as file:
        assert file["loss"].attrs["untrained"] == pytest.approx(6 * np.log(2))
        names = ["epochs", "learning_rate", "negative_exponent", "rate_exponent", "start_radius"]
        assert [file.attrs[name] for name in names] == [5, 0.05, 0.5, 0, 1 / 20]


@pytest.mark.parametrize("method", ["cbow", "fasttext-cbow"])
def test_final_vectors_take_a_share_of_the_contexts_and_are_centred(method, corpus, output):
    _, plain = train(method, corpus, output, "--context-share", 0, "--centre", "no")
    _, final = train(method, corpus, output, "--context-share", 0.7)
    with h5py.File(output) as file:
        want = plain + 0.7 * file["context_vectors"][:]
    np.testing.assert_allclose(final, want - want.mean(axis=0), atol=1e-4)
    tree = training(method, corpus, output, "--context-share", 1, "--loss", "hierarchical")
    assert "needs --loss negative" in refusal(*tree)


@pytest.mark.parametrize("method", STREAM_METHODS + BLOCK_METHODS)
def test_the_untrained_loss_is_that_of_a_run_that_cannot_move(method, corpus, output):
    still = ["--learning-rate", 1e-9, "--start-radius", 1e-9, "--epochs", 1]
    said = run(*training(method, corpus, output, *still)).stderr
    with h5py.File(output) as file:
        loss, untrained = file["loss"][0], file["loss"].attrs["untrained"]
        if method in ("glove", "wove"):  # Their biases learn at any rate.
            assert loss < untrained < 20 * loss
            return
        assert loss == pytest.approx(untrained, rel=0.05)
        assert "learnt nothing" in said and "learnt nothing" in file.attrs["warnings"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_runs_that_cannot_learn_are_stopped(ranks, corpus, tmp_path, output):
    def message(method, text, *options):
        return refusal(*training(method, text, output, *options), ranks=ranks)

    (lonely := tmp_path / "lonely").write_text("a\nb\nc\n" * 900)
    assert all("share a line" in message(method, lonely) for method in STREAM_METHODS)
    assert "Set --sample 0" in message("cbow", corpus, "--sample", 1e-15)
    assert "where an untrained model has" in message("swivel", corpus, "--learning-rate", 30)
    assert not output.exists()


def test_collapsed_vectors_and_a_small_corpus_are_named_with_a_remedy(tmp_path, output):
    rng = random.Random(1)
    words = rng.choices(range(3000), [1 / (rank + 1) for rank in range(3000)], k=200_000)
    (text := tmp_path / "text").write_text(" ".join(f"w{word}" for word in words))

    def warnings(method, *options):
        line = ["train", "--method", method, "--corpus", text, "--output", output, "--dim", 50]
        run(*line, *options)
        return as_json("info", output).get("warnings", "")

    assert "collapsed" in (said := warnings("cbow", "--preset", "reference"))
    assert "Use --preset tuned" in said
    assert "too small for glove" in (said := warnings("glove")) and "or use skipgram" in said
    assert warnings("cbow") == ""
    groups = [[f"{group}{member}" for member in range(20)] for group in "ab"]
    text.write_text("".join(" ".join(rng.choices(groups[i % 2], k=20)) + "\n" for i in range(999)))
    assert warnings("skipgram") == ""  # Two groups lie along one line by right.


@pytest.mark.parametrize("rate", [0.3, 1])
def test_glove_survives_high_rates(rate, corpus, output):
    assert purity(*train("glove", corpus, output, "--learning-rate", rate)) > 0.5


@pytest.mark.parametrize("method", ["skipgram", "glove"])
def test_a_checkpoint_from_before_presets_resumes_with_its_defaults(method, tmp_path, output):
    stored = shutil.copytree(STORED / f"stopped-{method}", tmp_path / "run")
    with h5py.File(stored / "checkpoint.h5", "r+") as file:
        first_step = file.attrs["step"]
    line = ["train", "--method", method, "--corpus", STORED / "stopped-run/corpus.txt", "--dim", 4]
    line += ["--sample", 0, "--threads", 1, "--output", output, "--checkpoint", stored, "--resume"]
    assert "cannot resume" in refusal(*line, "--preset", "tuned")
    assert "resuming at epoch" in run(*line).stderr
    np.testing.assert_allclose(load(output)[1], np.loadtxt(stored / "finished.txt"), atol=1e-3)

    with h5py.File(stored / "checkpoint.h5", "r+") as file:
        file.attrs["step"] = first_step // 2
    for _ in range(2):  # The second run finds a checkpoint that the first has written.
        assert "resuming at epoch" in run(*line, "--checkpoint-every", "0.000001s").stderr
    with h5py.File(stored / "checkpoint.h5") as file:
        assert file["identity"].attrs["preset"] == "reference"


def test_a_study_from_before_presets_keeps_its_cells_and_their_defaults(tmp_path):
    folder = shutil.copytree(STORED / "study", tmp_path / "study")
    (pairs := tmp_path / "pairs").write_text("cat cats 9\ncat mat 2\nhat that 1\nsat ate 5\n")
    line = ["study", folder / "grid.ini", "--corpus", STORED / "stopped-run/corpus.txt"]
    line += ["--similarity", pairs, "--output", folder]
    said = run(*line).stderr
    assert "training cbow" not in said and "training glove" in said and "x-max=10" in said
    (folder / "grid.ini").write_text("preset = tuned\n" + (folder / "grid.ini").read_text())
    assert "training cbow" in run(*line).stderr
