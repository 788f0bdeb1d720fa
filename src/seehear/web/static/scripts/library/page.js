// The Library page: everything that seehear has read, and a search through what is said and seen in it.

import { onActivityEnd } from "../activities/store.js";
import { api, withQuery } from "../api.js";
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { makeSignals } from "../lifetime.js";
import { go, href, noteQuery } from "../router.js";
import { button, fileButton } from "../widgets/buttons.js";
import { checkbox, searchBox, segments, toOptions } from "../widgets/fields.js";
import { pageHead } from "../widgets/layout.js";
import { actionNotice } from "../widgets/notices.js";
import { load } from "../widgets/progress.js";
import { pictureUrl } from "../widgets/thumbnail.js";
import { addFiles, askWhatToAdd } from "./adding.js";
import { acceptDrops } from "./drops.js";
import { filterFields, pickFilters } from "./filters.js";
import { askToExportFolder } from "./folder-export.js";
import { kindNames, openMediaList } from "./media-list.js";
import { searchResults } from "./results.js";

// The files that were searched for, by the paths of their copies, in case one was meant to be added.
const examples = new Map();

export async function libraryView({ query, signal }) {
  const isSearch = Boolean(query.q || query.image);
  const search = searchBox(t("Search what was said or shown"), { value: query.q ?? "" });
  const byPicture = fileButton(t("By picture"), ([file]) => searchByPicture(file), {
    icon: "picture",
    accept: "image/*",
  });
  const form = h("form.row", { role: "search" }, search.element, h("button.button", null, t("Search")), byPicture);
  const content = isSearch ? openResults(query, signal) : await openMediaList(query, form, signal);

  function submit() {
    const question = search.input.value.trim();
    const address = href("library", "", {
      ...(question && { q: question, kind: query.kind, exact: query.exact }),
      ...pickFilters(query),
    });
    if (address === location.hash) content.refresh();
    else location.hash = address;
  }

  function onFiles(handed) {
    const [{ file, folder }] = handed;
    const isExample = handed.length === 1 && !folder && file.type.startsWith("image/") && !form.hidden;
    return isExample ? searchByPicture(file) : addFiles(handed);
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  onActivityEnd(({ kind }) => kind === "add" && content.refresh(), signal);
  const back = isSearch && { href: href("library"), label: t("Everything in the library") };
  const about = !isSearch && t("Videos, sound and pictures that seehear has read. Find the moment, and play from it.");
  const head = pageHead(
    { title: t("Library"), about, back },
    button(t("Export a folder"), askToExportFolder, { icon: "download" }),
    button(t("Add a file or URL"), askWhatToAdd, { icon: "plus", look: "primary" }),
  );
  return h(".stack", null, head, form, content.elements, acceptDrops(onFiles, signal));
}

function openResults(query, signal) {
  const place = h(".stack");
  const nextSignal = makeSignals(signal);
  const filters = filterFields(query, change);
  const search = (watchers) => searchResults(query, filters.offer, watchers);
  const refresh = () => load(place, t("Searching"), nextSignal(), search);
  const kinds = segments(t("Search in"), toOptions({ "": t("All"), ...kindNames() }), query.kind ?? "", (kind) =>
    change({ kind }),
  );
  const exact = checkbox(t("Exact phrase"), {
    checked: Boolean(query.exact),
    onchange: () => change({ exact: exact.input.checked ? "1" : "" }),
  });

  function change(changes) {
    noteQuery(Object.assign(query, changes, { shown: null }));
    refresh();
  }

  refresh();
  const choices = query.image ? exampleNotice(query.image) : h(".row.search-choices", null, kinds, exact.element);
  return { refresh, elements: [choices, h(".row.list-controls", null, filters.elements), place] };
}

async function searchByPicture(file) {
  const { path } = await api("POST", withQuery("search-pictures", { name: file.name }), file);
  examples.set(path, file);
  go("library", "", { image: path });
}

function exampleNotice(path) {
  const file = examples.get(path);
  const add = async () => {
    go("library");
    await addFiles([{ file }], { visual: true });
  };
  const picture = h("img.example", { src: pictureUrl(path), alt: t("The picture that is searched for") });
  const text = h(".row", null, picture, t("Moments that look like this picture."));
  return actionNotice("plain", text, file && button(t("Add it to the library instead"), add));
}
