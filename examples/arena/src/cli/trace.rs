//! The server's positions as CSV.

use anyhow::Result;
use backspin::Tick;
use backspin::math::Position;
use backspin::world::{BodyId, World};

use super::output_file::{Destination, OutputFile};
use crate::host::Observer;
use crate::host::stage::Stage;

pub(super) struct Trace<'a> {
    file: OutputFile,
    stage: &'a Stage,
}

impl<'a> Trace<'a> {
    pub(super) fn new(destination: Destination, stage: &'a Stage) -> Result<Self> {
        let mut file = destination.open()?;
        file.write(format_args!("tick,id,x,y,z\n"))?;
        Ok(Self { file, stage })
    }

    /// Adds a row for each body.
    pub(super) fn write(
        &mut self,
        tick: Tick,
        bodies: impl Iterator<Item = (BodyId, Position)>,
    ) -> Result<()> {
        for (BodyId(id), position) in bodies {
            let [x, y, z] = self.stage.to_level(position);
            self.file.write(format_args!("{tick},{id},{x:.5},{y:.5},{z:.5}\n"))?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.file.finish()
    }
}

impl Observer for Trace<'_> {
    fn server_ticked(&mut self, world: &World, _: &[BodyId]) -> Result<()> {
        self.write(world.tick(), world.bodies().map(|body| (body.id(), body.position())))
    }
}
