// Bookmarks each session for this terminal, so that `xcsh open -c` brings it back.
export default function (pi) {
  async function mark(event, ctx) {
    const file = ctx.sessionManager.getSessionFile();
    const isGuess = event.reason === "startup" && ctx.sessionManager.getSessionId() === process.env.XCSH_GUESS;
    if (file && ctx.hasUI && process.stdin.isTTY && !isGuess) await pi.exec("xcsh", ["mark", file], { cwd: ctx.cwd });
  }
  pi.on("session_start", mark);
  pi.on("agent_end", mark);
}
