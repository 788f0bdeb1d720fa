// Replacing words everywhere, once the places have been counted and shown.

import { run } from "../calls.js";
import { fill, h, markPhrases } from "../dom.js";
import { clock, facts } from "../format.js";
import { t } from "../i18n.js";
import { debounce, makeSignals, wasCancelled } from "../lifetime.js";
import { ask } from "../widgets/dialog.js";
import { field, textInput } from "../widgets/fields.js";
import { failureNotice } from "../widgets/notices.js";
import { loadingBar } from "../widgets/progress.js";

const MAX_PLACES_SHOWN = 100;

/** Ask what to replace, starting from the words `old`, and with what. Return whether it was done. */
export async function askToReplace(medium, old) {
  const from = textInput({ value: old, required: true, autofocus: !old });
  const to = textInput({ autofocus: Boolean(old) });
  const preview = h(".stack.tight.preview", { role: "status" });
  const open = new AbortController();
  const nextSignal = makeSignals(open.signal);
  const listChanges = () => [{ old: from.value.trim(), new: to.value.trim() }];
  const showSoon = debounce(show, open.signal);
  let isShown = false;

  async function show() {
    const signal = nextSignal();
    if (!from.value.trim()) return fill(preview);
    try {
      fill(preview, await drawPreview(medium, listChanges(), signal));
      isShown = true;
    } catch (error) {
      if (!wasCancelled(error)) fill(preview, failureNotice(error));
    }
  }

  from.oninput = to.oninput = () => {
    nextSignal();
    isShown = false;
    fill(preview, from.value.trim() && loadingBar());
    showSoon();
  };
  from.dispatchEvent(new Event("input"));
  const content = [
    h(".field-pair", null, field(t("Find"), from), field(t("Replace with"), to)),
    h("span.muted", null, t("Whole words are replaced, in every track. With no replacement, they are deleted.")),
    preview,
  ];
  // Nothing is replaced unseen.
  const onAgree = () => isShown && correct(medium, { changes: listChanges() });
  return ask({ title: t("Find and replace"), content, action: t("Replace all"), onAgree }).finally(() => open.abort());
}

/** Show where `changes` would apply, and return whether they were then made. */
export async function askToReplaceEverywhere(medium, changes) {
  return ask({
    title: t("Change these words everywhere"),
    content: h(".stack.tight.preview", null, await drawPreview(medium, changes)),
    action: t("Replace all"),
    onAgree: () => correct(medium, { changes }),
  });
}

function correct(medium, values, signal) {
  return run("transcript_edit", { action: "correct", path: medium.location, ...values }, { signal });
}

async function drawPreview(medium, changes, signal) {
  const { data } = await correct(medium, { changes, dry_run: true }, signal);
  return data.changes.map((change) => {
    const drawPlace = ({ start, before, after }) =>
      h(
        "li.list-row",
        null,
        h("span.muted.time", null, clock(start)),
        h(
          ".grow",
          null,
          h("p.prose.muted", null, markPhrases(before, [change.old])),
          h("p.prose", null, markPhrases(after, [change.new])),
        ),
      );
    const more = change.count - Math.min(change.places.length, MAX_PLACES_SHOWN);
    const count = facts(
      t("Places: {count}", change),
      change.in_other_tracks > 0 && t("In other tracks: {count}", { count: change.in_other_tracks }),
    );
    return [
      h(".row", null, h("p.grow.prose", null, h("del", null, change.old), " → ", h("ins", null, change.new)), count),
      h(
        "ol.card.rows",
        { tabIndex: 0 },
        change.places.slice(0, MAX_PLACES_SHOWN).map(drawPlace),
        more > 0 && h("li.list-row.muted", null, t("And {count} more.", { count: more })),
      ),
    ];
  });
}
