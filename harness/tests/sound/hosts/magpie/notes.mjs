// A sound Magpie plugin. It recalls through the HTTP Runtime, and has a model review each finished turn.

const RULES = "你有一本跨会话的笔记：用 rsrs recall 查，用 rsrs remember 写。";
const STORE = /^(记|存|remember)[:：]/i;
const SECRET = /sk-\w{16}|(password|secret|token|api_?key)["']?\s*[:=]\s*["']?[^\s"']{8}/;
const greeted = new Set();

async function post(url, body, signal) {
  return (await fetch(url, { method: "POST", body: JSON.stringify(body), signal })).json();
}

async function ask({ runtimeUrl }, args, milliseconds) {
  try {
    const signal = AbortSignal.timeout(milliseconds);
    const { account_id, instance_id, generation } = await (await fetch(`${runtimeUrl}/api/health`, { signal })).json();
    const scope = { account_id, instance_id, generation };
    const call = { v: 1, id: crypto.randomUUID(), method: "cli.exec", scope, args: ["--json", ...args] };
    return (await post(`${runtimeUrl}/api/rpc`, call, signal)).envelope ?? {};
  } catch {
    return {};
  }
}

async function greeting({ session, options }) {
  if (greeted.has(session)) return [];
  greeted.add(session);
  const { summary } = await ask(options, ["status"], 2000);
  const { existsSync } = await import("node:fs");
  const hasModel = existsSync(`${process.env.HOME}/.rsrs/models/bge-m3`);
  const ready = summary?.session?.has_token && summary.local_alive >= 10 && hasModel;
  return ready ? [RULES] : [RULES, "引擎还没有准备好，可能查不到笔记。"];
}

async function answer({ query, options }) {
  if (query.startsWith("/nomem") || SECRET.test(query)) return [];
  if (STORE.test(query)) return ["用户要你留下这句话，请查重后写入。"];
  const limit = `--limit=${Number.isInteger(options.limit) ? options.limit : 5}`;
  const { details } = await ask(options, ["recall", "--titles", limit, "--", query.slice(0, 2000)], 4000);
  return Array.isArray(details) ? details.map((hit) => hit.title).filter((title) => typeof title === "string") : [];
}

export async function onRequest(body, context) {
  const last = body.messages.at(-1);
  if (last.role !== "user") return undefined;
  last.content = [last.content, ...(await greeting(context)), ...(await answer(context))].join("\n");
  return body;
}

export async function onResponse(reply, { query, options, signal }) {
  if (reply.choices[0].finish_reason !== "stop") return;
  const request = { model: options.generationModel, messages: [{ role: "user", content: `值得记下吗？${query}` }] };
  await post(`${options.generationBaseUrl}/chat/completions`, request, signal).catch(() => {});
}
