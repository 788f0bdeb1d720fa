// Replies as Markdown. The server parses it into a tree of known elements, and its words only ever become text nodes.

import { api } from "../api.js";
import { h, markPhrases } from "../dom.js";

// A longer reply is a dump, and parsing it would hold up the page.
const MAX_CHARACTERS = 100_000;

/** Return the items, each reply with its tree as `markdown`. What people typed is never taken for Markdown. */
export async function withMarkdown(items, signal) {
  const replies = items.filter(({ kind, text }) => kind === "assistant" && text?.length <= MAX_CHARACTERS);
  if (!replies.length) return items;
  const { trees } = await api("POST", "conversations/markdown", { texts: replies.map(({ text }) => text) }, signal);
  return items.map((item) => ({ ...item, markdown: trees[replies.indexOf(item)] }));
}

/** Draw a message with `phrases` marked. It is shown as written if it has no tree, or if that would hide a match. */
export function drawText(text, tree, phrases) {
  const draw = (node) =>
    typeof node === "string" ? markPhrases(node, phrases) : h(node.tag, node.properties, node.children.map(draw));
  const drawn = tree && h(".markdown", null, tree.map(draw));
  const hidesMatch = drawn && !drawn.querySelector("mark") && phrases.some((phrase) => text.includes(phrase));
  return drawn && !hidesMatch ? drawn : h("p.prose", null, markPhrases(text, phrases));
}
