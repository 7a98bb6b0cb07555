//! Failures, with Node's codes and wording.

#[derive(Debug, PartialEq)]
pub struct Failure {
    pub code: &'static str,
    pub message: String,
    /// Further properties of the error.
    pub details: Vec<(&'static str, String)>,
}

/// The end of a message that names the importer, if there is one.
pub(super) fn imported_from(importer: Option<&str>) -> String {
    importer.map(|importer| format!(" imported from {importer}")).unwrap_or_default()
}

impl Failure {
    pub(super) fn new(code: &'static str, message: String) -> Self {
        Failure { code, message, details: Vec::new() }
    }

    pub(super) fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.details.push((name, value.into()));
        self
    }

    pub(super) fn bad_specifier(specifier: &str, reason: &str, importer: Option<&str>) -> Self {
        let message = format!("Invalid module \"{specifier}\" {reason}{}", imported_from(importer));
        Failure::new("ERR_INVALID_MODULE_SPECIFIER", message)
    }

    pub(super) fn not_found(what: &str, name: &str, importer: &str) -> Self {
        Failure::new("ERR_MODULE_NOT_FOUND", format!("Cannot find {what} '{name}' imported from {importer}"))
    }

    /// Says which import led to a `package.json` that is not JSON.
    pub(super) fn while_importing(mut self, specifier: &str, importer: &str) -> Self {
        if self.code == "ERR_INVALID_PACKAGE_CONFIG" && self.message.ends_with("package.json.") {
            self.message.pop();
            self.message += &format!(" while importing \"{specifier}\" from {importer}.");
        }
        self
    }
}
