"""Runs the examples of README.md and docs/*.md. The blocks of a page run in order, in one empty folder."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from support import require_file, require_tool

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^(?:<!-- needs: (.+?) -->\s*)?^```(console|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if BLOCK.search(page.read_text("utf-8"))
]


def commands(block):
    """Each command with its output. A command goes on while a quote is open or its line ends in a backslash."""
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        lines = example.splitlines()
        for end in range(1, len(lines) + 1):
            try:
                words = shlex.split("\n".join(lines[:end]).replace("\\\n", ""), comments=True)
            except ValueError:
                continue
            yield words, lines[end:]
            break
        else:
            pytest.fail(f"a quote is never closed in: {example}")


def matches(expected, printed):
    """A line `...` stands for any lines. Columns may be padded differently, so runs of spaces count as one."""
    lines = ("(?:.*\n)*?" if line.strip() == "..." else re.escape(" ".join(line.split()) + "\n") for line in expected)
    return re.fullmatch("".join(lines), "".join(" ".join(line.split()) + "\n" for line in printed.splitlines()))


def run_console(isadb, block):
    for words, expected in commands(block):
        if words[0] == "cat":  # A page shows its input files in this way, so the first `cat` of each makes it.
            if not (file := Path(words[1])).exists():
                file.write_text("".join(f"{line}\n" for line in expected), "utf-8")
            assert matches(expected, file.read_text("utf-8"))
        if words[0] != "isadb":
            continue
        assert not {"|", "<", ">", "&&"} & set(words), f"{shlex.join(words)} needs a shell; use a ```sh block"
        result = isadb(*words[1:])
        is_refusal = bool(expected) and expected[0].startswith("error: ") and not result.stdout
        printed = result.stderr if is_refusal else result.stdout
        assert matches(expected, printed), f"{shlex.join(words)} printed:\n{result.stdout}{result.stderr}"
        assert result.exit_code == 0 or any("error" in line for line in expected), result.stderr


def run_python(block, names, page):
    examples = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
    assert examples.examples, f"a python block of {page.name} has no >>> example"
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(examples, out=report.append, clear_globs=False).failed, "".join(report)
    names.update(examples.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, isadb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    isadb("path")  # so that no example has to build the database
    names, skipped = {}, None
    for needs, language, block in BLOCK.findall(page.read_text("utf-8")):
        try:
            for need in needs.replace(",", " ").split():
                require_file(need) if "/" in need else require_tool(need)
        except pytest.skip.Exception as reason:
            skipped = reason  # the page's other examples still run
            continue
        if language == "console":
            run_console(isadb, block)
        else:
            run_python(block, names, page)
    if skipped:
        raise skipped


def test_a_wrong_example_fails(isadb):
    run_console(isadb, '$ isadb sql "SELECT 1 AS a\n  UNION SELECT 2"\na\n...\n2\n')
    with pytest.raises(AssertionError):
        run_console(isadb, '$ isadb sql "SELECT 1 AS a"\na\n2\n')


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in ROOT / "README.md", ROOT / "data/README.md", *ROOT.glob("docs/*.md"):
        prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
        for name, anchor in re.findall(r"""(?:\]\(|src=")(?!https:)([^)"#]*)#?([^)"]*)""", prose):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, name, anchor))
    assert broken == []
