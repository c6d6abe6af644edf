//! The arguments that the model gives to a tool of the plugin's. It reads each one's role from the tool's schema.

use serde_json::{Map, Value, json};

use super::tool_purpose::{Purpose, first_meaning, meaning_of_name, purpose_of_name};
use crate::model::OfferedTool;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The fact or the query.
    Text,
    Title,
    /// The id of a memory that exists.
    Id,
    Importance,
    /// The choice between the several things that one tool does.
    Action,
    Kind,
    Tags,
    Count,
    /// A switch that confirms the call.
    Confirmation,
    /// Something that a model asks for only when told to, such as a forced write.
    Special,
}

/// The keywords of each role. A name that has keywords of several roles has the first of these.
const ROLES: [(Role, &str); 10] = [
    (Role::Special, "force overwrite replace merge supersede supersedes skip trivial diary dry preview 强制 覆盖"),
    (Role::Id, "id ids uuid parent under anchor 父 编号"),
    (Role::Title, "title headline heading summary subject topic caption name label 标题 摘要"),
    (Role::Importance, "importance important priority weight tier level durable lasting permanent 重要 档位"),
    (Role::Action, "action operation op command mode 操作 动作"),
    (Role::Kind, "type kind category 类型 类别 分类"),
    (Role::Tags, "tag tags 标签"),
    (Role::Count, "limit count max top depth 数量 条数"),
    (Role::Confirmation, "confirm confirmed reviewed 确认"),
    (
        Role::Text,
        "content text fact facts body memory note statement detail details query keyword keywords question \
         内容 正文 事实 关键词 查询",
    ),
];

/// The values that the model has for one call.
pub struct Wish<'a> {
    pub purpose: Purpose,
    pub text: &'a str,
    pub title: &'a str,
    pub id: Option<&'a str>,
}

pub struct Filled {
    pub arguments: Value,
    /// Whether an argument got a value although its role is unknown, or its scale.
    pub guessed: bool,
}

/// One argument in a tool's schema.
struct Parameter<'a> {
    name: &'a str,
    schema: &'a Value,
    role: Option<Role>,
}

/// Returns the values of the argument that chooses what the tool does, if it has one.
pub fn actions_of(tool: &OfferedTool) -> Vec<String> {
    let parameters = parameters_of(tool);
    let action = parameters.iter().find(|parameter| parameter.role == Some(Role::Action));
    action.map(Parameter::choices).unwrap_or_default()
}

/// Fills in the arguments that the wish has a value for, and the required ones. If `all` is true, the others get a
/// plausible value too, since some hosts do not tell the model which arguments are required.
pub fn fill(tool: &OfferedTool, wish: &Wish, all: bool) -> Filled {
    let mut parameters = parameters_of(tool);
    let mut guessed = false;
    if !parameters.iter().any(|parameter| parameter.role == Some(Role::Text) && parameter.takes_text()) {
        // Each argument that may be the place for the text gets it. A title is such a place only if there is no other.
        let unknown = parameters.iter().filter(|parameter| parameter.role.is_none() && parameter.takes_text()).count();
        let replaced = if unknown == 0 { Some(Role::Title) } else { None };
        guessed = unknown > 1;
        for parameter in parameters.iter_mut().filter(|parameter| parameter.role == replaced && parameter.takes_text())
        {
            parameter.role = Some(Role::Text);
        }
    }
    let mut arguments = Map::new();
    for parameter in parameters {
        let is_required =
            tool.parameters["required"].as_array().is_some_and(|names| names.contains(&json!(parameter.name)));
        if let Some(value) = parameter.wished(wish) {
            arguments.insert(parameter.name.to_owned(), value);
        } else if all || is_required {
            guessed |= matches!(parameter.role, None | Some(Role::Importance));
            arguments.insert(parameter.name.to_owned(), parameter.plausible(wish));
        }
    }
    Filled { arguments: arguments.into(), guessed }
}

fn parameters_of(tool: &OfferedTool) -> Vec<Parameter<'_>> {
    let mut parameters = Vec::new();
    for (name, schema) in tool.parameters["properties"].as_object().into_iter().flatten() {
        let mut role = meaning_of_name(name, &ROLES);
        let listed = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        if listed.filter_map(purpose_of_name).count() > 1 {
            role = Some(Role::Action);
        }
        if role.is_none() {
            // The first clause says what the argument is. "The id of the memory" and "the memory's id" are both ids.
            let description = schema["description"].as_str().unwrap_or_default();
            let clause = description.split([',', ';', '.', '(', '，', '；', '。', '（']).next().unwrap_or_default();
            role = first_meaning(clause, &ROLES[..2]).or_else(|| first_meaning(clause, &ROLES));
        }
        parameters.push(Parameter { name, schema, role });
    }
    parameters
}

impl Parameter<'_> {
    /// Returns the JSON type. If the schema allows several, it is the first one that is not `null`.
    fn json_type(&self) -> &str {
        let listed = self.schema["type"].as_array().into_iter().flatten();
        let alternatives = self.schema["anyOf"].as_array().into_iter().flatten().map(|schema| &schema["type"]);
        let mut types = [&self.schema["type"]].into_iter().chain(listed).chain(alternatives).filter_map(Value::as_str);
        types.find(|name| *name != "null").unwrap_or("string")
    }

    fn takes_text(&self) -> bool {
        matches!(self.json_type(), "string" | "array") && self.schema["enum"].is_null()
    }

    /// Returns the values that the schema lists, or else the words of the description.
    fn choices(&self) -> Vec<String> {
        if let Some(values) = self.schema["enum"].as_array() {
            return values.iter().filter_map(Value::as_str).map(str::to_owned).collect();
        }
        let description = self.schema["description"].as_str().unwrap_or_default();
        let words = description.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }

    /// Returns the first of the `wanted` words that is among the choices.
    fn choice_among(&self, wanted: &[&str]) -> Option<Value> {
        let choices = self.choices();
        wanted.iter().find(|word| choices.iter().any(|choice| choice == *word)).map(|word| json!(word))
    }

    /// Returns the value that the model has for this argument, if it has one.
    fn wished(&self, wish: &Wish) -> Option<Value> {
        let stores = wish.purpose == Purpose::Store;
        match (self.role?, self.json_type()) {
            (Role::Text, "string") if self.takes_text() => Some(json!(wish.text)),
            (Role::Text, "array") => Some(json!([wish.text])),
            (Role::Title, "string") if stores => Some(json!(wish.title)),
            (Role::Id, "string") => wish.id.map(|id| json!(id)),
            (Role::Importance, "boolean") if stores => Some(json!(true)),
            (Role::Importance, "string") if stores => {
                self.choice_among(&["important", "high", "permanent", "durable", "long"]).or(Some(json!("important")))
            }
            (Role::Action, _) => {
                self.choices().into_iter().find(|choice| purpose_of_name(choice) == Some(wish.purpose)).map(Value::from)
            }
            _ => None,
        }
    }

    /// Returns a value for an argument that the model has no wish about.
    fn plausible(&self, wish: &Wish) -> Value {
        let is_harmless = |value: &&Value| value.as_str().and_then(purpose_of_name) != Some(Purpose::Change);
        let listed = self.schema["enum"].as_array().into_iter().flatten();
        if let Some(stated) =
            [&self.schema["default"]].into_iter().chain(listed).filter(is_harmless).find(|value| !value.is_null())
        {
            return stated.clone();
        }
        match (self.role, self.json_type()) {
            (role, "boolean") => json!(role == Some(Role::Confirmation)),
            (Some(Role::Importance), "number" | "integer") => {
                let highest_named = self.choices().iter().filter_map(|word| word.parse::<u32>().ok()).max();
                self.schema.get("maximum").cloned().unwrap_or(json!(highest_named.unwrap_or(5)))
            }
            (_, "number" | "integer") => json!(1),
            (_, "array") => json!([]),
            (_, "object") => json!({}),
            (Some(Role::Kind), _) => self.choice_among(&["decision", "context", "fact"]).unwrap_or(json!("decision")),
            (Some(Role::Tags), _) => json!("notes"),
            (Some(Role::Count), _) => json!("1"),
            (Some(Role::Id | Role::Special), _) => json!(""),
            _ => json!(wish.title),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(parameters: Value, all: bool) -> Value {
        let tool = OfferedTool { parameters, ..OfferedTool::default() };
        fill(&tool, &Wish { purpose: Purpose::Store, text: "F", title: "T", id: Some("P") }, all).arguments
    }

    #[test]
    fn arguments_are_known_by_name_or_description_and_nothing_is_forced() {
        let schema = json!({"properties": {
            "neirong": {"type": "string", "description": "要保存的内容"},
            "memoryTitle": {"type": "string"},
            "below": {"type": "string", "description": "The memory's parent."},
            "level": {"type": "string", "enum": ["low", "high"]},
            "force": {"type": "boolean"},
        }});
        let mut expected = json!({"neirong": "F", "memoryTitle": "T", "below": "P", "level": "high"});
        assert_eq!(filled(schema.clone(), false), expected);
        expected["force"] = json!(false);
        assert_eq!(filled(schema, true), expected);
    }

    #[test]
    fn a_list_of_verbs_is_the_action_whatever_its_name() {
        let schema = json!({"properties": {
            "how": {"enum": ["discard", "lookup", "memorize"]},
            "what": {"type": "string", "description": "What to keep; an id for a discard"},
        }});
        assert_eq!(filled(schema, false), json!({"how": "memorize", "what": "F"}));
    }

    #[test]
    fn a_lone_argument_gets_the_fact_and_an_action_is_chosen() {
        let schema = json!({"required": ["n"], "properties": {
            "op": {"type": "string", "description": "find, add or drop"},
            "x": {"type": ["null", "string"]},
            "n": {"type": "integer", "default": 3},
        }});
        assert_eq!(filled(schema, false), json!({"op": "add", "x": "F", "n": 3}));
    }
}
