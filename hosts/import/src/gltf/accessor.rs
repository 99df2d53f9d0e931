//! Typed arrays in a buffer.
//!
//! The `gltf` crate's readers take only float positions, and panic on some counts and strides. These are
//! checked when they are opened, and read in any order, so a primitive pays only for the vertices that it uses.

use std::array;

use super::document::{Document, item};
use super::source::{Source, slice};
use crate::error::ErrorKind::{Invalid, TooLarge};
use crate::error::Result;
use crate::limits::MAX_VERTICES;
use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};

pub(super) type AccessorId = Index<json::Accessor>;

/// How many elements an accessor declares.
pub(super) fn count_of(document: &Document, id: AccessorId) -> Result<usize> {
    let count = item(&document.accessors, "accessor", id.value())?.count.0;
    if count > MAX_VERTICES as u64 {
        let cause = format!("accessor {id} has {count} elements, but the limit is {MAX_VERTICES}");
        return Err(TooLarge.because(cause));
    }
    Ok(count as usize)
}

/// Elements of `N` numbers each.
pub(super) struct Accessor<'a, const N: usize> {
    pub(super) count: usize,
    component: ComponentType,
    is_normalized: bool,
    /// Without it, an element that is not replaced is zero.
    dense: Option<Elements<'a, N>>,
    /// Indices in increasing order, and the elements that replace those.
    sparse: Option<(Vec<u32>, Elements<'a, N>)>,
}

impl<'a, const N: usize> Accessor<'a, N> {
    pub(super) fn open(source: &'a Source, id: AccessorId) -> Result<Self> {
        let count = count_of(source.document, id)?;
        Self::check(source, &source.document.accessors[id.value()], count)
            .map_err(|error| error.at(format_args!("accessor {id}")))
    }

    /// Opens one that must have `count` elements, as those of one primitive or of one node's instances must.
    pub(super) fn open_with_count(
        source: &'a Source,
        id: AccessorId,
        count: usize,
    ) -> Result<Self> {
        let accessor = Self::open(source, id)?;
        if accessor.count != count {
            let found = accessor.count;
            let cause = format!("accessor {id} has {found} elements, but {count} are needed");
            return Err(Invalid.because(cause));
        }
        Ok(accessor)
    }

    fn check(source: &'a Source, json: &json::Accessor, count: usize) -> Result<Self> {
        let (shape, name) = const {
            match N {
                1 => (Type::Scalar, "SCALAR"),
                3 => (Type::Vec3, "VEC3"),
                4 => (Type::Vec4, "VEC4"),
                16 => (Type::Mat4, "MAT4"),
                _ => panic!("geometry has no such elements"),
            }
        };
        if json.type_ != Valid(shape) {
            return Err(Invalid.because(format!("its type must be {name}")));
        }
        let Valid(json::accessor::GenericComponentType(component)) = json.component_type else {
            return Err(Invalid.because("its component type is not one of glTF's"));
        };
        let offset = json.byte_offset.unwrap_or_default().0;
        let dense = |view: Index<_>| Elements::new(source, view.value(), offset, component, count);
        let sparse = |sparse| replacements(source, sparse, component, count);
        Ok(Self {
            count,
            component,
            is_normalized: json.normalized,
            dense: json.buffer_view.map(dense).transpose()?,
            sparse: json.sparse.as_ref().map(sparse).transpose()?,
        })
    }

    pub(super) fn has_data(&self) -> bool {
        self.dense.is_some() || self.sparse.is_some()
    }

    pub(super) fn holds_indices(&self) -> bool {
        is_unsigned(self.component) && !self.is_normalized
    }

    /// `index` is below the count.
    pub(super) fn get(&self, index: usize) -> [f64; N] {
        let replaced = self.sparse.as_ref().and_then(|(indices, values)| {
            Some(values.get(indices.binary_search(&(index as u32)).ok()?))
        });
        let element =
            replaced.or_else(|| Some(self.dense.as_ref()?.get(index))).unwrap_or([0.0; N]);
        let largest = match self.component {
            _ if !self.is_normalized => return element,
            ComponentType::F32 => return element,
            ComponentType::I8 => f64::from(i8::MAX),
            ComponentType::U8 => f64::from(u8::MAX),
            ComponentType::I16 => f64::from(i16::MAX),
            ComponentType::U16 => f64::from(u16::MAX),
            ComponentType::U32 => f64::from(u32::MAX),
        };
        element.map(|value| if value < -largest { -1.0 } else { value / largest })
    }
}

fn is_unsigned(component: ComponentType) -> bool {
    matches!(component, ComponentType::U8 | ComponentType::U16 | ComponentType::U32)
}

fn replacements<'a, const N: usize>(
    source: &'a Source,
    Sparse { count, indices, values, .. }: &Sparse,
    component: ComponentType,
    elements: usize,
) -> Result<(Vec<u32>, Elements<'a, N>)> {
    let index_type = match indices.component_type {
        Valid(index_type) if is_unsigned(index_type.0) => index_type.0,
        _ => return Err(Invalid.because("its sparse indices are not unsigned integers")),
    };
    if count.0 > elements as u64 {
        return Err(Invalid.because("it has more sparse elements than elements"));
    }
    let count = count.0 as usize;
    source.spend(1, count)?;
    let (view, offset) = (indices.buffer_view.value(), indices.byte_offset.0);
    let indices = Elements::<1>::new(source, view, offset, index_type, count)?;
    let indices: Vec<_> = (0..count).map(|at| indices.get(at)[0] as u32).collect();
    if !indices.is_sorted_by(|a, b| a < b) || indices.last() >= Some(&(elements as u32)) {
        return Err(Invalid.because("its sparse indices must increase, and stay below its count"));
    }
    let (view, offset) = (values.buffer_view.value(), values.byte_offset.0);
    Ok((indices, Elements::new(source, view, offset, component, count)?))
}

/// Elements as a buffer view stores them.
struct Elements<'a, const N: usize> {
    bytes: &'a [u8],
    stride: usize,
    component: ComponentType,
}

impl<'a, const N: usize> Elements<'a, N> {
    fn new(
        source: &'a Source,
        view: usize,
        offset: u64,
        component: ComponentType,
        count: usize,
    ) -> Result<Self> {
        let (bytes, stride) = source.view(view)?;
        let size = N * component.size();
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(Invalid.because(format!(
                "buffer view {view} has a stride of {stride} bytes, but an element takes {size}"
            )));
        }
        let span = |gaps| (gaps as u64).saturating_mul(stride as u64).saturating_add(size as u64);
        let bytes =
            slice(bytes, offset, count.checked_sub(1).map_or(0, span)).ok_or_else(|| {
                Invalid
                    .because(format!("its {count} elements run past the end of buffer view {view}"))
            })?;
        Ok(Self { bytes, stride, component })
    }

    fn get(&self, index: usize) -> [f64; N] {
        let element = &self.bytes[index * self.stride..];
        match self.component {
            ComponentType::I8 => numbers(element, i8::from_le_bytes),
            ComponentType::U8 => numbers(element, u8::from_le_bytes),
            ComponentType::I16 => numbers(element, i16::from_le_bytes),
            ComponentType::U16 => numbers(element, u16::from_le_bytes),
            ComponentType::U32 => numbers(element, u32::from_le_bytes),
            ComponentType::F32 => numbers(element, f32::from_le_bytes),
        }
    }
}

fn numbers<const N: usize, const SIZE: usize, T: Into<f64>>(
    bytes: &[u8],
    decode: impl Fn([u8; SIZE]) -> T,
) -> [f64; N] {
    array::from_fn(|lane| decode(bytes.as_chunks().0[lane]).into())
}
