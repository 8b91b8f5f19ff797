"""Every link, anchor and source path that the manual names exists, and so does every page that the source names."""

import functools
import re
import urllib.parse

import pytest

from pages import PAGES, name_of, tokens
from support.daemon import ROOT

SOURCE_FOLDERS = (".ci", "deploy", "docs", "include", "renderer", "server", "shaders", "tests")
SOURCE_PATH = re.compile(rf"(?<![\w./-])(?:{'|'.join(map(re.escape, SOURCE_FOLDERS))})/[\w./*-]*")
SOURCE_NAME = re.compile(r"[\w./*-]+\.(?:c|cpp|h|glsl|comp|vert|frag|py|sh)")
MADE_BY_THE_READER = "deploy/secrets"

each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


@functools.cache
def source_files():
    return [path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*")
            if path.is_file() and "__pycache__" not in path.parts]


def anchors(page):
    """As GitHub makes them: lower case, without punctuation, with dashes for spaces and a number on a repeat."""
    found = set()
    for opening, heading in zip(tokens(page), tokens(page)[1:]):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children)
            anchor = stem = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            repeats = 0
            while anchor in found:
                repeats += 1
                anchor = f"{stem}-{repeats}"
            found.add(anchor)
    return found


def links(page):
    """The text, the file and the anchor of each link or picture that stays in the repository."""
    for token in tokens(page):
        if token.type in ("link_open", "image"):
            text = token.attrGet("href") or token.attrGet("src")
            url = urllib.parse.urlsplit(text)
            if not url.scheme:
                yield text, (page.parent / url.path).resolve() if url.path else page, url.fragment


def as_pattern(path):
    """A word in capitals, as in `test_NAME.c`, stands for any."""
    return re.sub(r"(?<![A-Za-z])(?!README)[A-Z]{3,}(?![A-Za-z])", "*", path.rstrip("./"))


@each_page
def test_links_lead_to_files_and_headings(page):
    assert [text for text, file, anchor in links(page)
            if not file.exists() or anchor and anchor not in anchors(file)] == []


@each_page
def test_source_paths_exist(page):
    code = [token.content for token in tokens(page) if token.type in ("code_inline", "fence")]
    paths = [path for text in code for path in SOURCE_PATH.findall(text) if not path.startswith(MADE_BY_THE_READER)]
    missing = [path for path in paths if not any(ROOT.glob(as_pattern(path)))]
    missing += [name for name in filter(SOURCE_NAME.fullmatch, code)
                if not any(file.match(as_pattern(name)) for file in source_files())]
    assert missing == []


def test_the_index_leads_to_every_page():
    index = ROOT / "docs" / "README.md"
    listed = {ROOT / "README.md", index, *(file for _, file, _ in links(index))}
    assert [name_of(page) for page in PAGES if page not in listed] == []


def test_pages_that_the_source_names_exist():
    named = {(name_of(file), page.decode()) for file in (ROOT / "Makefile", *source_files())
             for page in re.findall(rb"(?<![\w/])docs/[\w/-]+\.md", file.read_bytes())}
    assert named and [(file, page) for file, page in named if not (ROOT / page).exists()] == []
