// Editing a skill's draft, and installing it.

import { api } from "../api.js";
import { run } from "../calls.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { warnBeforeLeaving } from "../lifetime.js";
import { button, copyButton } from "../widgets/buttons.js";
import { ask } from "../widgets/dialog.js";
import { select } from "../widgets/fields.js";
import { failureNotice, missingNotices, notice } from "../widgets/notices.js";

const HOSTS = { dsh: "DeepSeek Harness", claude: "Claude Code", codex: "Codex" };

/** Make the editor of a draft that the server keeps at `route`. */
export function skillEditor(draft, route, startOver) {
  const text = h("textarea.skill-text", {
    value: draft.edited ?? draft.skill,
    spellcheck: false,
    ariaLabel: "SKILL.md",
  });
  const host = select(HOSTS, "dsh", { ariaLabel: t("Agent to install it for") });
  const outcome = h(".stack", { role: "status" });
  const report = (content) => fill(outcome, content).scrollIntoView({ block: "nearest" });
  const install = async () => report(await installSkill(text.value, host.value).catch(failureNotice));
  const origin = draft.refined_by
    ? t("A model refined this draft. Check it before you install it.")
    : t("This is a draft made from the text on screen. Edit it, or have any agent refine it.");
  const hidden = draft.redactions > 0 && t("Secrets and home paths hidden: {count}.", { count: draft.redactions });
  keepSaved(text, route, (error) => report(failureNotice(error, t("Your edits are not saved yet."))));
  return h(
    ".stack.padded",
    null,
    h("p.muted", null, origin, hidden && ` ${hidden}`),
    missingNotices(draft),
    h(
      ".row",
      null,
      host,
      button(t("Install"), install, { icon: "check", look: "primary" }),
      h(".grow"),
      draft.prompt &&
        copyButton(t("Copy a prompt"), () => draft.prompt.replace(draft.skill.trim(), () => text.value.trim())),
    ),
    outcome,
    text,
    h(".row", null, button(t("Start over"), startOver, { look: "quiet" })),
  );
}

/** Send each edit to the server, one request at a time, and warn before leaving while one has not arrived. */
function keepSaved(text, route, onFailure) {
  let saved = text.value;
  let isSaving = false;
  let allowLeaving;
  text.oninput = async () => {
    allowLeaving ??= warnBeforeLeaving();
    if (isSaving) return;
    isSaving = true;
    try {
      while (saved !== text.value) ({ edited: saved } = await api("PATCH", route, { edited: text.value }));
      allowLeaving();
      allowLeaving = null;
    } catch (error) {
      onFailure(error);
    }
    isSaving = false;
  };
}

async function installSkill(content, host, overwrite = false) {
  try {
    const { data } = await run("skill_install", { content, host, overwrite });
    return notice(
      "good",
      t("Installed at {path}", data),
      data.backup && `\n${t("The old one is kept at {backup}", data)}`,
    );
  } catch (error) {
    if (error.code !== "skill_exists") throw error;
    const replace = await ask({
      title: t("Replace the skill of this name?"),
      content: h(
        "p",
        null,
        t("That agent already has a skill with this name. To keep both, change the name in the text."),
      ),
      action: t("Replace"),
      destroys: true,
    });
    return replace && installSkill(content, host, true);
  }
}
