// Runs the sound plugin's script from inside a host's process.

import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

export const ARGV = ["python3", "-BS", fileURLToPath(new URL("scripts/hook.py", import.meta.url)), "imported"];

export const payload = (event, session, prompt) => JSON.stringify({ hook_event_name: event, session_id: session, prompt });

export const reasonIn = (printed) => (printed ? JSON.parse(printed).reason : "");

export function hook(event, session, prompt) {
  return new Promise((resolve) => {
    const child = execFile(ARGV[0], ARGV.slice(1), (_, printed) => resolve(printed));
    child.stdin.on("error", () => {}).end(payload(event, session, prompt));
  });
}
