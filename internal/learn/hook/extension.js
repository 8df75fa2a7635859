// Written by "runloft hook install", which may replace or remove it.
import { spawn, spawnSync } from "node:child_process";

const program = PROGRAM;

// Pi does not wait for the program, and hears nothing of its failure.
function report(event, ctx) {
  try {
    const transcript = ctx.sessionManager.getSessionFile();
    if (!transcript) return;
    const child = spawn(program, ["hook"], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
    child.on("error", () => {});
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ hook_event_name: event.type, transcript_path: transcript }));
    child.unref();
  } catch {}
}

// brief returns the team's rules for a session, or nothing.
function brief(ctx) {
  try {
    const answered = ctx.sessionManager.getEntries().some((entry) => entry.message?.role === "assistant");
    const input = JSON.stringify({ session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, source: answered ? "resume" : "startup" });
    const { stdout } = spawnSync(program, ["hook", "start", "pi"], { input, timeout: 3000, stdio: ["pipe", "pipe", "ignore"] });
    return JSON.parse(stdout).hookSpecificOutput.additionalContext;
  } catch {
    return "";
  }
}

export default function (pi) {
  let rules;
  pi.on("session_start", () => {
    rules = undefined;
  });
  pi.on("before_agent_start", (event, ctx) => {
    rules ??= brief(ctx);
    if (rules) return { systemPrompt: `${event.systemPrompt}\n\n${rules}` };
  });
  pi.on("agent_end", report);
  pi.on("session_shutdown", report);
}
