// Choosing what is captured: the full screen, a monitor, a window or a rectangle.

import { run } from "../calls.js";
import { fill, h } from "../dom.js";
import { facts } from "../format.js";
import { explainFailure, t } from "../i18n.js";
import { makeSignals } from "../lifetime.js";
import { nameRegion, regionKinds } from "../recordings/actions.js";
import { button } from "../widgets/buttons.js";
import { field, segments, textInput, toOptions } from "../widgets/fields.js";
import { notice } from "../widgets/notices.js";
import { load } from "../widgets/progress.js";
import { saveInto, settingText } from "./row.js";

export function regionRow(store, signal) {
  const setting = store.get("screen_region");
  const current = () => store.get("screen_region");
  const choice = h("div");
  const pending = h(".stack.setting-extra");
  const chooser = h(".stack.tight.setting-extra");
  const problem = h(".stack.setting-extra");
  const inForce = h("code");
  const nextSignal = makeSignals(signal);
  const save = (region) => saveInto(store, setting.label, () => ({ screen_region: region }), problem);
  let chosen;
  let shownValue;

  function choose(kind) {
    chosen = kind;
    const ownSignal = nextSignal();
    if (kind === "window" || kind === "monitor") fill(chooser, regionList(kind, current, save, ownSignal));
    else fill(chooser, kind === "rectangle" && rectangleForm(current().value, save));
    showPending();
  }

  function showPending() {
    const { region } = current();
    const text = t("Nothing is changed until you choose below. Still captured: {name}", { name: nameRegion(region) });
    fill(pending, chosen !== region.kind && chosen !== "full" && notice("warning", text));
  }

  function onSegment(kind) {
    choose(kind);
    if (kind === "full") save("full");
  }

  store.watch(() => {
    const { value, region } = current();
    fill(inForce, facts(value, store.get("screen_process").value));
    if (setting.variable || value === shownValue) return;
    shownValue = value;
    if (chosen === region.kind) return showPending();
    fill(choice, segments(setting.label, toOptions(regionKinds()), region.kind, onSegment));
    choose(region.kind);
  });
  const text = settingText(setting);
  text.append(h("p.muted", null, t("In force:"), " ", inForce));
  return h(".setting", null, text, choice, pending, chooser, problem);
}

/** List the open windows or the monitors to choose from. */
function regionList(kind, current, save, signal) {
  const list = h(".card.rows.choices", { role: "group", ariaLabel: regionKinds()[kind] });
  const closed = h(".stack");
  // A window's title may have changed since it was chosen.
  const isInForce = ({ region }) => region.endsWith(current().region.identity || current().value);
  const option = (choice) => {
    const { region, title, process, width, height, minimised } = choice;
    const onchange = async () => (await save(region)) && fill(closed);
    return h(
      "label.list-row",
      null,
      h("input", { type: "radio", name: "region", checked: isInForce(choice), onchange }),
      h("span.grow.one-line", null, title),
      h("span.muted", null, facts(process, `${width}×${height}`, minimised && t("minimised"))),
    );
  };
  const refresh = () =>
    load(list, t("Looking at the screen"), signal, async (watchers) => {
      const { data } = await run("screen_windows", {}, watchers);
      const choices = kind === "window" ? data.windows : data.monitors.map(describeMonitor);
      const { identity, name: title } = current().region;
      const failure = { code: "no_window", message: "", values: { cause: "closed", title } };
      fill(closed, identity && !data.windows.some(isInForce) && notice("warning", explainFailure(failure).summary));
      return choices.length ? choices.map(option) : h("p.muted.padded", null, t("No window is open."));
    });
  refresh();
  return [closed, list, h(".row", null, button(t("Refresh the list"), refresh, { icon: "refresh" }))];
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
