"""Made-up readings, printed by Chromium."""

import random

from playwright.sync_api import Browser

WORDS = """the of a and to in is that sample mean error survey value estimate population chance larger smaller
measure result between because different students reading evidence question answer first often""".split()


def sentences(count: int, seed: int) -> str:
    chance = random.Random(seed)
    return " ".join(
        " ".join(chance.choices(WORDS, k=chance.randint(7, 18))).capitalize() + "." for _ in range(count)
    )


def printed(browser: Browser, body: str, css: str = "", page_numbers: bool = False) -> bytes:
    page = browser.new_page()
    page.set_content(
        f"<!doctype html><meta charset=utf-8><style>body {{font: 11pt/1.3 serif}} {css}</style>{body}"
    )
    pdf = page.pdf(
        format="A4",
        margin={"top": "25mm", "bottom": "25mm", "left": "22mm", "right": "22mm"},
        print_background=True,
        display_header_footer=page_numbers,
        header_template='<div style="font-size: 9pt; margin: auto">Reasoning with data</div>',
        footer_template='<div style="font-size: 9pt; margin: auto" class="pageNumber"></div>',
    )
    page.close()
    return pdf


def book(browser: Browser, pages: int) -> bytes:
    """Full pages of eight paragraphs, with a heading on every tenth."""
    sheets = (
        (f"<h2>Chapter {page // 10 + 1}</h2>" if page % 10 == 0 else "")
        + "".join(f"<p>{sentences(5, page * 8 + index)}</p>" for index in range(8))
        for page in range(pages)
    )
    css = "section + section {break-before: page} p {text-align: justify}"
    return printed(
        browser, "".join(f"<section>{sheet}</section>" for sheet in sheets), css, page_numbers=True
    )
