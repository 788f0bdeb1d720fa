// What can be wrong with a medium, said the same way on its card, its hits and its own view, with what mends it.

import { isActive, listActivities } from "../activities/store.js";
import { clock, fileName } from "../format.js";
import { t } from "../i18n.js";
import { button } from "../widgets/buttons.js";
import { badge } from "../widgets/layout.js";
import { actionNotice, explanation, notice } from "../widgets/notices.js";
import { addLocation } from "./actions.js";
import { askForFile } from "./adding.js";
import { askToTranscribe } from "./speech-options.js";

export function stateTexts() {
  return {
    missing: { label: t("File missing"), summary: t("The file is no longer there. Its words are kept.") },
    changed: { label: t("File changed"), summary: t("The file has changed since it was read, so its words are old.") },
    partial: { label: t("Partly read"), summary: t("Only a part of it has been read.") },
    damaged: { label: t("Damaged"), summary: t("The file is damaged or cut short. What could be read is kept.") },
    wordless: { label: t("No words"), summary: t("No words were found in it.") },
    incomplete: { label: t("Incomplete"), summary: t("Something in it could not be read.") },
  };
}

/** Return whether an addition is at work on the medium. That of a folder names the file in its progress. */
export function isBeingRead({ location }) {
  const isAbout = ({ subject, progress }) =>
    subject === location || (progress?.source && fileName(location).startsWith(progress.source));
  return listActivities().some(
    (found) => ["add", "download"].includes(found.kind) && isActive(found) && isAbout(found),
  );
}

/** Return whether the tools that edit and save can open it. They need the file itself, as it was read. */
export function canOpen({ is_url: isUrl, is_still: isStill, states }) {
  return !isStill && (isUrl || !states.some((state) => state === "missing" || state === "changed"));
}

export function stateBadges(medium) {
  if (isBeingRead(medium)) return [badge(t("Being read"), "good")];
  return medium.states.map((state) => badge(stateTexts()[state].label, state === "wordless" ? "plain" : "warning"));
}

/** Make a notice for each state, with the buttons that mend it. */
export function stateNotices(medium) {
  const summaries = {
    missing: t("The file is no longer at {location}. Its words are kept.", medium),
    partial: t("Only {read} of {length} has been read. The rest cannot be searched yet.", {
      read: clock(medium.covered),
      length: clock(medium.duration),
    }),
  };
  const notices = medium.states.map((state) => {
    const summary = summaries[state] ?? stateTexts()[state].summary;
    const message = explanation({ summary, detail: state === "damaged" && medium.damage });
    return actionNotice(state === "wordless" ? "plain" : "warning", message, mendButtons(medium, state));
  });
  const hasNote = medium.note && !medium.states.includes("wordless");
  const standIn = t(
    "The best speech model for it could not be had, so another wrote its words. Add it again to retry.",
  );
  return [
    ...notices,
    hasNote && notice("warning", explanation({ ...stateTexts().incomplete, detail: medium.note })),
    medium.stand_in && notice("plain", explanation({ summary: standIn, detail: medium.stand_in })),
  ];
}

/** Make the buttons that mend one state. The first is the likeliest. */
export function mendButtons(medium, state) {
  if (isBeingRead(medium)) return [];
  const read = (label, options) => button(label, () => addLocation(medium.location, options));
  const buttons = {
    missing: () => [button(t("Find the file"), () => askForFile(medium, t("Where is “{title}” now?", medium)))],
    changed: () => [read(t("Read it again"))],
    partial: () => [read(t("Read the rest"))],
    damaged: () => [button(t("Add a good copy"), () => askForFile(medium, t("Add a good copy of “{title}”", medium)))],
    wordless: () => [
      medium.untried_kinds.includes("screen") && read(t("Read the text on screen"), { ocr: true }),
      medium.untried_kinds.includes("visual") && read(t("Index its pictures"), { visual: true }),
      medium.path && !medium.may_have_picture && button(t("Transcribe again"), () => askToTranscribe(medium)),
    ],
  };
  return buttons[state]().filter(Boolean);
}
