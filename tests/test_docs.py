import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def examples(page, language, *, spark=False):
    """Those that need Spark are run by tests/spark."""
    blocks = re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"), re.M | re.S)
    return [block for block in blocks if ("from pyspark" in block) == spark]


def prose(path):
    return re.sub(r"^```.*?^```", "", path.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(path):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "python")])
def test_the_examples_of_a_page_run_in_order_and_their_assertions_hold(backend, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(examples(page, "python"))
    assert "assert " in code
    exec(compile(code, page, "exec"), {})


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(PAGES[page])):
        target = PAGES[page].parent / (path or page)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
