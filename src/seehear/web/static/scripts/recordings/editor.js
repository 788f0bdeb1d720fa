// Editing a skill's draft, and installing it.

import { run } from "../calls.js";
import { fill, h } from "../dom.js";
import { explainFailure, t } from "../i18n.js";
import { recallPreference, rememberPreference } from "../storage.js";
import { button, copyButton } from "../widgets/buttons.js";
import { ask } from "../widgets/dialog.js";
import { select } from "../widgets/fields.js";
import { actionNotice, explanation, failureNotice, missingNotices, notice, toastFailure } from "../widgets/notices.js";

const HOSTS = { dsh: "DeepSeek Harness", claude: "Claude Code", codex: "Codex" };

/** Make the editor of an open draft. `reload` shows the server's in its place. */
export function skillEditor(draft, { startOver, reload }) {
  const { made } = draft;
  const text = h("textarea.skill-text", { value: draft.text, spellcheck: false, ariaLabel: "SKILL.md" });
  const host = select(HOSTS, recallPreference("host"), {
    ariaLabel: t("Agent to install it for"),
    onchange: () => rememberPreference("host", host.value),
  });
  const problem = h(".stack");
  const outcome = h(".stack", { role: "status" });
  const report = (content) => fill(outcome, content).scrollIntoView({ block: "nearest" });
  const install = async () => report(await installSkill(text.value, host.value).catch(failureNotice));
  const origin = made.refined_by
    ? t("A model refined this draft. Check it before you install it.")
    : t("This is a draft made from the text on screen. Edit it, or have any agent refine it.");
  const hidden = made.redactions > 0 && t("Secrets and home paths hidden: {count}.", { count: made.redactions });
  const showProblem = () => fill(problem, draft.problem && problemNotice(draft, reload));
  showProblem();
  draft.onProblem = () => {
    if (problem.isConnected) showProblem().scrollIntoView({ block: "nearest" });
    else if (draft.problem) toastFailure(draft.problem, t("Your edits are not saved yet."));
  };
  text.oninput = () => {
    // What was installed, or refused, was another text.
    fill(outcome);
    draft.text = text.value;
    draft.save();
  };
  return h(
    ".stack.padded",
    null,
    h("p.muted", null, origin, hidden && ` ${hidden}`),
    missingNotices(made),
    h(
      ".row",
      null,
      host,
      button(t("Install"), install, { icon: "check", look: "primary" }),
      h(".grow"),
      made.prompt &&
        copyButton(t("Copy a prompt"), () => made.prompt.replace(made.skill.trim(), () => text.value.trim())),
    ),
    problem,
    outcome,
    text,
    h(".row", null, button(t("Start over"), startOver, { look: "quiet" })),
  );
}

function problemNotice(draft, reload) {
  if (draft.problem.code !== "draft_changed") {
    const why = explanation(explainFailure(draft.problem), t("Your edits are not saved yet."));
    return actionNotice("bad", why, draft.problem.code !== "unreachable" && button(t("Try again"), draft.save));
  }
  return actionNotice(
    "bad",
    t("This draft was changed or discarded in another tab, so your edits here are not saved."),
    button(t("Keep this text"), draft.overwrite),
    button(t("Take the other tab's"), reload),
  );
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
