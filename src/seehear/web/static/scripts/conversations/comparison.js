// Two runs side by side, turn by turn: each call with its arguments and result, the errors and the answer.

import { h } from "../dom.js";
import { date, facts } from "../format.js";
import { t } from "../i18n.js";
import { href } from "../router.js";
import { badge } from "../widgets/layout.js";
import { explanation, failureNotice, notice } from "../widgets/notices.js";
import { argumentList, codeBlock } from "./text.js";

/** Draw a run: its finished turns and, once it has ended, how it ended. */
export function drawComparison(run) {
  const { turns, session, folder } = run;
  return h(
    ".stack.padded",
    null,
    run.state !== "running" && [drawEnding(run), turns.length > 0 && drawVerdict(run)],
    turns.length > 0 &&
      h(
        "p.muted",
        null,
        t("Compared in each turn: the tools called, their arguments and results, the errors and the answer."),
      ),
    turns.map(turnTable),
    h("p.muted", null, facts(date(run.started_at), t("Folder:")), " ", h("code", null, folder)),
    session && h("a", { href: href("conversations", session) }, t("Open the new conversation")),
  );
}

function drawEnding({ state, error }) {
  const endings = {
    cancelled: t("This run was cancelled. Files that it had changed stay changed."),
    interrupted: t("seehear was stopped before this was finished."),
  };
  return error ? failureNotice(error) : endings[state] && notice("warning", endings[state]);
}

function drawVerdict({ turns, total, same, missing, state }) {
  const failures = turns.filter((turn) => !turn.same_errors).flatMap(({ rerun }) => rerun.model_errors?.[0] ?? []);
  const counts = { done: turns.length, total, different: turns.filter((turn) => !turn.same).length };
  if (failures.length) {
    const summary = t("The model failed in {count} of {total} turns.", { count: failures.length, total });
    return notice("bad", summary, h("p.prose", null, failures[0]));
  }
  if (turns.length < total) {
    const summary = t("It stopped after {done} of {total} prompts. Turns that differ: {different}.", counts);
    return notice("warning", explanation({ summary, detail: state === "finished" && missing[0].reason }));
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
      h("th", { scope: "row" }, name),
      cells.map((cell) => h("td", null, cell || "–")),
      // It stands last, since the activity list opens over the left of the page.
      h("td.verdict", null, same ? badge(t("Same"), "good") : badge(t("Differs"), "warning")),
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
    h("thead", null, h("tr", null, h("td"), columns, h("td"))),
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
