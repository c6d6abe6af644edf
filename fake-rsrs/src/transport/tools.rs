//! The MCP tools. One table defines both their schemas and the commands that they run.

use serde_json::{Value, json};

use Access::{OptIn, Read, Write};
use Kind::{Choice, Consent, Count, List, NotFlag, Positional, Range, Switch, Text};

#[derive(PartialEq)]
pub enum Access {
    Read,
    Write,
    /// A write that is off unless it is allowed by name.
    OptIn,
}

/// The type of an optional property.
enum Kind {
    Text,
    /// A text that becomes a positional argument.
    Positional,
    Choice(&'static [&'static str]),
    Count,
    Range(u64, u64),
    Switch,
    /// A switch that is true by default. False gives `--no-<name>`.
    NotFlag,
    /// A switch that only the MCP server reads. It gives no flag.
    Consent,
    List,
}

const IMPORTANCE: (&str, Kind) = ("importance", Choice(&["important", "trivial"]));
const MAX_CHARS: (&str, Kind) = ("max_chars", Range(512, 12_000));
const LIMIT: (&str, Kind) = ("limit", Count);

pub struct Tool {
    pub name: &'static str,
    pub access: Access,
    description: &'static str,
    command: &'static [&'static str],
    /// The required strings. All except `parent` become positional arguments.
    required: &'static [&'static str],
    /// Optional properties, which become flags.
    optional: &'static [(&'static str, Kind)],
}

#[rustfmt::skip]
pub static TOOLS: [Tool; 18] = [
    Tool { name: "memory_status", access: Read, description: "Report the state of the memory engine.",
        command: &["status"], required: &[], optional: &[] },
    Tool { name: "memory_extract", access: Write, description: "Draw lasting facts out of diary entries.",
        command: &["extract"], required: &[],
        optional: &[("id", Text), ("dry_run", Switch), LIMIT, ("since", Text), IMPORTANCE, ("parent", Text), ("confirm", Consent)] },
    Tool { name: "memory_remember", access: Write, description: "Store a memory.",
        command: &["remember"], required: &["content"],
        optional: &[("title", Text), IMPORTANCE, ("parent", Text), ("force", Switch), ("merge_ids", Text), ("type", Text),
            ("supersedes", Text), ("see_also", List)] },
    Tool { name: "memory_recall", access: Read, description: "Search memories.",
        command: &["recall"], required: &["query"], optional: &[("related", NotFlag), LIMIT] },
    Tool { name: "memory_list", access: Read, description: "List the newest memories.",
        command: &["list"], required: &[], optional: &[LIMIT] },
    Tool { name: "memory_show", access: Read, description: "Show one memory in full.",
        command: &["show"], required: &["id"], optional: &[] },
    Tool { name: "memory_update", access: Write, description: "Change a memory.",
        command: &["update"], required: &["id"],
        optional: &[("title", Text), ("content", Text), ("tags", Text), ("kind", Text), IMPORTANCE] },
    Tool { name: "memory_attach", access: Write, description: "Put a memory beneath another.",
        command: &["attach"], required: &["id", "parent"], optional: &[] },
    Tool { name: "memory_tree", access: Read, description: "Show memories as a tree.",
        command: &["tree"], required: &[], optional: &[("from", Text), ("outline", Switch), ("depth", Count)] },
    Tool { name: "memory_history", access: Read, description: "List past changes.",
        command: &["history"], required: &[], optional: &[("id", Positional), LIMIT] },
    Tool { name: "memory_diary_search", access: Read, description: "Search the diary for fragments.",
        command: &["diary-search"], required: &["query"],
        optional: &[("limit", Range(1, 20)), MAX_CHARS, ("mode", Choice(&["lexical", "hybrid"]))] },
    Tool { name: "memory_diary_fragment", access: Read, description: "Read one diary fragment.",
        command: &["diary-fragment"], required: &["source_id", "fragment_id"], optional: &[("neighbors", Range(0, 1)), MAX_CHARS] },
    Tool { name: "memory_diary", access: Read, description: "List entries by date or substring.",
        command: &["diary"], required: &[], optional: &[LIMIT, ("date", Text), ("from", Text), ("to", Text), ("contains", Text)] },
    Tool { name: "memory_chain", access: Read, description: "Show a memory's ancestors and descendants.",
        command: &["chain"], required: &["id"], optional: &[("depth", Count)] },
    Tool { name: "memory_query_log_mark", access: Write, description: "Mark recalled memories as good or bad.",
        command: &["query-log", "mark"], required: &["ids"], optional: &[("good", Switch), ("bad", Switch)] },
    Tool { name: "memory_forget", access: OptIn, description: "Delete a memory.",
        command: &["forget"], required: &["id"], optional: &[] },
    Tool { name: "memory_restore", access: OptIn, description: "Bring a deleted memory back.",
        command: &["restore"], required: &["id"], optional: &[] },
    Tool { name: "memory_taxonomy", access: Read, description: "List the categories.",
        command: &["taxonomy", "--list"], required: &[], optional: &[] },
];

impl Tool {
    pub fn describe(&self) -> Value {
        let mut schema = json!({"type": "object", "properties": {}});
        for name in self.required {
            schema["properties"][name] = Text.schema();
        }
        for (name, kind) in self.optional {
            schema["properties"][name] = kind.schema();
        }
        if !self.required.is_empty() {
            schema["required"] = json!(self.required);
        }
        if self.is_strict() {
            schema["additionalProperties"] = json!(false);
        }
        json!({"name": self.name, "description": self.description, "inputSchema": schema})
    }

    /// Returns the command line that a call runs, or the reason why the call is refused.
    pub fn argv(&self, arguments: &Value) -> Result<Vec<String>, String> {
        let mut texts = Vec::new();
        for &name in self.required {
            let text = arguments[name].as_str().filter(|text| !text.is_empty());
            if name == "parent" {
                texts.push("--parent".to_owned());
            }
            texts.push(text.ok_or_else(|| format!("missing {name}"))?.to_owned());
        }
        self.check(arguments)?;
        let mut flags: Vec<_> =
            self.optional.iter().flat_map(|(name, kind)| kind.words(name, &arguments[name])).collect();
        if self.name == "memory_list" && flags.is_empty() {
            flags = vec!["--limit".into(), "10".into()];
        }
        let head = ["--json"].iter().chain(self.command).map(|word| word.to_string());
        // Only the strict tools protect their text from being read as a flag.
        Ok(if self.is_strict() {
            head.chain(flags).chain(["--".into()]).chain(texts).collect()
        } else {
            head.chain(texts).chain(flags).collect()
        })
    }

    /// Returns whether the tool rejects unknown and invalid properties.
    fn is_strict(&self) -> bool {
        self.command[0].starts_with("diary-")
    }

    fn check(&self, arguments: &Value) -> Result<(), String> {
        let on = |name: &str| arguments[name] == true;
        if self.name == "memory_extract" && !on("dry_run") && !on("confirm") {
            return Err("extract needs dry_run or confirm".into());
        }
        if self.name == "memory_query_log_mark" && on("good") == on("bad") {
            return Err("exactly one of good and bad must be true".into());
        }
        if !self.is_strict() {
            return Ok(());
        }
        for (name, value) in arguments.as_object().into_iter().flatten() {
            let valid = match self.optional.iter().find(|(known, _)| known == name) {
                Some((_, kind)) => kind.admits(value),
                None if name == "query" => {
                    self.required == ["query"] && value.as_str().is_some_and(|text| text.chars().count() <= 500)
                }
                None => self.required.contains(&name.as_str()),
            };
            if !valid {
                return Err(format!("invalid {name}"));
            }
        }
        Ok(())
    }
}

impl Kind {
    fn schema(&self) -> Value {
        match self {
            Text | Positional => json!({"type": "string"}),
            Choice(names) => json!({"type": "string", "enum": names}),
            Count => json!({"type": "integer"}),
            Range(least, most) => json!({"type": "integer", "minimum": least, "maximum": most}),
            Switch | Consent => json!({"type": "boolean"}),
            NotFlag => json!({"type": "boolean", "default": true}),
            List => json!({"type": "array", "items": {"type": "string"}}),
        }
    }

    /// Returns whether a strict tool accepts the value.
    fn admits(&self, value: &Value) -> bool {
        match self {
            Choice(names) => names.iter().any(|name| value == name),
            Range(least, most) => value.as_u64().is_some_and(|number| (*least..=*most).contains(&number)),
            _ => true,
        }
    }

    /// Returns the arguments for a property. An empty value, or one of the wrong type, gives none.
    fn words(&self, name: &str, value: &Value) -> Vec<String> {
        let flag = format!("--{}", name.replace('_', "-"));
        match (self, value) {
            (Text | Choice(_), Value::String(text)) if !text.is_empty() => vec![flag, text.clone()],
            (Count | Range(..), Value::Number(number)) if number.is_u64() => {
                vec![flag, number.to_string()]
            }
            (Positional, Value::String(text)) if !text.is_empty() => vec![text.clone()],
            (Switch, Value::Bool(true)) => vec![flag],
            (NotFlag, Value::Bool(false)) => vec![format!("--no-{name}")],
            (List, Value::Array(items)) if !items.is_empty() => {
                vec![flag, items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(",")]
            }
            _ => Vec::new(),
        }
    }
}
