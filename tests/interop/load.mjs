// Drives pi's own SessionManager for pi.py. Arguments: the module's path, then a command.
// Standard input holds the command's arguments as a JSON array; the result is printed as JSON.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [modulePath, command] = process.argv.slice(2);
const { SessionManager } = await import(pathToFileURL(modulePath));

function describe(path) {
  try {
    const empty = readFileSync(path).length === 0;
    const session = SessionManager.open(path);
    // pi starts a new session in an empty file, which is not the same as having loaded one.
    if (empty) return { error: "empty file" };
    const context = session.buildSessionContext();
    return {
      id: session.getSessionId(),
      cwd: session.getCwd(),
      name: session.getSessionName() ?? null,
      model: context.model,
      thinking_level: context.thinkingLevel,
      entries: session.getEntries().length,
      messages: context.messages,
    };
  } catch (error) {
    return { error: String(error) };
  }
}

async function append(path, count) {
  const session = SessionManager.open(path);
  const tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const reply = {
    role: "assistant",
    api: "openai-completions",
    provider: "mock",
    model: "mock-model",
    usage: { ...tokens, totalTokens: 0, cost: { ...tokens, total: 0 } },
    stopReason: "stop",
  };
  const body = (text) => ({ content: [{ type: "text", text }], timestamp: Date.now() });
  for (let n = 1; n <= count; n++) {
    session.appendMessage({ role: "user", ...body(`pi turn ${n}`) });
    await sleep(2);
    session.appendMessage({ ...reply, ...body(`pi reply ${n}`) });
    await sleep(2);
  }
}

const commands = {
  load: (...paths) => paths.map(describe),
  rename: (path, name) => SessionManager.open(path).appendSessionInfo(name),
  append,
};
const result = await commands[command](...JSON.parse(readFileSync(0, "utf8")));
if (result !== undefined) console.log(JSON.stringify(result));
