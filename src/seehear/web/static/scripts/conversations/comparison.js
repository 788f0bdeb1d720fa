// Two runs side by side, turn by turn: each call with its arguments and result, the errors and the answer.

import { h } from "../dom.js";
import { t } from "../i18n.js";
import { href } from "../router.js";
import { badge } from "../widgets/layout.js";
import { explanation, notice } from "../widgets/notices.js";
import { argumentList, codeBlock } from "./text.js";

/** Draw a comparison, which is null until the first turn has ended. */
export function drawComparison(comparison, folder, isRunning) {
  const place = h("p.muted", null, t("Folder:"), " ", h("code", null, folder));
  if (!comparison) return h(".padded", null, place);
  const link = h("a", { href: href("conversations", comparison.session) }, t("Open the new conversation"));
  return h(
    ".stack.padded",
    null,
    !isRunning && drawVerdict(comparison),
    h(
      "p.muted",
      null,
      t("Compared in each turn: the tools called, their arguments and results, the errors and the answer."),
    ),
    comparison.turns.map(turnTable),
    place,
    comparison.session && link,
  );
}

function drawVerdict({ turns, total, same, missing }) {
  const counts = { done: turns.length, total, different: turns.filter((turn) => !turn.same).length };
  if (turns.length < total) {
    const summary = t("It stopped after {done} of {total} prompts. Turns that differ: {different}.", counts);
    return notice("warning", explanation({ summary, detail: missing?.[0]?.reason }));
  }
  return same
    ? notice("good", t("The two runs agree."))
    : notice("warning", t("The two runs differ. Turns that differ: {different} of {total}.", counts));
}

function turnTable(turn) {
  const sides = [turn.original, turn.rerun];
  const row = (name, same, cells) =>
    h(
      "tr",
      null,
      h("th", { scope: "row" }, name, " ", same ? badge(t("Same"), "good") : badge(t("Differs"), "warning")),
      cells.map((cell) => h("td", null, cell || "–")),
    );
  const callRows = ({ original, rerun, same_arguments: sameArguments, same_result: sameResult }) => {
    const calls = [turn.original.calls[original], turn.rerun.calls[rerun]];
    return [row(t("Call"), sameArguments, calls.map(drawCall)), row(t("Result"), sameResult, calls.map(drawResult))];
  };
  const prose = (text) => text && h("p.prose", null, text);
  const hasErrors = sides.some(({ errors }) => errors.length);
  const columns = [t("Original"), t("This run")].map((name) => h("th", { scope: "col" }, name));
  return h(
    "table.comparison",
    null,
    h(
      "caption.prose",
      null,
      turn.prompt,
      turn.images > 0 && [" ", badge(t("Pictures: {count}", { count: turn.images }))],
    ),
    h("thead", null, h("tr", null, h("td"), columns)),
    h(
      "tbody",
      null,
      turn.pairs.map(callRows),
      hasErrors &&
        row(
          t("Errors"),
          turn.same_errors,
          sides.map(({ errors }) => prose(errors.join("\n"))),
        ),
      row(
        t("Answer"),
        turn.same_answer,
        sides.map(({ answer }) => prose(answer)),
      ),
    ),
  );
}

function drawCall(call) {
  return call && [h("code.tool-name", null, call.name), argumentList(call.fields)];
}

function drawResult(call) {
  return call && [call.ok === false && badge(t("Error"), "bad"), codeBlock(call.result)];
}
