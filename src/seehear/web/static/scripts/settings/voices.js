// The voices that the user asked seehear to recognise, each with a button that forgets it.

import { run } from "../calls.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { button } from "../widgets/buttons.js";
import { card } from "../widgets/layout.js";
import { load } from "../widgets/progress.js";

export function voicesCard(signal) {
  const list = h(".rows");
  const voiceRow = ({ name }) =>
    h(
      ".list-row",
      { role: "group", ariaLabel: name },
      h("strong.grow", null, name),
      button(t("Forget"), () => show(name)),
    );
  const show = (forget) =>
    load(list, t("Loading…"), signal, async (watchers) => {
      const { voices } = (await run("transcript_edit", { action: "voices", forget }, watchers)).data;
      return voices.length
        ? voices.map(voiceRow)
        : h("p.muted.padded", null, t("None. A voice is kept only if you ask for that when you name a speaker."));
    });
  show(null);
  return card(t("Remembered voices"), null, list);
}
