//! A level in chunks, baked as a game would ship it.

use anyhow::Result;
use backspin::geometry::{ChunkEntry, Level, Piece};
use backspin::math::Position;

use crate::{Chunk, Prop};

/// The manifest, and each chunk's level file. The files stand for the disk, so all sides read the same ones.
#[derive(Debug, Default)]
pub(in crate::host) struct Atlas {
    pub(in crate::host) manifest: Vec<ChunkEntry>,
    files: Vec<Vec<u8>>,
}

impl Atlas {
    pub(super) fn bake(chunks: impl Iterator<Item = Chunk>) -> Result<Self> {
        let mut atlas = Self::default();
        for chunk in chunks {
            let field = chunk.field();
            let solids = chunk.props.iter().map(Prop::piece);
            let pieces: Vec<_> = solids.chain([Piece::height_field(&field)]).collect();
            atlas.add(&Level::new(&pieces)?.with_origin(chunk.corner)?)?;
        }
        Ok(atlas)
    }

    /// The same chunks, which are measured `from` one place, measured from another.
    pub(super) fn moved(&self, from: Position, to: Position) -> Result<Self> {
        let mut atlas = Self::default();
        for (index, entry) in self.manifest.iter().enumerate() {
            atlas.add(&self.read(index)?.with_origin(to + (entry.origin() - from))?)?;
        }
        Ok(atlas)
    }

    pub(in crate::host) fn read(&self, index: usize) -> Result<Level<'static>> {
        Ok(Level::load(&self.files[index])?)
    }

    fn add(&mut self, chunk: &Level) -> Result<()> {
        let mut file = vec![0; chunk.saved_len()];
        chunk.save(&mut file)?;
        self.manifest.push(ChunkEntry::of(chunk));
        self.files.push(file);
        Ok(())
    }
}
