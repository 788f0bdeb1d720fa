// One item of a timeline. A tool call holds its own result.

import { h, markPhrases } from "../dom.js";
import { date } from "../format.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";
import { enlarge } from "../widgets/dialog.js";
import { badge } from "../widgets/layout.js";
import { drawText } from "./markdown.js";
import { argumentList, codeBlock, diffBlock, fold } from "./text.js";

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** Draw an item. `place` is the address that shows it among its neighbours, where they are filtered out. */
export function itemRow(item, place) {
  const kinds = { user: drawMessage, assistant: drawMessage, tool: drawCall, result: drawResult };
  const draw = Object.hasOwn(kinds, item.kind) ? kinds[item.kind] : drawContext;
  const [head, ...body] = draw(item, listMatches(item));
  head.append(
    item.withdrawn ? badge(t("Withdrawn"), "warning") : "",
    place ? h("a.muted.in-place", { href: place }, t("Show in its place")) : "",
  );
  const names = { "data-item": item.index, "data-kind": item.kind };
  return h(item.withdrawn ? "li.item.withdrawn" : "li.item", names, head, body, drawImages(item));
}

function listMatches({ matches }) {
  return (matches ?? []).map(({ text }) => text);
}

function drawMessage({ kind, text, markdown, reasoning, time, error, source }, phrases) {
  const sender = source === "parent" ? t("Parent agent") : t("User");
  return [
    h(
      ".row",
      null,
      h("strong", null, kind === "user" ? sender : t("Assistant")),
      h("span.muted", null, date(time, "medium")),
    ),
    reasoning && fold(t("Reasoning"), reasoning, phrases, h("p.prose.muted")),
    text && drawText(text, markdown, phrases),
    error && [h(".row", null, badge(t("The turn failed"), "bad")), codeBlock(error, phrases)],
  ];
}

function drawCall({ name, fields = [], diffs = [], result }, phrases) {
  return [
    h(".row", null, icon("tool"), h("code.tool-name", null, markPhrases(name, phrases))),
    argumentList(
      fields.filter((field) => !field.in_diff && !diffs.some(({ path }) => path === field.value)),
      phrases,
    ),
    diffs.map((diff) => diffBlock(diff, phrases)),
    result && h(".result", null, drawResult(result, listMatches(result)), drawImages(result)),
  ];
}

function drawResult({ text, ok }, phrases) {
  return [
    h(".row", null, ok === false ? badge(t("Error"), "bad") : h("span.muted", null, t("Result"))),
    codeBlock(text, phrases),
  ];
}

function drawContext({ text, source }, phrases) {
  return [h(".row", null, h("span.muted", null, t("Context")), source && badge(source)), codeBlock(text, phrases)];
}

function drawImages({ images }) {
  return (images ?? []).map(({ mediaType, data }) => {
    if (!data || !IMAGE_TYPES.includes(mediaType)) return h("p.muted", null, t("An image that is no longer stored"));
    const src = `data:${mediaType};base64,${data}`;
    return h(
      "button.enlarges",
      { onclick: () => enlarge(src, t("Attached image")) },
      h("img", { src, alt: t("Attached image") }),
    );
  });
}
