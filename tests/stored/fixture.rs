//! The files of `tests/fixtures`, and the comparison of what is read now with what was read then.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

/// Every version of the formats. The two have been raised together so far.
pub const VERSIONS: [u16; 2] = [1, 2];

/// The files of one game in one version.
#[derive(Clone, Copy, Debug)]
pub struct Fixture {
    pub version: u16,
    pub game: &'static str,
}

impl Fixture {
    pub fn all(game: &'static str) -> [Self; VERSIONS.len()] {
        VERSIONS.map(|version| Self { version, game })
    }

    /// The files of `ships`, whose types changed after the first version.
    pub const FIRST_SHIPS: Self = Self { version: 1, game: "ships" };
    pub const SHIPS: Self = Self { version: 2, game: "ships" };

    pub fn path(self, extension: &str) -> PathBuf {
        let root = env!("CARGO_MANIFEST_DIR");
        format!("{root}/tests/fixtures/v{}/{}.{extension}", self.version, self.game).into()
    }

    /// The `"world"` or the `"recording"`.
    pub fn bytes(self, extension: &str) -> Vec<u8> {
        let bytes = fs::read(self.path(extension)).unwrap();
        assert_eq!(bytes[4..6], self.version.to_le_bytes());
        bytes
    }

    /// One section of what the release that wrote the files read from them.
    pub fn rows(self, section: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.path("json")).unwrap();
        let mut sections: Value = serde_json::from_str(&text).unwrap();
        serde_json::from_value(sections[section].take()).unwrap()
    }

    /// Each number must be within `tolerance`, which is relative for numbers over 1. With zero it
    /// must be the same `f32`.
    #[track_caller]
    pub fn assert_reads(self, section: &str, now: &[Value], tolerance: f64) {
        let then = self.rows(section);
        for (now, then) in now.iter().zip(&then) {
            assert!(agree(now, then, tolerance), "{self:?}, {section}:\n now {now}\nthen {then}");
        }
        assert_eq!(now.len(), then.len(), "{self:?}, {section}");
    }

    pub fn write_rows(self, sections: &[(&str, Vec<Value>)]) {
        let section = |(name, rows): &(&str, Vec<Value>)| {
            let rows: Vec<_> = rows.iter().map(|row| shortened(row).to_string()).collect();
            format!("\"{name}\": [\n{}\n]", rows.join(",\n"))
        };
        let sections: Vec<_> = sections.iter().map(section).collect();
        fs::write(self.path("json"), format!("{{\n{}\n}}\n", sections.join(",\n"))).unwrap();
    }
}

/// A type may have gained members since, but it must not have lost one.
pub fn agree(now: &Value, then: &Value, tolerance: f64) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then
            .iter()
            .all(|(name, then)| now.get(name).is_some_and(|now| agree(now, then, tolerance))),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(a, b)| agree(a, b, tolerance))
        }
        (Value::Number(now), Value::Number(then)) if then.is_f64() => {
            let [now, then] = [now, then].map(|number| number.as_f64().unwrap());
            now as f32 == then as f32 || (now - then).abs() <= tolerance * then.abs().max(1.0)
        }
        _ => now == then,
    }
}

/// The value with each float cut to the digits of an `f32`.
fn shortened(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            members.iter().map(|(k, it)| (k.clone(), shortened(it))).collect()
        }
        Value::Array(items) => items.iter().map(shortened).collect(),
        Value::Number(number) if number.is_f64() => {
            (number.as_f64().unwrap() as f32).to_string().parse::<f64>().unwrap().into()
        }
        _ => value.clone(),
    }
}
