"""Acting on the lines of the open transcript."""

from tests.support.page import button, expect

_FIND_WORD = """(text, word) => {
  const nodes = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
  while (!nodes.nextNode().data.includes(word));
  const range = new Range();
  range.setStart(nodes.currentNode, nodes.currentNode.data.indexOf(word));
  range.setEnd(nodes.currentNode, range.startOffset + word.length);
  const { x, y, right, height } = range.getBoundingClientRect();
  return { x, right, middle: y + height / 2 };
}"""
_HIGHLIGHTED = """(name) => [...CSS.highlights.get(name)].map((painted) => {
  const range = new Range();
  range.setStart(painted.startContainer, painted.startOffset);
  range.setEnd(painted.endContainer, painted.endOffset);
  return range.toString();
})"""


def find_word(page, word):
    """The `x`, `right` and `middle` of a word's first place in the window."""
    text = page.locator(".words", has_text=word).first
    text.hover()
    return text.evaluate(_FIND_WORD, word)


def select_words(page, first, last):
    # A drag that starts in a selection would move it.
    page.evaluate("getSelection().empty()")
    start, end = (find_word(page, word) for word in (first, last))
    page.mouse.move(start["x"] + 1, start["middle"])
    page.mouse.down()
    page.mouse.move(end["right"] - 1, end["middle"], steps=3)
    page.mouse.up()


def highlighted(page, name):
    """The texts that are painted as `said`, `found` or `chosen`."""
    return page.evaluate(_HIGHLIGHTED, name)


def type_over(page, old, new):
    """Change the first line that holds `old` in its editor, and return the field."""
    button(page.locator(".line", has=page.locator(".words", has_text=old)).first, "Correct this line").click()
    text = page.locator(".line", has=page.locator(".words", has_text=old)).first.get_by_label("Text of the line")
    text.fill(text.input_value().replace(old, new))
    return text


def correct(page, old, new, *, everywhere=False):
    """Save a correction. One for everywhere then waits in its dialog."""
    text = type_over(page, old, new)
    page.get_by_label("Change these words everywhere").set_checked(everywhere)
    text.press("Enter")
    if not everywhere:
        expect(page.get_by_label("Text of the line")).to_have_count(0)
