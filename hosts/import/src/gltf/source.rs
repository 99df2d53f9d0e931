//! A document with the bytes of its buffers. Each is fetched when geometry first needs it.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use data_url::DataUrl;

use super::document::{Document, item};
use super::extensions::compression_among;
use crate::error::ErrorKind::{Invalid, TooLarge, Unreadable};
use crate::error::{ImportError, Result, quoted};
use crate::folder::{ReadBeside, relative_name};

/// The most values that morph targets, skins and sparse accessors may take in all. A small file can use
/// the same ones again and again, and the limit on triangles does not bound that.
const MAX_EXTRA_VALUES: u64 = 1 << 26;

type Bytes = Rc<Vec<u8>>;

pub(super) struct Source<'a> {
    pub(super) document: &'a Document,
    binary_chunk: Option<&'a [u8]>,
    beside: ReadBeside<'a>,
    buffers: Vec<OnceCell<Bytes>>,
    /// By name, since many buffers may be one file.
    files: RefCell<BTreeMap<String, Bytes>>,
    extra_values: Cell<u64>,
}

impl<'a> Source<'a> {
    pub(super) fn new(
        document: &'a Document,
        binary_chunk: Option<&'a [u8]>,
        beside: ReadBeside<'a>,
    ) -> Self {
        let buffers = vec![OnceCell::new(); document.buffers.len()];
        let (files, extra_values) = Default::default();
        Self { document, binary_chunk, beside, buffers, files, extra_values }
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.document.buffer_views, "buffer view", index)?;
        let number = view.buffer.value();
        let buffer = self.buffer(number)?;
        let start = view.byte_offset.unwrap_or_default().0;
        let bytes = slice(buffer, start, view.byte_length.0).ok_or_else(|| {
            let size = buffer.len();
            Invalid.because(format!(
                "buffer view {index} runs past the end of buffer {number}, which has {size} bytes"
            ))
        })?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride != 0)))
    }

    fn buffer(&self, index: usize) -> Result<&[u8]> {
        let Some(uri) = &item(&self.document.buffers, "buffer", index)?.uri else {
            let chunk = self.binary_chunk.filter(|_| index == 0);
            return chunk.ok_or_else(|| self.lacks_data(format!("buffer {index}")));
        };
        if let Some(bytes) = self.buffers[index].get() {
            return Ok(bytes);
        }
        let bytes = self.fetch(uri)?;
        Ok(self.buffers[index].get_or_init(|| bytes))
    }

    fn fetch(&self, uri: &str) -> Result<Bytes> {
        if let Ok(data) = DataUrl::process(uri) {
            let damaged = |cause| Invalid.because(format!("a data URI is not base64: {cause}"));
            return Ok(Rc::new(data.decode_to_vec().map_err(damaged)?.0));
        }
        let name = relative_name(uri)?;
        if let Some(bytes) = self.files.borrow().get(&name) {
            return Ok(bytes.clone());
        }
        let failed = |cause| Unreadable.because(format!("cannot read {}: {cause}", quoted(&name)));
        let bytes = Rc::new((self.beside)(&name).map_err(failed)?);
        self.files.borrow_mut().insert(name, bytes.clone());
        Ok(bytes)
    }

    /// The error for something with no data. A compressed file leaves it so, and may fail to require its codec.
    pub(super) fn lacks_data(&self, what: String) -> ImportError {
        compression_among(&self.document.extensions_used)
            .unwrap_or_else(|| Invalid.because(format!("{what} has no data")))
    }

    /// Counts `times` times `values` against [`MAX_EXTRA_VALUES`], before they are read.
    pub(super) fn spend(&self, times: usize, values: usize) -> Result<()> {
        let cost = (times as u64).saturating_mul(values as u64);
        self.extra_values.set(self.extra_values.get().saturating_add(cost));
        if self.extra_values.get() > MAX_EXTRA_VALUES {
            return Err(TooLarge.because(format!(
                "morph targets, skins and sparse accessors take more values than the limit of \
                 {MAX_EXTRA_VALUES}"
            )));
        }
        Ok(())
    }

    pub(super) fn into_file_names(self) -> Vec<String> {
        self.files.into_inner().into_keys().collect()
    }
}

/// `None` unless all of the range is there.
pub(super) fn slice(bytes: &[u8], start: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?)
}
