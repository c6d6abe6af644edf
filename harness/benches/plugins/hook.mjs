// The least that a Node prompt hook does: read the payload, ask the engine, print the titles.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** @type {{ prompt: { text: string }[] }} */
const payload = JSON.parse(readFileSync(0, "utf8"));
const prompt = payload.prompt.map((part) => part.text).join(" ");
/** @type {{ details: { title: string }[] }} */
const answer = JSON.parse(execFileSync("rsrs", ["recall", prompt, "--titles", "--json"], { encoding: "utf8", timeout: 14000 }));
console.log(answer.details.map((hit) => hit.title).join("\n"));
