// Answers each hook as the probe in the recording did, and throws if it is given other fields than that one was.

import assert from "node:assert";

import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";

const keys = (object) => Object.keys(object).sort();

export default definePluginEntry({
  id: "probe",
  register(api) {
    const recorded = api.pluginConfig;
    for (const name of new Set(recorded.map((line) => line.name))) {
      api.on(name, (event, ctx) => {
        const line = recorded.shift();
        if (line.threw) throw new Error("as recorded");
        if (line.args) assert.deepEqual(keys(event), keys(line.args));
        if (line.ctx) assert.deepEqual(keys(ctx), keys(line.ctx));
        return line.returned;
      });
    }
  },
});
