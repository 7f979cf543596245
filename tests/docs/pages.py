"""Check the pages without running anything.

Usage: pages.py links|length|translation
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE_FOLDERS = ["core", "grammars", "stages", "sinks", "pipeline", "cli", "tests", "packaging", "scripts", "bench"]
FOR_CONTRIBUTORS = {"architecture.md", "development.md", "extending.md"}
MOST_WORDS = 6000
FENCED = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)")


def all_pages() -> list[Path]:
    return sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")])


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links() -> Iterator[str]:
    reached = {ROOT / "README.md"}
    for page in all_pages():
        for name, anchor in LINK.findall(prose(page)):
            target = (page.parent / name).resolve() if name else page
            if target != page:
                reached.add(target)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.relative_to(ROOT)}: {name}{'#' * bool(anchor)}{anchor} leads nowhere"
    yield from (f"no page links to {page.relative_to(ROOT)}" for page in all_pages() if page not in reached)
    for source in (path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*.[ch]pp")):
        for name in re.findall(r"\bdocs/[\w/-]+\.md", source.read_text(encoding="utf-8", errors="replace")):
            if not (ROOT / name).exists():
                yield f"{source.relative_to(ROOT)}: there is no {name}"


def length() -> Iterator[str]:
    guide = [page for page in ROOT.glob("docs/*.md") if page.name not in FOR_CONTRIBUTORS]
    words = sum(len(page.read_text(encoding="utf-8").split()) for page in guide)
    if words > MOST_WORDS:
        yield f"the guide has {words} words, and may have {MOST_WORDS}: exact rules belong in docs/reference/"


def translation() -> Iterator[str]:
    def facts(name: str) -> list[str]:
        """Blocks, code within lines, and the pages that are linked to."""
        page = ROOT / name
        linked = {target for target, _ in LINK.findall(prose(page)) if not target.startswith("README")}
        return [*FENCED.findall(page.read_text(encoding="utf-8")), *re.findall(r"`[^`]+`", prose(page)), *linked]

    for one, other in (("README.md", "README.zh.md"), ("README.zh.md", "README.md")):
        yield from (f"{other} lacks {fact}" for fact in sorted(set(facts(one)) - set(facts(other))))


if __name__ == "__main__":
    faults = list({"links": links, "length": length, "translation": translation}[sys.argv[1]]())
    print(*faults, sep="\n")
    sys.exit(bool(faults))
