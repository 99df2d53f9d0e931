//! Wavefront OBJ files, as modelling tools and people write them.
//!
//! The usual loaders give no line for an error, and cover the notches of concave faces.

mod number;
mod polygon;
mod statement;

use std::ops::Range;

use backspin::math::Position;

use crate::error::ErrorKind::{Invalid, NoSurface, TooLarge};
use crate::error::{Result, quoted};
use crate::limits::{MAX_VERTICES, check_triangles};
use crate::mesh::Label;
use crate::point::Point;
use crate::renumber::Renumberer;
use crate::{Mesh, Model};
use statement::{Statement, lines, statements};

/// Statements that do not affect collision.
const IGNORED: &str = "vt vn vp vc l p s mg mtllib maplib usemap bevel c_interp d_interp lod \
    shadow_obj trace_obj ctech stech cstype deg bmat step curv curv2 parm trim hole scrv sp end con";
const NOT_OBJ: &str = "a statement that is not part of OBJ";

/// Reads a whole file. An error names the line and the cause.
pub(crate) fn read(text: &str, max_triangles: usize) -> Result<Model> {
    let beginning = || quoted(text.trim_start().lines().next().unwrap_or_default());
    // A writer in C may include its string's terminator.
    if let Some(at) = text.strip_suffix('\0').unwrap_or(text).find('\0') {
        return Err(Invalid.because(format!(
            "line {}: found binary data, so the file is damaged, is UTF-32 or UTF-16 without a byte-order mark, \
             or is not glTF, GLB or OBJ; it begins {}",
            lines(&text[..=at]).count(),
            beginning()
        )));
    }
    let mut reader = Reader::default();
    let outcome = statements(text).try_for_each(|statement| {
        let read = reader.read(&statement);
        read.and_then(|()| check_triangles(reader.triangles, max_triangles))
            .map_err(|error| error.at(format_args!("line {}", statement.line)))
    });
    if reader.vertices.is_empty() && reader.skipped.iter().any(|lines| lines.reason == NOT_OBJ) {
        let cause = format!("the file is not glTF, GLB or OBJ; it begins {}", beginning());
        return Err(Invalid.because(cause));
    }
    outcome?;
    reader.finish()
}

struct Face {
    line: usize,
    corners: Range<usize>,
}

/// Faces that follow each other, and have one name and material.
struct Group {
    label: Label,
    faces: Range<usize>,
}

/// Lines that were skipped for one reason.
struct Skipped {
    reason: &'static str,
    first_line: usize,
    lines: usize,
}

#[derive(Default)]
struct Reader {
    vertices: Vec<Point>,
    /// Counted from 0. They are checked last, as a face may come before its vertices.
    corners: Vec<u32>,
    faces: Vec<Face>,
    groups: Vec<Group>,
    /// That of the faces to come.
    label: Label,
    /// Whether the next face begins a group, though it is not the first.
    is_relabelled: bool,
    triangles: u64,
    skipped: Vec<Skipped>,
}

impl Reader {
    fn read(&mut self, statement: &Statement) -> Result<()> {
        let &Statement { line, keyword, ref arguments, .. } = statement;
        let is = |known: &str| known.eq_ignore_ascii_case(keyword);
        if is("v") {
            if self.vertices.len() == MAX_VERTICES {
                let cause = format!("the file has more vertices than the limit of {MAX_VERTICES}");
                return Err(TooLarge.because(cause));
            }
            self.vertices.push(number::vertex(arguments)?);
        } else if is("f") || is("fo") {
            self.read_face(statement)?;
        } else if is("o") || is("g") {
            (self.label.name, self.is_relabelled) = (arguments.join(" ").into(), true);
        } else if is("usemtl") {
            (self.label.material, self.is_relabelled) = (arguments.join(" ").into(), true);
        } else if is("surf") {
            self.skip(line, "a free-form surface, which must be exported as polygons");
        } else if looks_like_data(keyword) {
            // Skipping a damaged vertex would silently renumber all that follow.
            let found = quoted(keyword);
            let cause = format!("expected `v` or `f` and then a space, but found {found}");
            return Err(Invalid.because(cause));
        } else if !IGNORED.split(' ').any(is) {
            self.skip(line, NOT_OBJ);
        }
        Ok(())
    }

    fn read_face(&mut self, statement: &Statement) -> Result<()> {
        let &Statement { line, ref arguments, is_unterminated, .. } = statement;
        let start = self.corners.len();
        for word in arguments {
            self.corners.push(number::corner(word, self.vertices.len() as u32)?);
        }
        if arguments.len() < 3 {
            if is_unterminated {
                return Err(Invalid.because("the file ends in the middle of a face"));
            }
            // Some exporters write loose edges this way.
            self.skip(line, "a face with fewer than 3 corners");
            return Ok(());
        }
        let face = self.faces.len();
        self.faces.push(Face { line, corners: start..self.corners.len() });
        self.triangles += arguments.len() as u64 - 2;
        match self.groups.last_mut() {
            Some(group) if !self.is_relabelled => group.faces.end += 1,
            _ => self.groups.push(Group { label: self.label.clone(), faces: face..face + 1 }),
        }
        self.is_relabelled = false;
        Ok(())
    }

    fn skip(&mut self, line: usize, reason: &'static str) {
        match self.skipped.iter_mut().find(|skipped| skipped.reason == reason) {
            Some(skipped) => skipped.lines += 1,
            None => self.skipped.push(Skipped { reason, first_line: line, lines: 1 }),
        }
    }

    fn finish(self) -> Result<Model> {
        let warning = |&Skipped { reason, first_line, lines }| {
            let others = if lines > 1 { format!(" (and {} more)", lines - 1) } else { "".into() };
            format!("line {first_line}: skipped {reason}{others}")
        };
        let mut warnings: Vec<_> = self.skipped.iter().map(warning).collect();
        let (mut meshes, mut renumberer) = (Vec::new(), Renumberer::default());
        for Group { label, faces } in &self.groups {
            let mut triangles = Vec::with_capacity(faces.len());
            for face in &self.faces[faces.clone()] {
                self.triangulate(face, &mut triangles)
                    .map_err(|error| error.at(format_args!("line {}", face.line)))?;
            }
            let used = renumberer.renumber(&mut triangles);
            let positions = used.iter().map(|&index| Position::from(self.vertices[index]));
            meshes.extend(Mesh::new(label.clone(), positions.collect(), triangles));
        }
        if meshes.is_empty() {
            let cause = match (self.vertices.len(), self.faces.len()) {
                (0, _) => "the file is empty: it has no vertices (`v` lines) and no faces",
                (_, 0) => "the file has vertices but no faces (`f` lines) to stand on",
                _ => "every face has zero area",
            };
            warnings.insert(0, cause.to_owned());
            return Err(NoSurface.because(warnings.join("; ")));
        }
        Ok(Model { meshes, warnings, buffer_files: Vec::new() })
    }

    fn triangulate(&self, face: &Face, out: &mut Vec<[u32; 3]>) -> Result<()> {
        let (outline, count) = (&self.corners[face.corners.clone()], self.vertices.len());
        if let Some(index) = outline.iter().find(|&&index| index as usize >= count) {
            let cause = format!("the face uses vertex {}, but the file has {count}", index + 1);
            return Err(Invalid.because(cause));
        }
        polygon::triangulate(outline, &self.vertices, out)
    }
}

fn looks_like_data(keyword: &str) -> bool {
    let rest = keyword.strip_prefix(['v', 'f', 'V', 'F']).unwrap_or(keyword);
    rest.starts_with(|first: char| first.is_ascii_digit() || "+-.,;".contains(first))
}
