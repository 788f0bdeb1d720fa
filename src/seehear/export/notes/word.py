"""Notes as a Word document. Only a site's times are links: Word opens a local file at its start, by its whole path."""

import re
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph
from docx.text.run import Run
from PIL import Image

from seehear.export.notes.pipeline import gather_notes
from seehear.export.notes.sections import Notes, NoteSection, split_paragraphs
from seehear.export.request import Export
from seehear.locations import is_url
from seehear.sources.links import jump_link
from seehear.text.quoting import one_line, sanitize
from seehear.text.script import to_script
from seehear.timecode import clock

_PAPER = Mm(210), Mm(297)
_MARGIN = Mm(25)
_TEXT_WIDTH = Mm(160)
_MAX_PICTURE_HEIGHT = Mm(90)
_EAST_ASIAN_FONTS = {
    "zh-CN": "Microsoft YaHei",
    "zh-TW": "Microsoft JhengHei",
    "ja-JP": "Yu Gothic",
    "ko-KR": "Malgun Gothic",
}


def write_docx(export: Export) -> None:
    notes = gather_notes(export)
    document = _start_document(notes)
    document.add_heading(_clean(notes.title), 0)
    document.add_paragraph().add_run(_clean(notes.facts), "Time")
    _add_summary(document, notes.summary)
    for number, section in notes.contents.items():
        entry = f"{_clean(section.heading)}\t{clock(section.showings[0].link_time)}"
        paragraph = document.add_paragraph(style="Contents")
        _make_link(paragraph, paragraph.add_run(entry), {"w:anchor": f"part_{number}"})
    for number, section in enumerate(notes.sections, 1):
        _add_section(document, notes, section, number)
    document.save(str(export.draft))
    export.deliver()


def _start_document(notes: Notes) -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width, page.page_height = _PAPER
    page.left_margin = page.right_margin = _MARGIN
    styles = document.styles
    styles["Normal"].font.name = "Calibri"
    styles["Normal"].paragraph_format.space_after = Pt(6)
    styles.add_style("Time", WD_STYLE_TYPE.CHARACTER).font.color.rgb = RGBColor(0x36, 0x5F, 0x91)
    contents = styles.add_style("Contents", WD_STYLE_TYPE.PARAGRAPH)
    contents.base_style = styles["List"]
    contents.paragraph_format.tab_stops.add_tab_stop(_TEXT_WIDTH, WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS)
    screen = styles.add_style("Screen Text", WD_STYLE_TYPE.PARAGRAPH)
    screen.font.name, screen.font.size = "Consolas", Pt(9)
    # The library's template takes all Han characters for Japanese, whose fonts lack many of the Chinese ones.
    spoken = (turn.text for section in notes.sections for turn in section.turns)
    language = _guess_east_asian_language(sanitize("".join([notes.title, notes.summary, *spoken])))
    for tag in (*styles.element.iter(qn("w:lang")), *document.settings.element.iter(qn("w:themeFontLang"))):
        tag.set(qn("w:eastAsia"), language)
    for fonts in styles.element.iter(qn("w:rFonts")):
        fonts.attrib.pop(qn("w:eastAsiaTheme"), None)
        fonts.set(qn("w:eastAsia"), _EAST_ASIAN_FONTS[language])
    return document


def _guess_east_asian_language(text: str) -> str:
    han, kana, hangul = (len(re.findall(f"[{letters}]", text)) for letters in ("一-鿿", "ぁ-ヿ", "가-힣"))
    # Japanese has more kana than Han characters. A Chinese talk may quote a few.
    if max(kana, hangul) > han / 2:
        return "ja-JP" if kana > hangul else "ko-KR"
    simplified, traditional = (
        sum(map(str.__eq__, text, to_script(text, each))) for each in ("simplified", "traditional")
    )
    return "zh-TW" if traditional > simplified else "zh-CN"


def _add_section(document: Document, notes: Notes, section: NoteSection, number: int) -> None:
    if section.heading:
        heading = document.add_heading(_clean(section.heading), section.level)
        place = {qn("w:id"): str(number)}
        heading._p.append(OxmlElement("w:bookmarkStart", place | {qn("w:name"): f"part_{number}"}))
        heading._p.append(OxmlElement("w:bookmarkEnd", place))
        times = document.add_paragraph()
        times.paragraph_format.keep_with_next = True
        for showing in section.showings:
            _add_time(times, notes, str(showing.span), showing.link_time)
    _add_summary(document, section.summary)
    if section.picture:
        with Image.open(section.picture) as picture:
            width = min(_TEXT_WIDTH, _MAX_PICTURE_HEIGHT * picture.width // picture.height)
        document.add_picture(str(section.picture), width)
    if section.screen_text:
        document.add_paragraph(_drop_noncharacters(sanitize(section.screen_text)), "Screen Text")
    for turn in section.turns:
        paragraph = document.add_paragraph()
        _add_time(paragraph, notes, clock(turn.start), turn.start)
        if notes.shows_speakers:
            paragraph.add_run(f"{_clean(turn.speaker)}: ").bold = True
        paragraph.add_run(_clean(turn.text))


def _add_summary(document: Document, summary: str) -> None:
    for is_item, text in split_paragraphs(summary):
        document.add_paragraph(_clean(text), "List Bullet" if is_item else None)


def _add_time(paragraph: Paragraph, notes: Notes, text: str, seconds: float) -> None:
    run = paragraph.add_run(f"{text}  ")
    # By its name, the library would search every style for each turn.
    run._r.style = "Time"
    if is_url(notes.location):
        link = paragraph.part.relate_to(jump_link(notes.location, seconds), RELATIONSHIP_TYPE.HYPERLINK, True)
        _make_link(paragraph, run, {"r:id": link})


def _make_link(paragraph: Paragraph, run: Run, target: dict[str, str]) -> None:
    # The library reads links, and has no call that writes one.
    link = OxmlElement("w:hyperlink", {qn(name): value for name, value in target.items()})
    link.append(run._r)
    paragraph._p.append(link)


def _clean(text: str) -> str:
    return _drop_noncharacters(one_line(text))


def _drop_noncharacters(text: str) -> str:
    """Take out the two code points that XML refuses and `sanitize` lets through."""
    return re.sub("[\ufffe\uffff]", "", text)
