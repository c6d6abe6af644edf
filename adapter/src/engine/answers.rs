//! The meaning of the engine's answers. A value of the wrong type is never passed on.

use serde::Deserialize;
use serde_json::Value;

use super::envelope::{Answer, Envelope, NoAnswer, Status, rows};

/// A memory that a search found.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub short_id: String,
    pub title: String,
    /// The similarity score. A keyword match has no score.
    pub score: Option<f64>,
    pub superseded: bool,
}

/// The result of a search by meaning.
#[derive(Debug, PartialEq)]
pub enum Recalled {
    Hits(Vec<Hit>),
    /// The search was too slow, or the index is being built. A keyword search may still work.
    Stalled,
    Failed,
}

/// An existing memory that is similar to a new one.
#[derive(Debug, PartialEq)]
pub struct Candidate {
    pub short_id: String,
    pub description: String,
}

/// The result of storing a fact.
#[derive(Debug, PartialEq)]
pub enum Written {
    Stored {
        short_id: String,
        warning: Option<String>,
    },
    Similar(Vec<Candidate>),
    /// The engine postponed the write for a reason other than similarity.
    Postponed(String),
    SwitchedOff,
    Refused(String),
    /// The write may have been committed, because the Runtime finishes a write even if its caller has gone.
    Unknown,
}

/// The engine's state, as `status` reports it.
#[derive(Debug, PartialEq)]
pub enum Health {
    Usable { signed_in: bool, read_only: bool, records: Option<u64> },
    Unregistered,
    Locked,
    SwitchedOff,
    Unknown,
}

/// A host's instruction file, as `inject --targets` lists it.
#[derive(Deserialize)]
pub struct InstructionFile {
    /// The state of the engine's rules in the file.
    pub state: String,
    /// The file's path, which may start with `~/`.
    pub path: String,
}

impl Recalled {
    pub(super) fn read(answer: Answer) -> Self {
        match answer {
            Ok(Envelope { status: Status::Ok | Status::Skip | Status::Warn, details, .. }) => {
                Self::Hits(rows(&details).filter_map(|row| hit(row, Some(row["score"].as_f64()?))).collect())
            }
            Ok(Envelope { status: Status::Pending, .. }) | Err(NoAnswer::TimedOut) => Self::Stalled,
            _ => Self::Failed,
        }
    }

    /// Reads the answer of `POST /v1/memories/recall`.
    pub(super) fn read_v1(answer: Result<Value, NoAnswer>) -> Self {
        match answer {
            Ok(body) if body["hits"].is_array() => {
                let hits = rows(&body["hits"]).filter_map(|row| hit(&row["memory"], Some(row["score"].as_f64()?)));
                Self::Hits(hits.collect())
            }
            // This code also means that the model or the index is not ready.
            Ok(body) if body["code"] == "runtime_unavailable" => Self::Stalled,
            Err(NoAnswer::TimedOut) => Self::Stalled,
            _ => Self::Failed,
        }
    }
}

/// Returns whether the answer of `model engine` shows no variant of BGE-M3, and no other model in use.
pub(super) fn lacks_model(answer: Answer) -> bool {
    let Ok(Envelope { status: Status::Ok, summary, .. }) = answer else { return false };
    let Some(variants) = summary["variants"].as_array() else { return false };
    summary["active_selection"].is_null() && variants.iter().all(|variant| variant["state"] != "present")
}

/// Returns the important entries of a `diary` answer, which lists trivial entries too.
pub(super) fn important_entries(answer: Answer) -> Option<Vec<Hit>> {
    let envelope = answer.ok().filter(|envelope| envelope.status == Status::Ok)?;
    Some(
        rows(&envelope.details)
            .filter(|row| row["importance"] == "important")
            .filter_map(|row| hit(row, None))
            .collect(),
    )
}

impl Written {
    pub(super) fn read(answer: Answer) -> Self {
        let envelope = match answer {
            Ok(envelope) => envelope,
            Err(NoAnswer::NotStarted(error)) => {
                return Self::Refused(format!("rsrs could not be started: {error}"));
            }
            Err(NoAnswer::TimedOut | NoAnswer::Unreadable) => return Self::Unknown,
        };
        let summary = &envelope.summary;
        match (envelope.status, short_id(&summary["id"])) {
            (Status::Ok, Some(short_id)) => Self::Stored { short_id, warning: None },
            (Status::Warn, Some(short_id)) => Self::Stored { short_id, warning: Some(envelope.first_error()) },
            (Status::Ok | Status::Skip, _) if summary["mode"] == "off" => Self::SwitchedOff,
            (Status::Pending, _) => {
                let candidates: Vec<_> = rows(&envelope.items).filter_map(candidate).collect();
                if candidates.is_empty() {
                    let reason = summary["reason"].as_str().or(summary["state"].as_str());
                    Self::Postponed(reason.unwrap_or_default().to_owned())
                } else {
                    Self::Similar(candidates)
                }
            }
            (Status::Fail, _) if summary["reason"] != "request_outcome_unknown" => {
                Self::Refused(envelope.first_error())
            }
            _ => Self::Unknown,
        }
    }
}

impl Health {
    /// Returns whether the engine said that it will not save anything.
    pub fn refuses_saves(&self) -> bool {
        !matches!(self, Self::Usable { read_only: false, .. } | Self::Unknown)
    }

    pub(super) fn read(answer: Answer) -> Self {
        let Ok(Envelope { status: Status::Ok | Status::Warn, summary, .. }) = answer else {
            return Self::Unknown;
        };
        // Older engines say `ok` and newer ones say `warn` for the same state, so the summary's fields decide.
        match summary["session"]["has_session"].as_bool() {
            _ if summary["workspace"] == "off" => Self::SwitchedOff,
            None => Self::Unknown,
            Some(false) => Self::Unregistered,
            Some(true) if summary["unlocked"] == false => Self::Locked,
            Some(true) => Self::Usable {
                signed_in: summary["session"]["has_token"] == true,
                read_only: summary["workspace"] == "readonly",
                records: summary["local_alive"].as_u64(),
            },
        }
    }
}

fn hit(row: &Value, score: Option<f64>) -> Option<Hit> {
    Some(Hit {
        short_id: short_id(&row["id"])?,
        title: row["title"].as_str()?.to_owned(),
        score,
        superseded: row["superseded_by"].is_string(),
    })
}

fn candidate(item: &Value) -> Option<Candidate> {
    Some(Candidate {
        short_id: short_id(&item["name"])?,
        description: item["value"].as_str().unwrap_or_default().to_owned(),
    })
}

fn short_id(id: &Value) -> Option<String> {
    let short = id.as_str()?.get(..8)?;
    if short.bytes().all(|byte| byte.is_ascii_hexdigit()) { Some(short.to_owned()) } else { None }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn stdout_of(name: &str) -> Vec<u8> {
        let path = format!("{}/../fake-rsrs/tests/envelopes/{name}.json", env!("CARGO_MANIFEST_DIR"));
        let file: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        file["envelope"].to_string().into_bytes()
    }

    fn parse(stdout: &[u8]) -> Answer {
        Envelope::find(stdout).ok_or(NoAnswer::Unreadable)
    }

    #[test]
    fn each_write_outcome_is_told_apart() {
        let read = |name| Written::read(parse(&stdout_of(name)));
        assert_eq!(read("remember-ok"), Written::Stored { short_id: "c47be209".into(), warning: None });
        assert!(matches!(read("remember-warn"), Written::Stored { warning: Some(_), .. }));
        assert!(matches!(read("remember-pending-duplicate"), Written::Similar(all) if all[0].short_id == "3f9a1c42"));
        assert!(matches!(read("remember-pending-blocked"), Written::Postponed(_)));
        assert!(matches!(read("remember-readonly"), Written::Refused(_)));
        assert_eq!(read("remember-off"), Written::SwitchedOff);
        assert_eq!(read("remember-outcome-unknown"), Written::Unknown);
    }

    #[test]
    fn each_machine_state_is_told_apart() {
        for (name, health) in [
            ("status-local-only", Health::Usable { signed_in: false, read_only: false, records: Some(42) }),
            ("status-unregistered", Health::Unregistered),
            ("status-unregistered-early", Health::Unregistered),
            ("status-locked", Health::Locked),
            ("status-off", Health::SwitchedOff),
            ("status-busy", Health::Unknown),
        ] {
            assert_eq!(Health::read(parse(&stdout_of(name))), health, "{name}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_cut_answer_is_neither_stored_nor_refused(cut: prop::sample::Index) {
            let stdout = stdout_of("remember-ok");
            prop_assert_eq!(Written::read(parse(&stdout[..cut.index(stdout.len())])), Written::Unknown);
        }

        #[test]
        fn a_banner_changes_nothing(banner: Vec<u8>) {
            let stdout = stdout_of("recall-hit");
            let noisy = [&banner[..], b"\n", &stdout, b"\r\n", &banner].concat();
            prop_assert_eq!(Recalled::read(parse(&noisy)), Recalled::read(parse(&stdout)));
        }

        #[test]
        fn a_hit_with_a_wrong_type_is_dropped(key in "id|title|score", wrong in r#"null|true|\["x"\]|\{"x":1\}"#) {
            let mut envelope = parse(&stdout_of("recall-hit")).unwrap();
            envelope.details[0][key] = serde_json::from_str(&wrong).unwrap();
            let recalled = Recalled::read(Ok(envelope));
            prop_assert!(matches!(recalled, Recalled::Hits(hits) if hits.len() == 1 && hits[0].short_id == "a81d0e77"));
        }
    }
}
