// Files and folders that are dropped on the page, or pasted into it.

import { h } from "../dom.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";

/**
 * Hand on whatever is dropped or pasted until `signal` aborts. Return the overlay that shows during a drag.
 * @param {(handed: import("./adding.js").HandedFile[]) => unknown} onFiles
 * @param {AbortSignal} signal
 */
export function acceptDrops(onFiles, signal) {
  const hint = h("p", null, t("One picture by itself is searched for."));
  const overlay = h(
    ".drop-overlay",
    { hidden: true },
    icon("upload"),
    h("strong", null, t("Drop files or folders to add them")),
    hint,
  );
  let hideTimer;

  function onDragOver(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    overlay.hidden = false;
    // The end of a drag is not always reported, but a drag that goes on is, several times a second.
    clearTimeout(hideTimer);
    hideTimer = setTimeout(() => Object.assign(overlay, { hidden: true }), 400);
  }

  async function receive(transfer) {
    overlay.hidden = true;
    // The items are gone once the event has been handled, so all are taken before the first wait.
    const items = [...transfer.items].filter(({ kind }) => kind === "file");
    const taken = items.map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
    const found = await Promise.all(
      taken.map(({ entry, file }) => (entry?.isDirectory ? listFolder(entry) : { file })),
    );
    if (taken.length) await onFiles(found.flat().length ? found.flat() : taken.map(asEmptyFolder));
  }

  addEventListener("dragover", onDragOver, { signal });
  addEventListener("drop", (event) => receive(event.dataTransfer), { signal });
  addEventListener("paste", (event) => receive(event.clipboardData), { signal });
  return overlay;
}

function asEmptyFolder({ entry }) {
  return { file: new File([], ""), folder: entry.name };
}

async function listFolder(folder) {
  const reader = folder.createReader();
  const readSome = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  const found = [];
  for (let entries = await readSome(); entries.length; entries = await readSome()) {
    for (const entry of entries.filter(({ name }) => !name.startsWith("."))) {
      if (entry.isDirectory) found.push(await listFolder(entry));
      else
        found.push({
          file: await new Promise((resolve, reject) => entry.file(resolve, reject)),
          folder: folder.fullPath.slice(1),
        });
    }
  }
  return found.flat();
}
