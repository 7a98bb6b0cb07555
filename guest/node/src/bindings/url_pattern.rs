//! Compiles `URLPattern`'s patterns to JavaScript regular expressions, which the shim runs.

use rquickjs::convert::List;
use rquickjs::function::Func;
use rquickjs::{Ctx, FromJs, Object, Result, Value};
use urlpattern::quirks::{self, EcmaRegexp, StringOrInit, UrlPatternInit};
use urlpattern::{RegexSyntax, UrlPatternOptions};

/// A string, or an object of components.
struct Input(StringOrInit<'static>);

impl<'js> FromJs<'js> for Input {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let Some(object) = value.as_object() else {
            return String::from_js(ctx, value).map(|text| Input(StringOrInit::String(text.into())));
        };
        Ok(Input(StringOrInit::Init(UrlPatternInit {
            protocol: object.get("protocol")?,
            username: object.get("username")?,
            password: object.get("password")?,
            hostname: object.get("hostname")?,
            port: object.get("port")?,
            pathname: object.get("pathname")?,
            search: object.get("search")?,
            hash: object.get("hash")?,
            base_url: object.get("baseURL")?,
        })))
    }
}

type Component = List<(String, String, Vec<String>)>;

fn compile(input: Input, base: Option<String>) -> Option<List<(Vec<Component>, bool)>> {
    let init = quirks::process_construct_pattern_input(input.0, base.as_deref()).ok()?;
    let options = UrlPatternOptions { regex_syntax: RegexSyntax::EcmaScript, ignore_case: false };
    let all = quirks::parse_pattern::<EcmaRegexp>(init, options).ok()?;
    let components =
        [all.protocol, all.username, all.password, all.hostname, all.port, all.pathname, all.search, all.hash];
    let components = components.map(|each| List((each.pattern_string, each.regexp_string, each.group_name_list)));
    Some(List((components.into(), all.has_regexp_groups)))
}

fn components_of(input: Input, base: Option<String>) -> Option<Vec<String>> {
    let url = quirks::parse_match_input(quirks::process_match_input(input.0, base.as_deref()).ok()??.0)?;
    Some(vec![url.protocol, url.username, url.password, url.hostname, url.port, url.pathname, url.search, url.hash])
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    binding.set("compile", Func::from(compile))?;
    binding.set("componentsOf", Func::from(components_of))
}
