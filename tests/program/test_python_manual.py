"""The manual's Python examples, each page's in turn as a reader would type them."""

import re
import shutil

import pytest

from harness import ROOT, gensim, topic_words

EXAMPLES = {
    page.name: examples
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (examples := re.findall(r"```python\n(.*?)```", page.read_text(), re.S))
}
KNOWN = dict(zip(["river", "lake", "sea"], topic_words()[0], strict=False))


@pytest.mark.parametrize("page", sorted({"python.md", *EXAMPLES}))
def test_they_run(page, fasttext_model, corpus, study_data, tmp_path, monkeypatch):
    shutil.copy(fasttext_model, tmp_path / "model.h5")
    (tmp_path / "text").mkdir()
    for name, target in [("corpus.txt", corpus), ("text/a.txt", corpus), ("data", study_data)]:
        (tmp_path / name).symlink_to(target)
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in EXAMPLES[page]:
        lines = [line for line in code.splitlines() if gensim or "to_gensim" not in line]
        exec(re.sub(r"\b(river|lake|sea)\b", lambda word: KNOWN[word[0]], "\n".join(lines)), names)
