//! The command `model engine`, which tells which embedding model is installed and in use.

use serde_json::{Value, json};

use super::Context;
use crate::envelope::Envelope;

/// The weight variants of the model BGE-M3. Only the first is installed by default.
const VARIANTS: [&str; 6] = ["quantized", "fp16", "int8", "uint8", "q4", "q4f16"];
/// The size of the first variant. The fake reports it for all of them.
const VARIANT_BYTES: u64 = 569_694_530;

/// Answers `model engine`. The variants describe only BGE-M3. Another model shows as `active_selection`.
pub fn engine(context: &Context) -> Envelope {
    let world = &context.world;
    let mut variants = Vec::new();
    for name in VARIANTS {
        let state = match (world.model, name == VARIANTS[0]) {
            (false, _) => "baseline_missing",
            (true, true) => "present",
            (true, false) => "missing",
        };
        variants.push(json!({"name": name, "size": VARIANT_BYTES, "state": state}));
    }
    let selection = if world.model_profile.is_empty() {
        Value::Null
    } else {
        json!({"model_profile": {"id": world.model_profile}, "backend_profile": {"id": "onnx", "backend": "onnx"}})
    };
    let summary = json!({
        "engine": context.args.text("ENGINE").unwrap_or("cpu"), "model": context.args.text("model").unwrap_or(VARIANTS[0]),
        "variants": variants, "active_selection": selection,
    });
    Envelope::ok("model", summary)
}
