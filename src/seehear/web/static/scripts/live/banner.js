// The line above every other view that shows that seehear is listening, with a button that stops it.

import { api } from "../api.js";
import { run } from "../calls.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { keepFresh, makeSignals } from "../lifetime.js";
import { href } from "../router.js";
import { button } from "../widgets/buttons.js";
import { actionNotice } from "../widgets/notices.js";

const place = document.getElementById("listening");
const nextSignal = makeSignals(new AbortController().signal);

export function drawListening() {
  let shown;

  async function refresh() {
    const ids = (await api("GET", "live")).sessions.filter(({ recording }) => recording).map(({ id }) => id);
    if (shown === ids.join()) return;
    shown = ids.join();
    const stop = () => Promise.all(ids.map((id) => run("live_listen", { action: "stop", id }))).then(refresh);
    const news = actionNotice(
      "warning",
      h("strong", null, t("seehear is listening")),
      h("a.button", { href: href("live") }, t("Show captions")),
      button(t("Stop"), stop, { icon: "stop" }),
    );
    fill(place, ids.length > 0 && h("section", { ariaLabel: t("seehear is listening") }, news));
  }

  refresh().catch(console.debug);
  keepFresh(refresh, nextSignal());
}
