"""Pictures of known text."""

from PIL import Image, ImageDraw, ImageFont

from tests.support.shared import need_font

CODE = """\
class Ledger:
    def __init__(self, rows):
        self.__rows = rows    # private
        for user_id, amount in rows:
            try:
                totals[user_id] += float(amount)
            except ValueError:
                send(invoiceId, "K0XQZT")
if __name__ == "__main__":
    assert total(a_b) != {}"""


def load_font(name, size):
    return need_font(name, size, layout_engine=ImageFont.Layout.BASIC)


def draw_text(text, font_name, size, margin=20):
    """Black on white, in a picture that just holds it."""
    font, lines, pitch = load_font(font_name, size), text.splitlines(), round(1.4 * size)
    width = round(max(map(font.getlength, lines)))
    image = Image.new("RGB", (width + 2 * margin, pitch * len(lines) + 2 * margin), "white")
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((margin, margin + row * pitch), line, "black", font)
    return image
