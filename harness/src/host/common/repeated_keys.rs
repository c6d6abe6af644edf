//! The search for keys that stand twice in a JSON object. JavaScript keeps the last one, and Rust may refuse the text.

use std::collections::HashSet;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

/// Returns the path of each repeated key, as the keys that lead to it. Lists add nothing to a path. Invalid JSON has no
/// repeated keys.
pub fn repeated_keys(json: &str) -> Vec<Vec<String>> {
    serde_json::from_str::<Paths>(json.trim_start_matches('\u{feff}')).unwrap_or_default().0
}

/// The paths of the repeated keys in one JSON value. It is its own visitor.
#[derive(Default)]
struct Paths(Vec<Vec<String>>);

impl<'de> Deserialize<'de> for Paths {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Paths {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any JSON value")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some((key, inner)) = members.next_entry::<String, Self>()? {
            self.0.extend(inner.0.into_iter().map(|path| [vec![key.clone()], path].concat()));
            if !seen.insert(key.clone()) {
                self.0.push(vec![key]);
            }
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(inner) = items.next_element::<Self>()? {
            self.0.extend(inner.0);
        }
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }
}
