// The sound as a picture: waveform and spectrograms, drawn on request.

import { run } from "../calls.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { makeSignals } from "../lifetime.js";
import { button } from "../widgets/buttons.js";
import { field, select, textInput } from "../widgets/fields.js";
import { card } from "../widgets/layout.js";
import { missingNotices } from "../widgets/notices.js";
import { load } from "../widgets/progress.js";

export function soundCard(location, player, signal) {
  const hint = h("p.muted.padded", null, t("The waveform and the spectrogram, over any range."));
  const place = h("div", null, hint);
  const nextSignal = makeSignals(signal);
  const from = textInput({ placeholder: "0:00" });
  const to = textInput({ placeholder: t("the end") });
  const detail = select(
    { transient: t("Sharp in time"), balanced: t("Balanced"), tonal: t("Sharp in pitch") },
    "balanced",
  );
  const playhead = h(".playhead");
  let movePlayhead;
  player.onTime((time) => movePlayhead?.(time));

  async function drawPicture(watchers) {
    const range = { from: from.value.trim() || null, to: to.value.trim() || null };
    const wanted = {
      path: location,
      features: ["signal_image"],
      spectral_detail: detail.value,
      channel_view: "power_mean",
      ...range,
    };
    const { data, images } = await run("listen", wanted, watchers);
    const { status, reason, plot, width } = data.evidence.signal_image;
    if (status !== "ready") return missingNotices({ missing: [{ part: "sound", reason }] });
    const start = data.coverage.from;
    const length = data.coverage.to - start;
    const image = h("img", { src: images[0], alt: t("Sound picture") });
    image.onclick = (event) => {
      const share = ((event.offsetX / image.clientWidth) * width - plot.left) / (plot.right - plot.left);
      if (share >= 0 && share <= 1) player.seek(start + share * length);
    };
    movePlayhead = (time) => {
      const share = (time - start) / length;
      playhead.hidden = share < 0 || share > 1;
      playhead.style.left = `${((plot.left + share * (plot.right - plot.left)) / width) * 100}%`;
    };
    movePlayhead(player.time());
    return h("figure.sound-picture", null, image, playhead);
  }

  const draw = () => load(place, t("Drawing the sound"), nextSignal(), drawPicture, hint);
  const controls = h(
    ".row.sound-range",
    null,
    field(t("From"), from),
    field(t("To"), to),
    field(t("Detail"), detail),
    button(t("Draw"), draw, { icon: "sound" }),
  );
  controls.onkeydown = (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) draw();
  };
  const element = card(t("Sound picture"), null, controls, place);
  element.classList.add("needs-sound");
  return element;
}
