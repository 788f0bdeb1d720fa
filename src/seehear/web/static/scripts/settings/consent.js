// The one question that the page asks by itself: whether agents may see the screen.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { button } from "../widgets/buttons.js";
import { actionNotice, toast } from "../widgets/notices.js";

const place = document.getElementById("question");

/** Show the question above every view, unless it has been answered here or in the settings. */
export async function askScreenConsent() {
  const { should_ask: shouldAsk } = await api("GET", "screen-consent").catch(() => ({}));
  const answer = (allow) => async () => {
    await api("POST", "screen-consent", { allow });
    fill(place);
    document.getElementById("page").focus({ preventScroll: true });
    toast(
      allow
        ? t("Agents may see the screen. You can change this in Settings.")
        : t("Agents cannot see the screen. You can change this in Settings."),
    );
  };
  const text = [
    h("strong", null, t("Let agents see your screen?")),
    " ",
    t("They could then take screenshots, watch it and record it. Until you allow it, only you can."),
  ];
  const question = actionNotice(
    "plain",
    text,
    button(t("Allow"), answer(true)),
    button(t("Don't allow"), answer(false)),
  );
  fill(place, shouldAsk && h("section", { ariaLabel: t("Let agents see your screen?") }, question));
}
