"""Writes tables in each format, so that users' words and names stay text."""

import html
import re
from collections.abc import Callable

from study_report.tables import Table

LATEX_NAMES = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
    "±": "textpm",
    "†": "dag",
    "×": "texttimes",
}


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
        if char in "[]*":  # After the end of a row, these would be its arguments.
            return f"{{{char}}}"
        return f"\\{char}" if char in "#$%&_{}" else char

    return "".join(map(escape, one_line(text)))


def escaped_rows(table: Table, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """The header comes first."""
    return [
        [
            bold % escape(text) if (i, j) in table.bold else escape(text)
            for j, text in enumerate(row)
        ]
        for i, row in enumerate([table.header, *table.rows], -1)
    ]


def as_markdown(table: Table) -> str:
    header, *rows = escaped_rows(table, for_markdown, "**%s**")
    rule = ["---"] + ["--:"] * (len(header) - 1)
    lines = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
    return f"## {for_markdown(table.title)}\n\n{lines}\n"


def as_latex(table: Table) -> str:
    header, *rows = (
        " & ".join(r) + " \\\\\n" for r in escaped_rows(table, for_latex, "\\textbf{%s}")
    )
    return (
        f"\\begin{{table}}\n\\caption{{{for_latex(table.title)}}}\n"
        f"\\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}\n"
        f"\\hline\n{header}\\hline\n{''.join(rows)}\\hline\n\\end{{tabular}}\n\\end{{table}}\n\n"
    )


def as_html(table: Table) -> str:
    header, *rows = escaped_rows(table, html.escape, "<b>%s</b>")
    lines = ["<tr>" + "".join(f"<th>{text}</th>" for text in header) + "</tr>"]
    lines += ["<tr>" + "".join(f"<td>{text}</td>" for text in row) + "</tr>" for row in rows]
    caption = f"<caption>{html.escape(table.title)}</caption>"
    return f'<div class="table"><table>{caption}\n' + "\n".join(lines) + "\n</table></div>\n"
