"""The manual stays short, and its links lead somewhere."""

import re

from cases import ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_the_readme_and_the_four_guides_are_under_5000_words():
    pages = [ROOT / "README.md", *ROOT.glob("docs/guide-*.md")]
    assert len(pages) == 5 and sum(len(page.read_text().split()) for page in pages) < 5000


def test_each_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
