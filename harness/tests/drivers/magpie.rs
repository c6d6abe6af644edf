//! The Magpie driver keeps the host's table of hook results. Nothing is recorded of this host.

use serde_json::{Value, json};

use super::driver::{fields, play};

fn probe(source: &str, options: Value, turns: &[(&str, Option<&str>)]) -> Vec<Value> {
    play("magpie.mjs", &[("probe.mjs", source)], json!({"entry": "probe.mjs", "options": options}), turns)
}

#[test]
fn only_an_object_that_leaves_the_fixed_keys_alone_becomes_the_request() {
    // The prompt is what the hook returns, after it has edited the body.
    let source =
        "export function onRequest(body, { query }) { body.messages.at(-1).content += ' ADDED'; return eval(query) }
        export function onResponse() {}";
    let table = [
        ("body", true, true),
        ("undefined", false, true),
        ("null", false, false),
        ("[body]", false, false),
        ("({ ...body, model: 'other' })", false, false),
        ("({ ...body, tools: [] })", false, false),
        ("throw new Error()", false, false),
        ("new Promise(() => {})", false, false),
    ];
    let reports = probe(source, json!({}), &table.map(|(result, ..)| (result, None)));
    let turns: Vec<_> = reports.split(|report| report["is"] == "done").skip(2).collect();
    for ((result, edits, responds), turn) in table.into_iter().zip(turns) {
        assert_eq!(fields(turn, "seen", "text") == ["ADDED"], edits, "{result}");
        assert_eq!(fields(turn, "begin", "name").contains(&"onResponse"), responds, "{result}");
        assert_eq!((fields(turn, "asked", "is").len(), &turn[0]["limit_ms"]), (1, &json!(1000)), "{result}");
    }
}

#[test]
fn each_request_has_one_context_for_both_hooks_and_a_signal_that_ends_with_the_hook() {
    let source = "import assert from 'node:assert';
        export function onRequest(body, ctx) { assert.deepEqual(ctx.state, {}); assert.equal(ctx.query, 'hi'); ctx.state.signal = ctx.signal }
        export function onResponse(reply, ctx) { assert(ctx.state.signal.aborted && !ctx.signal.aborted && ctx.success && ctx.request.messages) }";
    let reports = probe(source, json!({"gatewayTimeoutMs": 99_000}), &[("hi", Some("ls"))]);
    assert_eq!(fields(&reports, "begin", "name"), ["import", "onRequest", "onResponse", "onRequest", "onResponse"]);
    assert_eq!(fields(&reports, "end", "ending"), ["returned"; 5]);
    assert!(reports.iter().any(|report| report["limit_ms"] == 30_000));
}

#[test]
fn text_that_is_put_back_into_an_earlier_turn_is_not_new() {
    let source = "export function onRequest(body) {
        for (const message of body.messages) if (message.role === 'user') message.content += ` for-${message.content}`;
        return body }";
    let reports =
        probe(source, json!({"gatewayTimeoutMs": 30_000}), &[("one", Some("ls")), ("two", None), ("one", None)]);
    assert_eq!(fields(&reports, "seen", "text"), ["for-one", "for-two", "for-one"]);
}
