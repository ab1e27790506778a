"""Writes tables in each format, so that users' words and names stay text."""

import html
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator

from study_report.tables import Table

LATEX_NAMES = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
# As text, these need a font that a plain TeX has only in bitmaps, which publishers refuse.
LATEX_FORMULAS = {"±": r"$\pm$", "†": r"$^\dagger$", "×": r"$\times$"}
LATEX_HEAD = """% These tables need \\usepackage{booktabs,graphicx}.
% For names in other scripts than Latin, use LuaLaTeX or XeLaTeX and a font that has them.

"""
LATEX_PAGE_ROWS = 30  # With room for the longest note.
LATEX_LINE_LETTERS = 90
LATEX_WAITING_FLOATS = 12  # LaTeX stops with an error when too many wait for a place.


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", text)


def for_csv(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$#!]", r"\\\g<0>", one_line(text))


def for_latex(text: str) -> str:
    def escape(char: str) -> str:
        if char in LATEX_NAMES:
            return f"\\{LATEX_NAMES[char]}{{}}"
        if char in LATEX_FORMULAS:
            return LATEX_FORMULAS[char]
        if char in "[]*":  # After the end of a row, these would be its arguments.
            return f"{{{char}}}"
        return f"\\{char}" if char in "#$%&_{}" else char

    escaped = "".join(map(escape, one_line(text))).replace("--", "-{}-")  # Options are no dashes.
    return re.sub(r"^-(?=\d)", "$-$", escaped)


def escaped_rows(table: Table, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """The header comes first."""
    return [
        [
            bold % escape(text) if (i, j) in table.bold else escape(text)
            for j, text in enumerate(row)
        ]
        for i, row in enumerate([table.header, *table.rows], -1)
    ]


def alignment(table: Table) -> list[str]:
    return ["l" if i == 0 or i in table.prose else "r" for i in range(len(table.header))]


def as_markdown(table: Table) -> str:
    header, *rows = escaped_rows(table, for_markdown, "**%s**")
    rule = ["---" if side == "l" else "--:" for side in alignment(table)]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
    note = f"{for_markdown(table.note)}\n\n" if table.note else ""
    return f"## {for_markdown(table.title)}\n\n{lines}\n{note}"


def latex_heading(text: str, side: str) -> str:
    """In several lines, so that a name does not widen its column."""
    lines = textwrap.wrap(one_line(text), 14, break_long_words=False, break_on_hyphens=False)
    stacked = " \\\\ ".join(map(for_latex, lines))
    if len(lines) < 2:
        return stacked
    return f"\\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\\end{{tabular}}"


def latex_floats(table: Table, label: str) -> Iterator[str]:
    """One for each page of rows. A table that is wider than the text shrinks to fit."""
    sides = alignment(table)
    header = " & ".join(map(latex_heading, table.header, sides))
    columns = "".join(
        f"p{{{0.6 if i else 0.35}\\linewidth}}" if any(len(r[i]) > 60 for r in table.rows) else side
        for i, side in enumerate(sides)
    )
    _, *rows = escaped_rows(table, for_latex, "\\textbf{%s}")
    flush = "\\raggedright" if len(table.note) > LATEX_LINE_LETTERS else ""
    note = f"\\par\\smallskip\\footnotesize{flush} {for_latex(table.note)}\n" if table.note else ""
    for page, first in enumerate(range(0, len(rows), LATEX_PAGE_ROWS), 1):
        body = "".join(" & ".join(row) + " \\\\\n" for row in rows[first:][:LATEX_PAGE_ROWS])
        title, ending = (
            (table.title, "") if page == 1 else (f"{table.title}, continued", f":{page}")
        )
        yield (
            f"\\begin{{table}}[htbp]\n\\centering\\small\n\\caption{{{for_latex(title)}}}\n"
            f"\\label{{tab:{label}{ending}}}\n\\smallskip\n"
            "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
            f"\\begin{{tabular}}{{{columns}}}\n\\toprule\n{header} \\\\\n\\midrule\n{body}"
            f"\\bottomrule\n\\end{{tabular}}}}\n{note}\\end{{table}}\n\n"
        )


def as_latex(tables: list[Table]) -> str:
    """A label comes from its table's title, so a reference lasts when the study grows."""
    floats: list[str] = []
    uses: Counter[str] = Counter()
    for table in tables:
        words = re.findall("[a-z0-9]+", re.sub(r"\(\d+/\d+ covered\)", "", table.title.lower()))
        uses[label := "-".join(words)] += 1
        floats += latex_floats(table, label if uses[label] == 1 else f"{label}.{uses[label]}")
    starts = range(0, len(floats), LATEX_WAITING_FLOATS)
    groups = ("".join(floats[first:][:LATEX_WAITING_FLOATS]) for first in starts)
    return LATEX_HEAD + "\\clearpage\n\n".join(groups)


def as_html(table: Table, number: int) -> str:
    classes = [' class="words"' if side == "l" else "" for side in alignment(table)]

    def line(tag: str, row: list[str]) -> str:
        cells = (f"<{tag}{kind}>{text}</{tag}>" for kind, text in zip(classes, row, strict=True))
        return f"<tr>{''.join(cells)}</tr>\n"

    header, *rows = escaped_rows(table, html.escape, "<b>%s</b>")
    note = f'<p class="note">{html.escape(table.note)}</p>' if table.note else ""
    return (
        f'<div class="table"><h3 id="table-{number}">'
        f"Table {number}. {html.escape(table.title)}</h3>\n"
        f'<table aria-labelledby="table-{number}">\n{line("th", header)}'
        f"{''.join(line('td', row) for row in rows)}</table>{note}</div>\n"
    )
