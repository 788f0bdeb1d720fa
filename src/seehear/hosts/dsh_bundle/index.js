// What MCP cannot do in dsh: say which conversation is calling, wake it, and open seehear's page.
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

export const name = "seehear";
export const inject = ["tools", "agents"];

const POLL_MS = 300;

export function apply(ctx, { command: [program, ...words], env = {} }) {
  const options = { env: { ...process.env, ...env }, windowsHide: true };
  const warn = (error) => ctx.logger.warn(`seehear: ${error}`);

  ctx.on("tools/execute", (call, next) => {
    if (call.agent && call.name.startsWith("mcp__seehear__")) {
      const { id, session } = call.agent;
      const cwd = ctx.get("workingDirectory")?.get(session) ?? session.header.cwd;
      call.arguments = { ...call.arguments, _caller: { session: id, cwd } };
    }
    return next();
  });

  ctx.effect(() => {
    let folder;
    const known = new Map();
    promisify(execFile)(program, [...words, "connect", "dsh", "--print", "--json"], options)
      .then(({ stdout }) => (folder = JSON.parse(stdout).notices))
      .catch(warn);
    const timer = setInterval(() => folder && deliver(ctx.agents, folder, known), POLL_MS).unref();
    return () => clearInterval(timer);
  });

  // Only the web profile has a connection. It checks dsh's own login before a route is reached.
  ctx.inject(["connection"], (web) => {
    let page;
    const address = () => {
      if (!page?.isRunning()) page = startPage(program, words, options);
      return page.address;
    };
    const fetch = () => address().then(Response.redirect, (error) => new Response(error.message, { status: 502 }));
    const route = { path: "/api/seehear", methods: ["GET"], requestBody: "buffered", fetch };
    web.effect(() => web.connection.fetch.register(route));
    web.effect(() => () => page?.stop());
  });
}

// A notice never changes, so each is read once: `known` has its record, or null once it has woken its agent.
// One whose conversation is not open here stays for `status` and `wait`.
function deliver(agents, folder, known) {
  const files = new Set(attempt(() => readdirSync(folder))?.filter((file) => file.endsWith(".json")));
  for (const file of known.keys()) {
    if (!files.has(file)) known.delete(file);
  }
  for (const file of [...files].sort()) {
    attempt(() => {
      const path = join(folder, file);
      if (!known.has(file)) known.set(file, JSON.parse(readFileSync(path, "utf8")));
      const notice = known.get(file);
      const agent = notice && agents.get(notice.session);
      if (!agent) return;
      known.set(file, null);
      if (!wake(agent, path, notice)) known.delete(file);
    });
  }
}

// dsh wakes an agent only with a message in the user's role, so words from the screen must not be in it. Such a
// notice has a summons, and stays for the call that the summons names. Any other is claimed by deleting it.
function wake(agent, path, notice) {
  const marker = path.replace(/json$/, "woken");
  if (notice.summons) writeFileSync(marker, "", { flag: "wx" });
  else unlinkSync(path);
  const content = [{ type: "text", text: notice.summons || notice.text }];
  try {
    agent.followup({ id: randomUUID(), role: "user", source: { kind: name }, content });
    return true;
  } catch {
    if (notice.summons) unlinkSync(marker);
    else writeFileSync(path, JSON.stringify(notice));
    return false;
  }
}

// The folder comes with the first notice, and another reader may take a notice first.
function attempt(step) {
  try {
    return step();
  } catch {
    return undefined;
  }
}

function startPage(program, words, options) {
  const server = spawn(program, [...words, "ui", "--no-open", "--json"], {
    ...options,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const firstLine = new Promise((resolve, reject) => {
    createInterface(server.stdout).once("line", resolve);
    server.on("error", reject).on("close", () => reject(new Error("The page did not start. Try `seehear ui`.")));
  });
  return {
    address: firstLine.then((line) => JSON.parse(line).url),
    isRunning: () => server.exitCode === null && server.signalCode === null,
    stop: () => server.kill(),
  };
}
