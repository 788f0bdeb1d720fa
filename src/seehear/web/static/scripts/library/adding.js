// Adding to the library. Files are copied first, which only this tab can do, and the server then reads them.

import { listUpload, startActivity } from "../activities/store.js";
import { api, Failure, sendWhileLeaving, upload, withQuery } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { wasCancelled } from "../lifetime.js";
import { fileButton } from "../widgets/buttons.js";
import { ask } from "../widgets/dialog.js";
import { checkbox, field, textInput } from "../widgets/fields.js";
import { toastFailure } from "../widgets/notices.js";
import { addLocation } from "./actions.js";
import { speechFields } from "./speech-options.js";

/** @typedef {{ file: File, folder?: string }} HandedFile A file, and the folder that it was found in, if any. */

// The files that this tab has sent, by name. The server deletes a copy that it could not add.
const sentFiles = new Map();

/** Return a function that adds a source again with other options, or null if only another tab held the file. */
export function findWayToAdd(source) {
  if (/[\\/]/.test(source)) return (options) => addLocation(source, options);
  return sentFiles.has(source) ? (options) => addFiles([{ file: sentFiles.get(source) }], options) : null;
}

export async function askWhatToAdd() {
  const { settings } = await api("GET", "settings");
  const location = textInput({ required: true, pattern: ".*\\S.*" });
  const ocr = checkbox(t("Also read the text on screen (slower)"), { checked: settings.ocr.value });
  const visual = checkbox(t("Also index the pictures, to search by what is seen"), {
    checked: settings.index_visual.value,
  });
  const speech = speechFields();
  const options = () => ({ ocr: ocr.input.checked, visual: visual.input.checked, ...speech.values() });
  const onFiles = (files) => {
    const handed = files.map((file) => ({ file, folder: file.webkitRelativePath.split("/").slice(0, -1).join("/") }));
    addFiles(handed, options());
    location.closest("dialog").close();
  };
  const content = [
    field(t("Path of a file or folder, or a URL"), location, t("Chosen files are copied. A path is read where it is.")),
    h(
      ".row",
      null,
      fileButton(t("Choose files"), onFiles, { multiple: true }),
      fileButton(t("Choose a folder"), onFiles, { icon: "folder", webkitdirectory: true }),
    ),
    h(".stack.tight", null, ocr.element, visual.element),
    h("details", null, h("summary", null, t("Language, speakers and special words")), speech.element),
  ];
  const onAgree = () => addLocation(location.value.trim(), options());
  await ask({ title: t("Add to the library"), content, action: t("Add"), onAgree });
}

/** Ask where a medium's file is to be had, and add that. A damaged item gives way to it. */
export function askForFile(medium, title) {
  const path = textInput({ required: true, value: medium.is_upload ? "" : medium.location });
  const replaces = medium.states.includes("damaged") ? medium.location : "";
  const onFiles = (files) => {
    addFiles(
      files.map((file) => ({ file })),
      {},
      replaces,
    );
    path.closest("dialog").close();
  };
  const content = [
    replaces && h("p", null, t("It takes the place of the damaged item, with its names and corrections.")),
    field(t("Path of a file or folder, or a URL"), path, t("Chosen files are copied. A path is read where it is.")),
    h(".row", null, fileButton(t("Choose files"), onFiles, { multiple: true })),
  ];
  return ask({ title, content, action: t("Add"), onAgree: () => addLocation(path.value.trim(), {}, replaces) });
}

/**
 * Copy files to the server and have it add them. Of a folder, only the media are sent.
 * @param {HandedFile[]} handed
 * @param {{ ocr?: boolean, visual?: boolean }} [options] Arguments of `video_index`.
 * @param {string} [replaces] As for `addLocation`.
 */
export async function addFiles(handed, options = {}, replaces = "") {
  const route = `uploads/${crypto.randomUUID()}`;
  const title = nameBatch(handed);
  const row = listUpload(title);
  const discard = () => sendWhileLeaving("POST", `${route}/discard`, {});
  addEventListener("pagehide", discard);
  try {
    const wanted = await selectMedia(handed, options.visual);
    await sendFiles(route, wanted, row.report, row.signal);
    removeEventListener("pagehide", discard);
    await startActivity(`${route}/add`, { title, options, replaces });
  } catch (error) {
    removeEventListener("pagehide", discard);
    if (error.code !== "unreachable") discard();
    if (!wasCancelled(error)) toastFailure(error, title);
  } finally {
    row.remove();
  }
}

function nameBatch(handed) {
  const [name, ...others] = new Set(handed.map(({ file, folder }) => folder?.split("/")[0] || file.name));
  return others.length ? t("{name} and {count} more", { name, count: others.length }) : name;
}

// A folder's pictures are often only covers, so they count when pictures are asked for or there is nothing else.
async function selectMedia(handed, visual) {
  const suffixes = await api("GET", "uploads/suffixes");
  const select = (wanted) =>
    handed.filter(({ file, folder }) => {
      const name = file.name.toLowerCase();
      return !folder || (!name.startsWith(".") && wanted.some((suffix) => name.endsWith(suffix)));
    });
  const media = select(suffixes.media);
  const chosen = visual || !media.length ? select([...suffixes.media, ...suffixes.pictures]) : media;
  if (!chosen.length) throw new Failure("empty_drop", t("This folder holds no video, sound, subtitles or pictures."));
  return chosen;
}

async function sendFiles(route, handed, report, signal) {
  const total = handed.reduce((sum, { file }) => sum + file.size, 0);
  let sent = 0;
  for (const { file, folder } of handed) {
    const onBytes = (bytes) => report({ stage: t("Copying {name}", file), share: (sent + bytes) / total });
    const { name } = await upload(withQuery(route, { name: file.name, folder }), file, onBytes, signal);
    sentFiles.set(name, file);
    sent += file.size;
  }
}
