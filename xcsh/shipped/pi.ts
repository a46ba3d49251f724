// Bookmarks each session for this terminal, so that `xcsh open -c` brings it back.
export default function (pi) {
  pi.on("session_start", async (_event, ctx) => {
    const file = ctx.sessionManager.getSessionFile();
    if (file && ctx.hasUI && process.stdin.isTTY) await pi.exec("xcsh", ["mark", file], { cwd: ctx.cwd });
  });
}
