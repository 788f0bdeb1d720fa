// Text from a log. What is long is folded, unless a search finds something in it.

import { fill, h, markPhrases, whenShown } from "../dom.js";
import { t } from "../i18n.js";

const SHORT = { characters: 400, lines: 10 };

/** Draw a tool's input or output, with `phrases` marked. */
export function codeBlock(text, phrases = []) {
  if (!text) return null;
  const isShort = text.length <= SHORT.characters && text.split("\n", SHORT.lines + 1).length <= SHORT.lines;
  if (isShort) return h("pre", null, markPhrases(text, phrases));
  const length = h("span.time", null, t("{count} characters", { count: text.length.toLocaleString() }));
  return fold(
    [h("code.grow.one-line", null, text.slice(0, 200)), length],
    text,
    phrases,
    h("pre.long", { tabIndex: 0 }),
  );
}

/** Fold text into `body`. It enters the page only when it is opened, since a log may hold megabytes of it. */
export function fold(summary, text, phrases, body) {
  const details = h("details", null, h("summary", null, summary), body);
  const reveal = () => body.hasChildNodes() || fill(body, markPhrases(text, phrases));
  details.addEventListener("toggle", reveal);
  if (phrases.some((phrase) => text.includes(phrase))) {
    details.open = true;
    reveal();
    whenShown(body, () => body.scrollTo({ top: body.querySelector("mark").offsetTop - body.clientHeight / 2 }));
  }
  return details;
}

/** Draw a call's arguments as names beside their values. */
export function argumentList(fields, phrases = []) {
  if (!fields.length) return null;
  const entry = ({ name, value }) => [
    name && h("dt", null, markPhrases(name, phrases)),
    h(name ? "dd" : "dd.whole", null, codeBlock(value, phrases)),
  ];
  return fields.some(({ name }) => name)
    ? h("dl.arguments", null, fields.map(entry))
    : fields.map(({ value }) => codeBlock(value, phrases));
}

/** Draw an edit of a file as lines taken out and put in. */
export function diffBlock({ path, lines }, phrases) {
  const tags = { "+": "ins", "-": "del", "@": "span.muted" };
  const row = ({ sign, text }) =>
    h(tags[sign] ?? "span", { "data-sign": sign === "@" ? " " : sign }, markPhrases(text, phrases));
  return h(
    "figure.diff",
    null,
    path && h("figcaption", null, h("code", null, markPhrases(path, phrases))),
    h("pre.long", { tabIndex: 0 }, lines.map(row)),
  );
}
