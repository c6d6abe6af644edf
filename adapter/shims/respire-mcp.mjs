// Starts the adapter's MCP server. A host takes one command for all platforms, and Windows has no `sh`.

import { spawn } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL(".", import.meta.url));
const [program, ...args] =
  process.platform === "win32" ? [join(root, "bin", "respire-adapter.exe")] : ["/bin/sh", join(root, "respire.sh")];

const server = spawn(program, [...args, "mcp"], { stdio: "inherit", windowsHide: true });
server.on("exit", (code) => process.exit(code ?? 1));
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => server.kill());
