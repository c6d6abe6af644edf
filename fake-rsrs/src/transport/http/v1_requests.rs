//! The routes of `/v1`. A request is checked, and turned into the command line that does the same.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use wiremock::Request;

use super::v1_answers::Problem;
use crate::grammar::KINDS;
use crate::world::World;

/// The id of the only space.
pub const SPACE: &str = "main";

/// What a request asks for.
pub enum Route {
    Counts,
    SyncStatus,
    Account,
    Models,
    Recall,
    Create,
    Page { skip: usize, limit: usize },
    Show,
    Update,
    Delete,
}

#[derive(Deserialize)]
struct Recall {
    query: String,
    space_id: Option<String>,
    top_k: Option<usize>,
}

/// The body that creates or changes a memory. The real Runtime ignores unknown fields too.
#[derive(Deserialize)]
struct Fields {
    space_id: Option<String>,
    title: Option<String>,
    content: Option<String>,
    parent_id: Option<String>,
    category: Option<String>,
    tags: Option<Vec<String>>,
}

/// Returns the request's route, and the arguments of its command.
pub fn translate(world: &World, http: &Request) -> Result<(Route, Vec<String>), Problem> {
    let mut query: BTreeMap<String, String> = http.url.query_pairs().into_owned().collect();
    let segments: Vec<&str> = http.url.path().split('/').skip(2).collect();
    let words = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>();
    let translated = match (http.method.as_str(), &segments[..]) {
        ("GET", ["status", "light"]) => {
            check_space(query.remove("space_id"))?;
            (Route::Counts, words(&["status"]))
        }
        ("GET", ["sync", "status"]) => (Route::SyncStatus, words(&["status"])),
        ("GET", ["host", "account"]) => (Route::Account, words(&["status"])),
        ("GET", ["models", "catalog"]) => (Route::Models, words(&["model", "engine"])),
        ("GET", ["memories"]) => (page(&mut query)?, words(&["list", &format!("--limit={}", usize::MAX)])),
        ("POST", ["memories"]) => (Route::Create, create(world, body(http)?)?),
        ("POST", ["memories", "recall"]) => (Route::Recall, recall(body(http)?)?),
        ("GET", ["memories", id]) => (Route::Show, words(&["show", existing(world, id)?])),
        ("DELETE", ["memories", id]) => (Route::Delete, words(&["forget", existing(world, id)?])),
        ("PATCH", ["memories", id]) => {
            let fields: Fields = body(http)?;
            let mut argv = words(&["update", existing(world, id)?]);
            argv.extend(checked_flags(&fields)?);
            argv.extend(fields.content.map(|content| format!("--content={content}")));
            (Route::Update, argv)
        }
        (_, ["health" | "memories"] | ["memories", _] | ["status", "light"] | ["sync", "status"]) => {
            return Err(Problem::WrongMethod);
        }
        _ => return Err(Problem::NoRoute),
    };
    if query.is_empty() { Ok(translated) } else { Err(Problem::Invalid) }
}

fn body<T: DeserializeOwned>(http: &Request) -> Result<T, Problem> {
    http.body_json().map_err(|_| Problem::Invalid)
}

fn check_space(space: Option<String>) -> Result<(), Problem> {
    if space.is_none_or(|space| space == SPACE) { Ok(()) } else { Err(Problem::NoSpace) }
}

/// Returns `id` if it is the full id of a memory. Unlike the command line, `/v1` takes no short id.
fn existing<'a>(world: &World, id: &'a str) -> Result<&'a str, Problem> {
    world.library.get(id).map(|_| id).ok_or(Problem::NoMemory)
}

fn page(query: &mut BTreeMap<String, String>) -> Result<Route, Problem> {
    check_space(query.remove("space_id"))?;
    let mut number = |name: &str, default: usize| {
        query.remove(name).map_or(Ok(default), |text| text.parse().or(Err(Problem::Invalid)))
    };
    let limit = number("limit", 50)?;
    let skip = number("cursor", 0)?;
    if (1..=200).contains(&limit) { Ok(Route::Page { skip, limit }) } else { Err(Problem::Invalid) }
}

fn recall(Recall { query, space_id, top_k }: Recall) -> Result<Vec<String>, Problem> {
    let limit = top_k.unwrap_or(10);
    if query.trim().is_empty() || !(1..=100).contains(&limit) {
        return Err(Problem::Invalid);
    }
    check_space(space_id)?;
    Ok(vec!["recall".into(), format!("--limit={limit}"), "--".into(), query])
}

/// Returns the command for a new memory, which is always important.
fn create(world: &World, fields: Fields) -> Result<Vec<String>, Problem> {
    let mut argv = vec!["remember".to_owned(), "--importance=important".to_owned()];
    argv.extend(checked_flags(&fields)?);
    if let Some(kind) = &fields.category {
        if !KINDS.contains(&kind.as_str()) {
            return Err(Problem::Invalid);
        }
        argv.push(format!("--type={kind}"));
    }
    check_space(fields.space_id)?;
    if let Some(parent) = &fields.parent_id {
        argv.push(format!("--parent={}", existing(world, parent)?));
    }
    argv.extend(["--".to_owned(), fields.content.ok_or(Problem::Invalid)?]);
    Ok(argv)
}

/// Checks the content and the tags, and returns the flags for the title and the tags.
fn checked_flags(fields: &Fields) -> Result<Vec<String>, Problem> {
    let is_bad_tag = |tag: &String| tag.is_empty() || tag.trim() != tag || tag.contains(',');
    if fields.content.as_ref().is_some_and(|text| text.trim().is_empty())
        || fields.tags.iter().flatten().any(is_bad_tag)
    {
        return Err(Problem::Invalid);
    }
    let mut flags = Vec::new();
    flags.extend(fields.title.as_ref().map(|title| format!("--title={title}")));
    flags.extend(fields.tags.as_ref().map(|tags| format!("--tags={}", tags.join(","))));
    Ok(flags)
}
