// One shot with the saved settings: what an agent would be sent, if it may see the screen.

import { run } from "../calls.js";
import { fill, h } from "../dom.js";
import { explainMissingPart, t } from "../i18n.js";
import { makeSignals } from "../lifetime.js";
import { nameRegion } from "../recordings/actions.js";
import { button } from "../widgets/buttons.js";
import { card } from "../widgets/layout.js";
import { explanation, missingNotices, notice } from "../widgets/notices.js";
import { load, loadingBar } from "../widgets/progress.js";

export function previewCard(store, signal) {
  const place = h(".stack.padded.preview");
  const nextSignal = makeSignals(signal);
  let shownWith;

  function describeAudience() {
    return store.get("screen_enabled").value
      ? h("p.muted", null, t("See what an agent gets with these settings."))
      : notice("plain", t("Agents are refused the screen. A shot here shows only what your own commands get."));
  }

  async function takeShot(watchers) {
    const { data, images } = await run("screen_capture", { seconds: 0, ocr: false }, watchers);
    return [
      describeAudience(),
      h("strong", null, nameRegion(store.get("screen_region").region)),
      (data.notes ?? []).map((reason) =>
        notice("warning", explanation(explainMissingPart({ part: "capture", reason }))),
      ),
      missingNotices(data),
      images[0] && h("img", { src: images[0], alt: t("Preview of the captured region") }),
    ];
  }

  async function shoot() {
    // The last shot goes at once, since a change that is still being saved may outdate it.
    fill(place, loadingBar());
    await store.settle();
    await load(place, t("Looking at the screen"), nextSignal(), takeShot);
  }

  // A shot is cleared as soon as it is no longer what an agent would get.
  store.watch(() => {
    const inForce = JSON.stringify(store.groups.screen.map((name) => store.get(name).value));
    if (inForce === shownWith) return;
    shownWith = inForce;
    nextSignal();
    fill(place, describeAudience());
  });
  return card(t("Preview"), button(t("Take a preview shot"), shoot, { icon: "camera" }), place);
}
