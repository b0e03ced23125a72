"""Documents whose text flows to fit the screen: all but PDFs."""

import base64
import io
from xml.etree.ElementTree import Element, tostring

from PIL import Image, ImageOps

from analytics.documents.document import Document, Pictures, digest, is_right_to_left, likely_language
from analytics.documents.markup import CONTAINERS, HEADINGS, TABLE_PARTS, safe_tree
from analytics.errors import InputError
from analytics.visit import BlockKind
from analytics.visit.wire import MAX_BLOCKS

KINDS = {
    "p": BlockKind.PARAGRAPH,
    "pre": BlockKind.CODE,
    "table": BlockKind.TABLE,
    "figure": BlockKind.FIGURE,
    **dict.fromkeys(("li", "dt", "dd"), BlockKind.LIST_ITEM),
    **dict.fromkeys(HEADINGS, BlockKind.HEADING),
}
STRUCTURE = {*KINDS, *CONTAINERS, "hr"}
BREAKS = {*STRUCTURE, *TABLE_PARTS, "br"}
PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
PICTURE_SIDE_PX = 1600
MAX_PICTURE_PIXELS = 80_000_000


def flowing_document(html: str, pictures: Pictures) -> Document:
    root = safe_tree(html)
    document = Document()
    if lost := sum(not keep_picture(image, pictures) for image in list(root.iter("img"))):
        document.notes.append(
            f"{lost} of its pictures could not be kept: they lie outside the file, or are drawings such as "
            "SVG or EMF. To keep them, save it as PDF."
        )
    mark_children(root, document)
    if not document.blocks:
        raise InputError("The document has no text or pictures.")
    if document.blocks[0].kind == BlockKind.HEADING:
        document.title = document.texts[0]
    root.attrib = {"class": "reading", "dir": "rtl" if is_right_to_left("".join(document.texts)) else "ltr"}
    document.html = tostring(root, encoding="unicode", method="html")
    return document


def keep_picture(element: Element, pictures: Pictures) -> bool:
    """Draws an embedded picture anew, as a file of ours. Any other gives way to its description."""
    header, _, encoded = element.attrib.pop("src", "").partition(",")
    description = element.get("alt", "")
    try:
        content = base64.b64decode(encoded if header.startswith("data:") else "")
        with Image.open(io.BytesIO(content), formats=PICTURE_FORMATS) as opened:
            if opened.width * opened.height > MAX_PICTURE_PIXELS:
                raise ValueError("too large")
            opened.thumbnail((PICTURE_SIDE_PX, PICTURE_SIDE_PX))
            image = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        element.tag, element.attrib = "span", {}
        element.text = f"[Picture: {description}]" if description else ""
        return False
    name = digest(content)
    pictures.save(name, image)
    size = {"width": str(image.width), "height": str(image.height)}
    element.attrib = {"loading": "lazy", "src": pictures.url_of(name), "alt": description, **size}
    return True


def holds(element: Element, tags: set[str]) -> bool:
    return any(inner.tag in tags for child in element for inner in child.iter())


def mark_children(container: Element, document: Document) -> None:
    wrap_bare_text(container)
    for child in container:
        if child.tag == "table" and holds(child, {"table", *HEADINGS}):  # It only lays the page out
            unwrap_table(child)
        if child.tag in KINDS and (child.tag in ("table", "pre", "figure") or not holds(child, STRUCTURE)):
            mark(child, container, document)
        elif child.tag != "hr":
            mark_children(child, document)


def unwrap_table(part: Element) -> None:
    part.tag, part.attrib = "div", {}
    for child in part:
        if child.tag in TABLE_PARTS:
            unwrap_table(child)


def wrap_bare_text(container: Element) -> None:
    """Makes a paragraph of each run of inline content. Two line breaks also end a run."""
    run = Element("p")
    run.text, container.text = container.text, None
    children = [run]
    for child in container:
        is_second_break = child.tag == "br" and len(run) and run[-1].tag == "br" and not text_after(run[-1])
        if child.tag in STRUCTURE or holds(child, STRUCTURE) or is_second_break:
            run = Element("p")
            run.text, child.tail = child.tail, None
            children += [run] if is_second_break else [child, run]
        else:
            run.append(child)
    container[:] = [child for child in children if child.tag != "p" or len(child) or text_of(child)]


def text_after(element: Element) -> str:
    return (element.tail or "").strip()


def text_of(element: Element) -> str:
    def raw(part: Element) -> str:
        text = (part.text or "") + "".join(raw(child) + (child.tail or "") for child in part)
        return "" if part.tag == "rt" else f" {text} " if part.tag in BREAKS else text

    return " ".join(raw(element).split())


def mark(element: Element, parent: Element, document: Document) -> None:
    text, images = text_of(element), list(element.iter("img"))
    if not text and not images:
        return
    if len(document.blocks) == MAX_BLOCKS:
        raise InputError(
            f"The document has more than {MAX_BLOCKS:,} paragraphs. Split it into several readings."
        )
    kind = KINDS[element.tag] if text else BlockKind.FIGURE
    block_id = document.add_block(
        BlockKind.LIST_ITEM if kind == BlockKind.PARAGRAPH and parent.tag == "li" else kind,
        text,
        level=int(element.tag[1]) if kind == BlockKind.HEADING else 0,
        picture="".join(image.attrib["src"].rpartition("/")[2] for image in images),
        label=text or images[0].get("alt") or "Picture",
    )
    if own_id := element.get("id"):  # Footnotes and tables of contents lead to it
        element.insert(0, Element("caption" if element.tag == "table" else "span", id=own_id))
    element.attrib |= {"id": block_id, "data-readsense-block": block_id}
    if any(map(str.isalpha, text)):
        element.set("dir", "rtl" if is_right_to_left(text) else "ltr")
    if language := likely_language(text):
        element.attrib.setdefault("lang", language)
    if element.tag in ("pre", "table"):
        element.set("tabindex", "0")  # It may scroll sideways
