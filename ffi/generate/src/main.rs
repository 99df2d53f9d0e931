//! Writes `backspin.h`, `Backspin.cs` and `Handles.cs` under the folder that it is given.
//!
//! cbindgen and csbindgen do the work. Neither knows the crate's pointer types, or that some of the
//! Rust API's plain structs cross as they are, so both read a copy of the source that spells those out.

mod handles;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use quote::{ToTokens, format_ident};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, GenericArgument, Item, PathArguments, Type, Visibility, parse_quote};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// The order of the header. Each is a file or a folder of `ffi/src`.
const SECTIONS: [&str; 9] =
    ["boundary", "version.rs", "math", "parts", "world", "control", "net", "replay", "engine"];
/// The `repr(C)` structs of the Rust API, by the files that have them.
const SHARED: [(&str, &str); 8] = [
    ("Vec3", "math/vec3.rs"),
    ("Quat", "math/quat.rs"),
    ("Pose", "math/pose.rs"),
    ("Position", "math/position.rs"),
    ("WorldPose", "math/world_pose.rs"),
    ("Motion", "dynamics/motion.rs"),
    ("Aabb", "geometry/aabb.rs"),
    ("Layers", "geometry/layers.rs"),
];
/// Its `repr(transparent)` numbers, which the crate gives C names of their own.
const NUMBERS: [&str; 2] = ["Tick", "BodyId"];

fn main() -> Outcome {
    let out = PathBuf::from(env::args_os().nth(1).ok_or("usage: backspin-generate FOLDER")?);
    let ffi = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut items = Vec::new();
    for (name, file) in SHARED {
        items.push(shared_struct(name, &ffi.join("../src").join(file))?);
    }
    for section in SECTIONS {
        collect(&ffi.join("src").join(section), &mut items)?;
    }
    items.iter_mut().for_each(|item| SpellOut.visit_item_mut(item));

    let link_names: Vec<_> = items.iter_mut().filter_map(take_link_name).collect();

    let scratch = ffi.join("generate/target/exports.rs");
    for folder in [ffi.join("generate/target"), out.join("include"), out.join("csharp/Runtime")] {
        fs::create_dir_all(folder)?;
    }
    write_source(&scratch, items.iter().cloned().map(typed_for_c))?;
    let mut config = cbindgen::Config::from_file(ffi.join("generate/cbindgen.toml"))?;
    config.export.include = items.iter().filter_map(name_of).collect();
    let defines: String =
        link_names.iter().map(|(name, link)| format!("\n#define {name} {link}")).collect();
    config.after_includes = config.after_includes.map(|comment| comment + &defines);
    let header = cbindgen::Builder::new().with_config(config).with_src(&scratch).generate()?;
    header.write_to_file(out.join("include/backspin.h"));
    write_csharp(&items, &link_names, &scratch, &out.join("csharp/Runtime/Backspin.cs"))
}

fn parse(file: &Path) -> Outcome<Vec<Item>> {
    Ok(syn::parse_file(&fs::read_to_string(file)?)?.items)
}

fn write_source(file: &Path, items: impl Iterator<Item = Item>) -> Outcome {
    Ok(fs::write(
        file,
        items.map(|item| item.to_token_stream().to_string() + "\n").collect::<String>(),
    )?)
}

/// The name of a public item that C might see.
fn name_of(item: &Item) -> Option<String> {
    let (visibility, name) = match item {
        Item::Const(item) => (&item.vis, &item.ident),
        Item::Fn(item) => (&item.vis, &item.sig.ident),
        Item::Struct(item) => (&item.vis, &item.ident),
        Item::Type(item) => (&item.vis, &item.ident),
        _ => return None,
    };
    matches!(visibility, Visibility::Public(_)).then(|| name.to_string())
}

/// A struct of the Rust API under its C name, with the first paragraph of its documentation.
fn shared_struct(name: &str, file: &Path) -> Outcome<Item> {
    let found = parse(file)?.into_iter().find(|item| name_of(item).is_some_and(|it| it == name));
    let Some(Item::Struct(mut item)) = found else {
        return Err(format!("{name} has moved").into());
    };
    let is_repr_c = item.attrs.contains(&parse_quote!(#[repr(C)]));
    let is_prose = |attribute: &syn::Attribute| {
        attribute.path().is_ident("doc") && *attribute != parse_quote!(#[doc = ""])
    };
    item.attrs = item.attrs.into_iter().take_while(is_prose).collect();
    item.attrs.push(parse_quote!(#[repr(C)]));
    item.ident = format_ident!("Bs{name}");
    if is_repr_c { Ok(item.into()) } else { Err(format!("{name} is no longer repr(C)").into()) }
}

/// Adds the public items under `path` whose names have the prefix.
fn collect(path: &Path, items: &mut Vec<Item>) -> Outcome {
    if path.is_dir() {
        let mut files =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
        files.sort();
        return files.iter().try_for_each(|file| collect(file, items));
    }
    let is_exported = |name: String| ["bs_", "Bs", "BS_"].iter().any(|it| name.starts_with(it));
    items.extend(parse(path)?.into_iter().filter(|item| name_of(item).is_some_and(is_exported)));
    Ok(())
}

/// The name of a function that is exported under another, and that one. Both generators would show
/// hosts the exported name, so the function is made to look like the rest.
fn take_link_name(item: &mut Item) -> Option<(String, String)> {
    let Item::Fn(function) = item else { return None };
    let name = function.sig.ident.to_string();
    let link = format!("{name}_abi2");
    let renaming: syn::Attribute = parse_quote!(#[unsafe(export_name = #link)]);
    *function.attrs.iter_mut().find(|attribute| **attribute == renaming)? =
        parse_quote!(#[unsafe(no_mangle)]);
    Some((name, link))
}

struct SpellOut;

impl VisitMut for SpellOut {
    fn visit_type_mut(&mut self, whole: &mut Type) {
        visit_mut::visit_type_mut(self, whole);
        let Type::Path(path) = whole else { return };
        let Some(last) = path.path.segments.last_mut() else { return };
        let name = last.ident.to_string();
        if let PathArguments::AngleBracketed(arguments) = &last.arguments
            && let Some(GenericArgument::Type(target)) = arguments.args.first()
        {
            match name.as_str() {
                "In" | "Ref" => *whole = parse_quote!(*const #target),
                "Out" | "InOut" | "Mut" => *whole = parse_quote!(*mut #target),
                _ => {}
            }
        } else if SHARED.iter().any(|(shared, _)| *shared == name) || NUMBERS.contains(&&*name) {
            last.ident = format_ident!("Bs{name}");
        }
    }
}

/// A bare number is an `int` to C if it fits, so `10 * BS_SECOND` would overflow, and a `long` if not.
/// Such constants are cast to their types. The rest stay bare, so that `#if` can read them.
fn typed_for_c(mut item: Item) -> Item {
    if let Item::Const(syn::ItemConst { ty, expr, .. }) = &mut item {
        let is_wide = matches!(&**expr, Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) if number.base10_parse::<i32>().is_err());
        if is_wide || **ty == parse_quote!(u64) {
            **expr = parse_quote!(#expr as #ty);
        }
    }
    item
}

/// The bindings keep to C# 7 and to blittable types, for Mono and IL2CPP. So a callback is an `IntPtr`,
/// beside a delegate type of its name. csbindgen writes neither named delegates nor negative
/// constants. It is given functions and positive constants in their place, which are then put right.
fn write_csharp(
    items: &[Item],
    link_names: &[(String, String)],
    scratch: &Path,
    file: &Path,
) -> Outcome {
    let (mut source, mut repairs) = (Vec::new(), Vec::new());
    let entry_point = |name| format!("EntryPoint = \"{name}\"");
    repairs.extend(link_names.iter().map(|(name, link)| (entry_point(name), entry_point(link))));
    for mut item in items.iter().cloned() {
        if let Item::Type(alias) = &mut item
            && let Some(callback) = callback_of(&alias.ty)
        {
            let (docs, name) = (&alias.attrs, &alias.ident);
            let (inputs, output) = (&callback.inputs, &callback.output);
            source.push(
                parse_quote!(#(#docs)* #[no_mangle] pub extern "C" fn #name(#inputs) #output {}),
            );
            let import = format!(
                "[DllImport(__DllName, EntryPoint = \"{name}\", CallingConvention = \
                 CallingConvention.Cdecl, ExactSpelling = true)]\n        public static extern"
            );
            let delegate =
                "[UnmanagedFunctionPointer(CallingConvention.Cdecl)]\n        public delegate";
            repairs.push((import, delegate.to_owned()));
            *alias.ty = parse_quote!(isize);
        } else if let Item::Const(constant) = &mut item
            && let Expr::Unary(negative) = &*constant.expr
        {
            repairs.push((format!(" {} = ", constant.ident), format!(" {} = -", constant.ident)));
            constant.expr = negative.expr.clone();
        }
        source.push(item);
    }
    write_source(scratch, source.into_iter())?;
    csbindgen::Builder::default()
        .input_extern_file(scratch)
        .csharp_namespace("Backspin")
        .csharp_class_name("Native")
        .csharp_class_accessibility("public")
        .csharp_dll_name("backspin")
        .csharp_dll_name_if(
            "(UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS || UNITY_WEBGL) && !UNITY_EDITOR",
            "__Internal",
        )
        .csharp_use_function_pointer(false)
        .csharp_use_nint_types(false)
        .csharp_generate_const_filter(|_| true)
        .generate_csharp_file(file)?;

    let mut text = fs::read_to_string(file)?;
    for (wrong, right) in repairs {
        if !text.contains(&wrong) {
            return Err(format!("csbindgen no longer writes `{wrong}`").into());
        }
        text = text.replace(&wrong, &right);
    }
    fs::write(file.with_file_name("Handles.cs"), handles::write(&text)?)?;
    Ok(fs::write(file, text)?)
}

/// The function in `Option<fn>`.
fn callback_of(alias: &Type) -> Option<syn::TypeBareFn> {
    let Type::Path(path) = alias else { return None };
    let PathArguments::AngleBracketed(arguments) = &path.path.segments.last()?.arguments else {
        return None;
    };
    match arguments.args.first()? {
        GenericArgument::Type(Type::BareFn(callback)) => Some(callback.clone()),
        _ => None,
    }
}
