// Choosing what is captured: the full screen, a monitor, a window or a rectangle.

import { run } from "../calls.js";
import { fill, h } from "../dom.js";
import { facts } from "../format.js";
import { t } from "../i18n.js";
import { makeSignals } from "../lifetime.js";
import { button } from "../widgets/buttons.js";
import { field, segments, textInput, toOptions } from "../widgets/fields.js";
import { load } from "../widgets/progress.js";
import { saveInto, settingText } from "./row.js";

export function regionRow(store, signal) {
  const setting = store.get("screen_region");
  const readRegion = () => store.get("screen_region").value;
  const chooser = h(".stack.tight.setting-extra");
  const problem = h(".stack.setting-extra");
  const inForce = h("code");
  const nextSignal = makeSignals(signal);
  const save = (region) => saveInto(store, setting.label, () => ({ screen_region: region }), problem);

  function showChooser(kind) {
    const ownSignal = nextSignal();
    if (kind === "full") fill(chooser);
    else if (kind === "rectangle") fill(chooser, rectangleForm(readRegion(), save));
    else fill(chooser, regionList(kind, readRegion, save, ownSignal));
  }

  const kinds = { full: t("Full screen"), monitor: t("Monitor"), window: t("Window"), rectangle: t("Rectangle") };
  const kind = Object.keys(kinds).find((name) => readRegion().toLowerCase().startsWith(name)) ?? "rectangle";
  const choice = segments(setting.label, toOptions(kinds), kind, (chosen) => {
    showChooser(chosen);
    if (chosen === "full") save("full");
  });
  const text = settingText(setting);
  text.append(h("p.muted", null, t("In force:"), " ", inForce));
  store.watch(() => fill(inForce, facts(readRegion(), store.get("screen_process").value)));
  if (setting.variable) return h(".setting", null, text);
  showChooser(kind);
  return h(".setting", null, text, choice, chooser, problem);
}

/** List the open windows or the monitors to choose from. */
function regionList(kind, readRegion, save, signal) {
  const list = h(".card.rows.choices", { role: "group", ariaLabel: kind === "window" ? t("Window") : t("Monitor") });
  const option = ({ region, title, process, width, height, minimised }) =>
    h(
      "label.list-row",
      null,
      h("input", { type: "radio", name: "region", checked: region === readRegion(), onchange: () => save(region) }),
      h("span.grow.one-line", null, title),
      h("span.muted", null, facts(process, `${width}×${height}`, minimised && t("minimised"))),
    );
  const refresh = () =>
    load(list, t("Looking at the screen"), signal, async (watchers) => {
      const { data } = await run("screen_windows", {}, watchers);
      const choices = kind === "window" ? data.windows : data.monitors.map(describeMonitor);
      return choices.length ? choices.map(option) : h("p.muted.padded", null, t("No window is open."));
    });
  refresh();
  return [list, h(".row", null, button(t("Refresh the list"), refresh, { icon: "refresh" }))];
}

function describeMonitor(monitor) {
  return { ...monitor, title: `${t("Monitor")} ${monitor.number}`, region: `monitor:${monitor.number}` };
}

function rectangleForm(region, save) {
  const values = /^[-\d,\s]+$/.test(region) ? region.split(",").map(Number) : [0, 0, 1280, 720];
  const inputs = values.map((value, index) =>
    textInput({ value, required: true, inputMode: "numeric", pattern: index < 2 ? "-?[0-9]+" : "[1-9][0-9]*" }),
  );
  const labels = [t("Left"), t("Top"), t("Width"), t("Height")];
  const onsubmit = (event) => {
    event.preventDefault();
    save(inputs.map((input) => input.value).join(","));
  };
  const fields = inputs.map((input, index) => field(labels[index], input));
  return h("form.row.rectangle", { onsubmit }, fields, h("button.button", null, t("Use this rectangle")));
}
