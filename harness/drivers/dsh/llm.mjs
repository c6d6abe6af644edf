// A stub of `@deepseek-ai/dsh-llm`.

import { randomUUID } from "node:crypto";

/** @typedef {{id: string, role: string, content: {type: string, text?: string}[], source: {kind: string}}} Message */

/**
 * @param {Omit<Message, "id" | "role">} message
 * @returns {Message}
 */
export function createUserMessage(message) {
  return Object.freeze({ ...structuredClone(message), role: "user", id: randomUUID() });
}
