//! Build settings: those that a user gives, and those that a manifest holds.

use std::str::FromStr;

use toml::{Table, Value};
use tourlab_search::suggestion;

const PROFILE_KEYS: [&str; 8] = [
    "opt-level",
    "lto",
    "codegen-units",
    "panic",
    "overflow-checks",
    "debug-assertions",
    "debug",
    "incremental",
];

/// Changes to a revision's own release profile, as in `lto=fat -Ctarget-cpu=native`.
///
/// A `key=value` sets a key of the profile. A word that begins with a dash goes to rustc.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildSettings {
    pub(crate) profile: Vec<(String, String)>,
    pub(crate) rustc_flags: Vec<String>,
}

impl FromStr for BuildSettings {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut settings = Self::default();
        for word in text.replace("-C ", "-C").split_whitespace() {
            if word.starts_with('-') {
                settings.rustc_flags.push(word.to_owned());
                continue;
            }
            for pair in word.split(',').filter(|pair| !pair.is_empty()) {
                let (key, value) = pair
                    .split_once('=')
                    .ok_or(format!("{pair:?} is neither key=value nor a rustc flag"))?;
                if !PROFILE_KEYS.contains(&key) {
                    return Err(format!(
                        "{key:?} is no key of a Cargo profile; {}",
                        suggestion(key, PROFILE_KEYS)
                    ));
                }
                settings.profile.push((key.to_owned(), value.trim_matches('"').to_owned()));
            }
        }
        Ok(settings)
    }
}

impl BuildSettings {
    /// The profile's changes as arguments to Cargo.
    pub(crate) fn cargo_arguments(&self) -> impl Iterator<Item = String> {
        self.profile.iter().map(|(key, value)| {
            let typed = value.parse().unwrap_or_else(|_| Value::from(&**value));
            format!("--config=profile.release.{key}={typed}")
        })
    }

    /// The flags of a build of `manifest` with these settings.
    pub(crate) fn flags(&self, manifest: &str) -> Vec<String> {
        let is_kept = |flag: &String| {
            self.profile.iter().all(|(key, _)| !flag.starts_with(&format!("{key}=")))
        };
        let changed = self.profile.iter().map(|(key, value)| format!("{key}={value}"));
        profile_flags(manifest)
            .into_iter()
            .filter(is_kept)
            .chain(changed)
            .chain(self.rustc_flags.iter().cloned())
            .collect()
    }
}

/// The release profile of a workspace's manifest, as `key=value` flags.
pub fn profile_flags(manifest: &str) -> Vec<String> {
    fn flatten(key: &str, value: &Value, flags: &mut Vec<String>) {
        match value {
            Value::Table(table) => table
                .iter()
                .for_each(|(inner, value)| flatten(&format!("{key}.{inner}"), value, flags)),
            Value::String(text) => flags.push(format!("{}={text}", &key[1..])),
            other => flags.push(format!("{}={other}", &key[1..])),
        }
    }

    let mut flags = Vec::new();
    let manifest = manifest.parse::<Table>().unwrap_or_default();
    if let Some(release) = manifest
        .get("profile")
        .and_then(|profiles| profiles.get("release"))
        .filter(|release| release.is_table())
    {
        flatten("", release, &mut flags);
    }
    flags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_override_the_manifest() {
        let settings: BuildSettings =
            "lto=fat,codegen-units=1 -C target-cpu=native".parse().unwrap();
        let manifest = "[profile.release]\nlto = false\npackage.a.opt-level = 2";
        assert_eq!(
            settings.flags(manifest),
            ["package.a.opt-level=2", "lto=fat", "codegen-units=1", "-Ctarget-cpu=native"]
        );
        let arguments: Vec<_> = settings.cargo_arguments().collect();
        assert_eq!(
            arguments,
            ["--config=profile.release.lto=\"fat\"", "--config=profile.release.codegen-units=1"]
        );
    }

    #[test]
    fn a_misspelt_key_is_refused() {
        assert!("lt0=fat".parse::<BuildSettings>().unwrap_err().ends_with("did you mean lto?"));
    }
}
