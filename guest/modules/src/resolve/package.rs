//! The fields of a `package.json` that resolution reads.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Failure, Result};

pub struct Package {
    /// Without a final slash.
    pub folder: String,
    pub name: Option<String>,
    pub main: Option<String>,
    /// The `type` field, if it is `module` or `commonjs`.
    pub module_type: Option<String>,
    pub(super) exports: Option<Json>,
    pub(super) imports: Option<Json>,
}

impl Package {
    pub(super) fn parse(folder: &str, text: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(text);
        let invalid =
            || Failure::new("ERR_INVALID_PACKAGE_CONFIG", format!("Invalid package config {folder}/package.json."));
        let Ok(Json::Object(fields)) = serde_json::from_str(text.trim_start_matches('\u{feff}')) else {
            return Err(invalid());
        };
        let mut package =
            Package { folder: folder.into(), name: None, main: None, module_type: None, exports: None, imports: None };
        for (key, value) in fields {
            match (key.as_str(), value) {
                ("name", Json::Text(name)) => package.name = Some(name),
                ("main", Json::Text(main)) if !main.is_empty() => package.main = Some(main),
                ("type", Json::Text(name)) if name == "module" || name == "commonjs" => {
                    package.module_type = Some(name)
                }
                ("exports", value @ (Json::Text(_) | Json::List(_) | Json::Object(_))) => package.exports = Some(value),
                ("imports", value @ Json::Object(_)) => package.imports = Some(value),
                _ => {}
            }
        }
        Ok(package)
    }

    pub fn manifest(&self) -> String {
        format!("{}/package.json", self.folder)
    }
}

/// JSON whose objects keep their order, on which conditions depend.
pub(super) enum Json {
    Null,
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
    /// A number or a boolean, as written.
    Other(String),
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor)
    }
}

struct JsonVisitor;

macro_rules! visit_other {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E>(self, value: $type) -> std::result::Result<Json, E> {
            Ok(Json::Other(value.to_string()))
        })*
    };
}

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    visit_other!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> std::result::Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_str<E>(self, text: &str) -> std::result::Result<Json, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<Json, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<std::result::Result<_, _>>().map(Json::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> std::result::Result<Json, A::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose()).collect::<std::result::Result<_, _>>().map(Json::Object)
    }
}
