//! Writes a call of each function that the header declares, for `host.c`. So a new function is fuzzed at once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use regex_lite::Regex;

const HEADER: &str = "../../ffi/include/backspin.h";
/// The fields of a height field that give its size, and the lists that are of that size.
const GRID_SIDES: [&str; 2] = ["columns", "rows"];
const GRID_LISTS: [&str; 3] = ["heights", "cells", "palette"];

/// A parameter or a field.
struct Slot {
    is_const: bool,
    base: String,
    stars: usize,
    name: String,
    array_len: Option<String>,
}

impl Slot {
    fn list(text: &str, separator: char) -> Vec<Self> {
        let form = Regex::new(r"(const )?(?:struct )?(\w+) (\**)(\w+)(?:\[(\w+)\])?").unwrap();
        let slots = text.split(separator).filter_map(|part| form.captures(part)).map(|it| Self {
            is_const: it.get(1).is_some(),
            base: it[2].into(),
            stars: it[3].len(),
            name: it[4].into(),
            array_len: it.get(5).map(|len| len.as_str().into()),
        });
        slots.collect()
    }
}

struct Header {
    handles: Vec<String>,
    /// Each is another name for an integer.
    numbers: Vec<String>,
    structs: BTreeMap<String, Vec<Slot>>,
    /// Each with what it returns, and its parameters as they are written.
    callbacks: BTreeMap<String, (String, String)>,
    functions: BTreeMap<String, (String, Vec<Slot>)>,
}

impl Header {
    fn read() -> Self {
        let text = fs::read_to_string(HEADER).unwrap();
        let code = Regex::new(r"(?:(?://|#).*|\s)+").unwrap().replace_all(&text, " ");
        let all = |form: &str| {
            let groups = |it: regex_lite::Captures| -> [String; 3] {
                [1, 2, 3].map(|group| it.get(group).map_or("", |it| it.as_str()).to_owned())
            };
            Regex::new(form)
                .unwrap()
                .captures_iter(&code)
                .map(groups)
                .collect::<Vec<_>>()
                .into_iter()
        };
        Self {
            handles: all(r"typedef struct (\w+) \w+;").map(|[name, ..]| name).collect(),
            numbers: all(r"typedef u?int\w+ (\w+);").map(|[name, ..]| name).collect(),
            structs: all(r"typedef struct (\w+) \{([^}]*)\}")
                .map(|[name, fields, _]| (name, Slot::list(&fields, ';')))
                .collect(),
            callbacks: all(r"typedef (\w+) \(\*(\w+)\)\(([^)]*)\)")
                .map(|[result, name, parameters]| (name, (result, parameters)))
                .collect(),
            functions: all(r"(\w+) \*?(bs_\w+)\(([^)]*)\)")
                .map(|[result, name, parameters]| (name, (result, Slot::list(&parameters, ','))))
                .collect(),
        }
    }

    /// An expression for `slot`, which comes between `last` and `next`.
    fn value(&self, slot: &Slot, last: Option<&Slot>, next: Option<&Slot>) -> String {
        let Slot { base, name, stars, .. } = slot;
        let is_count = |it: &Slot| it.name.ends_with("count") || it.name == "capacity";
        let pointee = last.filter(|it| it.stars == 1 && !self.handles.contains(&it.base));
        match (base.as_str(), stars, pointee.map(|it| it.base.as_str())) {
            ("BsMemory", 1, _) => {
                if slot.is_const { "&MEMORY" } else { "scratch(sizeof MEMORY)" }.into()
            }
            ("void", 1, _) if name.ends_with("user") || name == "reserved" => "NULL".into(),
            ("void", 1, _) => if slot.is_const { "bytes()" } else { "room()" }.into(),
            (_, 1, _) if self.handles.contains(base) => format!("handle(KIND_{base})"),
            ("BsVec3", 1, _) if name == "points" => "hull_points()".into(),
            (_, 1, _) => {
                let is_list = next.is_some_and(is_count) || GRID_LISTS.contains(&name.as_str());
                let count = if is_list { "MOST_ITEMS" } else { "1" };
                format!("ITEMS({base}, {count})")
            }
            (_, 2, _) => "scratch(sizeof(void *))".into(),
            ("uint32_t", _, Some("void")) if name.ends_with("len") || is_count(slot) => {
                "offered_len".into()
            }
            ("uint32_t", _, Some(other)) if name == "size" => format!("size_of(sizeof({other}))"),
            ("uint32_t", _, Some(_)) if last.is_some_and(|it| it.name == "points") => {
                "hull_point_count()".into()
            }
            ("uint32_t", _, Some(_)) if is_count(slot) => "count()".into(),
            _ if self.callbacks.contains_key(base) => format!("(one_in(4) ? NULL : stub_{base})"),
            _ if self.structs.contains_key(base) => format!("draw_{base}()"),
            _ if name.ends_with("count") => "count()".into(),
            _ if GRID_SIDES.contains(&name.as_str()) => "grid_side()".into(),
            ("float" | "double", ..) => "real()".into(),
            _ if base.ends_with("Kind") => "kind_constant()".into(),
            ("BsTime", ..) => "moment()".into(),
            _ => format!("({base})whole()"),
        }
    }

    /// A struct is one that the library gave, or its default with a few fields changed.
    fn draw_struct(&self, name: &str, fields: &[Slot]) -> String {
        let is_init = |(function, (_, slots)): &(&String, &(String, Vec<Slot>))| {
            function.ends_with("_init") && slots.len() == 2 && slots[0].base == name
        };
        let init = self.functions.iter().find(is_init).map(|it| it.0);
        let mut code = format!("static {name} draw_{name}(void) {{ {name} it = {{0}};\n");
        if fields.iter().all(|field| field.stars == 0) {
            code += &format!("if (recall(\"{name}\", &it, sizeof it)) return it;\n");
        }
        code += &init.map_or(String::new(), |init| format!("{init}(&it, sizeof it);\n"));
        for (index, field) in fields.iter().enumerate() {
            let (member, value) = (&field.name, self.value(field, None, fields.get(index + 1)));
            let is_usual = field.stars > 0
                || member.ends_with("count")
                || GRID_SIDES.contains(&member.as_str())
                || field.base.ends_with("Fn")
                || field.base.ends_with("Kind");
            let odds = if init.is_none() || is_usual { 1 } else { 12 };
            code += &match (member.as_str(), &field.array_len) {
                ("size", _) => "it.size = sizeof it;\n".into(),
                ("reserved" | "padding", _) => continue,
                ("w", _) => "it.w = 1; if (!one_in(4)) it.x = it.y = it.z = 0;\n".into(),
                ("hull", _) => format!("if (one_in(2)) it.hull = {value};\n"),
                (_, Some(len)) => {
                    format!("if (one_in(4)) it.{member}[whole() % {len}] = {value};\n")
                }
                _ => format!("if (one_in({odds})) it.{member} = {value};\n"),
            };
        }
        code + "return it; }\n"
    }

    /// A callback calls the library with what it is lent, and writes what it may.
    fn stub(&self, name: &str, result: &str, parameters: &str) -> String {
        let mut code = format!("static {result} stub_{name}({parameters}) {{\n");
        for Slot { is_const, base, stars, name, .. } in Slot::list(parameters, ',') {
            code += &match (is_const, base.as_str(), stars) {
                (_, _, 1) if self.handles.contains(&base) => {
                    format!("use_lent(KIND_{base}, (void *){name});\n")
                }
                (true, "void", 1) if name == "chunks" => "keep_recording(chunks, len);\n".into(),
                (false, "void", 1) if name != "user" => format!("*(uint8_t *){name} += byte();\n"),
                (false, _, 1) if base != "void" => {
                    format!("if (one_in(2)) *{name} = draw_{base}();\n")
                }
                _ => continue,
            };
        }
        code + match result {
            "void" => "}\n",
            "float" => "return real(); }\n",
            _ => "return whole(); }\n",
        }
    }

    fn call(&self, name: &str, result: &str, slots: &[Slot]) -> String {
        let (mut code, mut afterwards) =
            (format!("static void call_{name}(void) {{\n"), String::new());
        for (index, slot) in slots.iter().enumerate() {
            let Slot { base, name: argument, stars, .. } = slot;
            let value = self.value(slot, slots[..index].last(), slots.get(index + 1));
            code += &format!("{base} {} a_{argument} = {value};\n", "*".repeat(*stars));
            afterwards += &match (stars, slot.is_const) {
                (2, false) => format!("own(KIND_{base}, *a_{argument});"),
                (1, _) if name.ends_with("_destroy") => format!("disown(a_{argument});"),
                (1, false) if self.structs.contains_key(base) => {
                    format!("remember(\"{base}\", a_{argument}, sizeof({base}));")
                }
                (1, false) if argument == "len" && slots.iter().any(|it| it.name == "buffer") => {
                    "keep_output(a_buffer, a_len);".into()
                }
                _ => continue,
            };
        }
        let arguments: Vec<_> = slots.iter().map(|slot| format!("(a_{})", slot.name)).collect();
        let call = format!("{name}({})", arguments.join(", "));
        match result {
            "BsStatus" => format!("{code}if (is_done(\"{name}\", {call})) {{ {afterwards} }} }}\n"),
            _ => format!("{code}{call}; }}\n"),
        }
    }

    fn calls(&self) -> String {
        let mut code = String::new();
        code.extend(
            self.handles.iter().zip(1..).map(|(it, kind)| format!("#define KIND_{it} {kind}\n")),
        );
        code.extend(self.numbers.iter().map(|it| format!("#define draw_{it} draw_uint32_t\n")));
        code += &format!("#define KINDS {}\n", self.handles.len());
        code.extend(self.structs.keys().map(|it| format!("static {it} draw_{it}(void);\n")));
        code.extend(
            self.callbacks.iter().map(|(name, (result, them))| self.stub(name, result, them)),
        );
        let drawn = self.structs.iter().filter(|it| it.0 != "BsMemory");
        code.extend(drawn.map(|(name, fields)| self.draw_struct(name, fields)));
        code.extend(
            self.functions.iter().map(|(name, (result, slots))| self.call(name, result, slots)),
        );
        code += "static const Function FUNCTIONS[] = {\n";
        for (name, (_, slots)) in &self.functions {
            let kind = |stars| {
                let slot =
                    slots.iter().find(|it| it.stars == stars && self.handles.contains(&it.base));
                slot.filter(|it| stars == 1 || !it.is_const)
                    .map_or("0".into(), |it| format!("KIND_{}", it.base))
            };
            code += &format!(
                "{{call_{name}, {}, {}, {}}},\n",
                kind(1),
                kind(2),
                u8::from(name.ends_with("_destroy"))
            );
        }
        code + "};\n"
    }
}

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    fs::write(out.join("calls.inc"), Header::read().calls()).unwrap();
    cc::Build::new()
        .file("host.c")
        .include(&out)
        .include("../../ffi/include")
        .warnings(false)
        .opt_level(0)
        .compile("host");
    println!("cargo::rerun-if-changed={HEADER}\ncargo::rerun-if-changed=host.c");
}
