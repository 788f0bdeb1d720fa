// Each model's state, with a button that installs it.

import { findActive, onActivities, onActivityEnd, startActivity } from "../activities/store.js";
import { run } from "../calls.js";
import { h } from "../dom.js";
import { facts, size } from "../format.js";
import { explainFailure, t } from "../i18n.js";
import { makeSignals } from "../lifetime.js";
import { button } from "../widgets/buttons.js";
import { badge, card } from "../widgets/layout.js";
import { explanation, notice } from "../widgets/notices.js";
import { load } from "../widgets/progress.js";

export function modelsCard(signal) {
  const list = h(".rows");
  const nextSignal = makeSignals(signal);
  const refresh = () =>
    load(list, t("Checking the models"), nextSignal(), async (watchers) => {
      // Naming the models spares the check of the display, for which macOS asks the user's permission.
      const { data } = await run(
        "video_reader_setup",
        { action: "status", components: Object.keys(roleNames()) },
        watchers,
      );
      // Speech may take several models, which are installed together.
      const byRole = Map.groupBy(data.components, ({ name }) => name.split("_")[0]);
      return [...byRole].map(([role, models]) => roleRow(role, models, watchers.signal));
    });
  refresh();
  onActivityEnd(({ kind }) => kind === "install" && refresh(), signal);
  return { refresh, element: card(t("Models on this machine"), null, list) };
}

function roleRow(name, models, signal) {
  const title = roleNames()[name];
  const absent = models.filter(({ ready }) => !ready);
  const sum = (counted, field) => counted.reduce((total, model) => total + model[field], 0);
  const download = sum(absent, "download_bytes");
  const amount = absent.length
    ? download > 0 && t("{size} to download", { size: size(download) })
    : size(sum(models, "bytes"));
  const reason = absent.find((model) => model.reason)?.reason;
  const install = button(t("Install"), () => startActivity("models", { component: name, title }), { icon: "download" });
  const showBusy = () => Object.assign(install, { disabled: Boolean(findActive("install", name)) });
  showBusy();
  onActivities(showBusy, signal);
  return h(
    ".list-row",
    { role: "group", ariaLabel: title },
    h(
      ".grow",
      null,
      h("strong", null, title),
      h("span.muted.one-line", { title: models[0].path }, facts(amount, ...models.map(({ model }) => model))),
      reason && notice("warning", explanation(explainFailure({ code: "model_unavailable", message: reason }))),
    ),
    absent.length ? [badge(t("Not installed")), install] : badge(t("Ready"), "good"),
  );
}

function roleNames() {
  return {
    speech: t("Speech recognition"),
    segmentation: t("Speaker turns"),
    voices: t("Telling voices apart"),
    events: t("Sound events"),
    embedding: t("Search by meaning"),
    reranker: t("Ranking English results"),
    pictures: t("Search by picture"),
  };
}
