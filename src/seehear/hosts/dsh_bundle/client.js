// In dsh's web UI: a sidebar entry and a settings section, with links to seehear's own page.
globalThis.__ModuleLoader__.load({
  id: "dsh-seehear",
  factory(requireModule) {
    const { createElement: h } = requireModule("react");
    const WORDS = {
      about: [
        "Eyes and ears for your agent. These open in a new tab.",
        "智能体的眼睛和耳朵。以下页面将在新标签页中打开。",
      ],
      library: ["Library", "媒体库"],
      conversations: ["Conversations", "对话"],
      recordings: ["Recordings", "录屏"],
      settings: ["Settings", "设置"],
    };
    const say = (key) => WORDS[key][document.documentElement.lang.startsWith("zh") ? 1 : 0];
    const linkStyle = {
      padding: "8px 16px",
      border: "1px solid #8886",
      borderRadius: 8,
      color: "inherit",
      textDecoration: "none",
    };
    const link = (page) =>
      h(
        "a",
        { key: page, href: `api/seehear#/${page}`, target: "_blank", rel: "noopener", style: linkStyle },
        say(page),
      );
    const panel = (pages, padding) => () =>
      h(
        "section",
        { style: { padding } },
        h("h2", { style: { margin: 0 } }, "seehear"),
        h("p", null, say("about")),
        h("nav", { style: { display: "flex", flexWrap: "wrap", gap: 8 } }, pages.map(link)),
      );
    const Eye = ({ size = 16 }) =>
      h(
        "svg",
        { width: size, height: size, viewBox: "0 0 16 16", fill: "none", stroke: "currentColor", "aria-hidden": true },
        h("path", { d: "M1 8q7-9 14 0q-7 9-14 0z" }),
        h("circle", { cx: 8, cy: 8, r: 2 }),
      );

    return {
      inject: ["slots"],
      apply(ctx) {
        const fill = (name, options, view) =>
          ctx.slots.inject(name, () => ctx.slots.register({ name, ...options }, view));
        const entry = { id: "seehear", order: 90, label: () => "seehear" };
        fill("sidebar.panellist", entry, Eye);
        fill("main", { key: "seehear" }, panel(["library", "conversations", "recordings", "settings"], 32));
        fill("settings.section", entry, panel(["settings"], 0));
      },
    };
  },
});
