"""The manual's pages, parsed as GitHub's Markdown."""

import functools

from markdown_it import MarkdownIt

from support.daemon import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def name_of(page):
    return str(page.relative_to(ROOT))


@functools.cache
def tokens(page):
    """Every token in reading order. The inline tokens of a block follow it."""
    blocks = MarkdownIt("commonmark").enable("table").parse(page.read_text())
    return [token for block in blocks for token in (block, *(block.children or []))]


def code_blocks(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]
