// Sending a conversation's prompts to a fresh dsh, after showing them. The server runs it and keeps the comparison.

import { cancelActivity, findActive, onActivities, onActivityEnd, startActivity } from "../activities/store.js";
import { api, withQuery } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { debounce, makeSignals } from "../lifetime.js";
import { button } from "../widgets/buttons.js";
import { ask } from "../widgets/dialog.js";
import { field, textInput } from "../widgets/fields.js";
import { badge, card } from "../widgets/layout.js";
import { notice } from "../widgets/notices.js";
import { progressBar } from "../widgets/progress.js";
import { drawComparison } from "./comparison.js";
import { titleOf } from "./hosts.js";

/** Load the state of a conversation's rerun, and return its `element` and the `button` that starts one. */
export async function rerunPanel(session, signal) {
  const route = withQuery("conversations/comparison", { id: session.id });
  const findRunning = () => findActive("rerun", session.id);
  const start = button(t("Rerun"), () => askToRerun(session, signal), { icon: "refresh" });
  const cancel = button(t("Cancel"), () => cancelActivity(findRunning()), { look: "quiet" });
  const discard = button(t("Discard"), () => askToDiscard(route).then(refresh), { look: "quiet" });
  const bar = progressBar(t("Rerunning"));
  const progress = h(".padded", null, bar.elements);
  const report = h("div");
  const element = card(t("Rerun"), [cancel, discard], progress, report);
  const nextSignal = makeSignals(signal);
  let shownProgress;

  function showRunning() {
    const running = findRunning();
    start.disabled = discard.hidden = Boolean(running);
    cancel.hidden = progress.hidden = !running;
    element.hidden = !running && !report.hasChildNodes();
    bar.update(running?.progress ?? {});
  }

  async function refresh() {
    const { comparison } = await api("GET", route, undefined, nextSignal());
    fill(report, comparison && drawComparison(comparison));
    showRunning();
  }

  function follow() {
    const running = findRunning();
    const reached = running && `${running.id} ${running.progress?.share}`;
    showRunning();
    if (reached && reached !== shownProgress) refresh();
    shownProgress = reached;
  }

  await refresh();
  onActivities(follow, signal);
  onActivityEnd(({ kind }) => kind === "rerun" && refresh(), signal);
  return { element, button: start };
}

function askToDiscard(route) {
  return ask({
    title: t("Discard this comparison?"),
    content: h("p", null, t("The new conversation and the files that it changed stay.")),
    action: t("Discard"),
    destroys: true,
    onAgree: () => api("DELETE", route),
  });
}

async function askToRerun(session, signal) {
  const preview = (folder) => api("POST", "conversations/rerun-preview", { id: session.id, folder }, signal);
  // The server runs only the prompts that this plan stands for, however the log grows meanwhile.
  const { prompts, images, withdrawn, plan } = await preview(null);
  const folder = textInput({ required: true, autofocus: true, pattern: ".*\\S.*" });
  const fullPath = h("p.muted", { role: "status" });
  const promptRow = (text, index) =>
    h("li.prose", null, text, images[index] > 0 && [" ", badge(t("Pictures: {count}", { count: images[index] }))]);

  async function showFullPath() {
    const typed = folder.value.trim();
    const found = typed && (await preview(typed).catch(console.debug));
    if (typed === folder.value.trim()) fill(fullPath, found && t("It runs in {folder}", found));
  }

  async function start() {
    const { folder: place } = await preview(folder.value.trim());
    await startActivity("conversations/rerun", { id: session.id, title: titleOf(session), folder: place, plan });
  }

  folder.oninput = debounce(showFullPath, signal);
  const content = [
    notice("warning", t("A fresh dsh conversation gets these prompts. It really runs commands and changes files.")),
    h("ol.card.rows.prompts", { tabIndex: 0 }, prompts.map(promptRow)),
    withdrawn > 0 && h("p.muted", null, t("Withdrawn prompts that are left out: {count}", { count: withdrawn })),
    h(".stack.tight", null, field(t("Folder to run in"), folder), fullPath),
  ];
  await ask({ title: t("Rerun this conversation?"), content, action: t("Run these prompts"), onAgree: start });
}
