//! One body of the pose track: its pose on a grid, coded against where it would have coasted to.

use core::array::from_fn;

use serde::{Deserialize, Serialize};

use super::layout::IdRun;
use crate::format::{Reader, Writer};
use crate::math::{Position, Quat, WorldPose, round};
use crate::world::{BodyId, Shown, between_ticks};

/// Steps in a metre, and in a quaternion's unit: half a step is 0.5 mm, and at most 0.12°.
const STEPS: f32 = 1024.0;

// The bits of an entry's flags.
pub(super) const IS_TELEPORTED: u8 = 1 << 0;
pub(super) const HAS_STATE: u8 = 1 << 1;
pub(super) const HAS_SECTOR: u8 = 1 << 2;

/// A position and then a rotation, in steps. All sums of them wrap.
type Point = [i32; 7];

/// A body's place in the track, which coasts from one frame to the next.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Trace {
    point: Point,
    stride: Point,
    /// The [sector](Position::to_grid) that the point is in.
    sector: [i8; 3],
    /// It has had an entry since the last keyframe.
    pub(super) is_known: bool,
    teleports: u8,
}

/// What one frame says of a body that did not simply coast.
pub(super) struct PoseDelta<'b> {
    pub(super) id: BodyId,
    pub(super) is_teleported: bool,
    pub(super) error: Point,
    pub(super) sector: Option<[i8; 3]>,
    pub(super) state: Option<Reader<'b>>,
}

impl Trace {
    pub(super) const NEW: Self =
        Self { point: [0; 7], stride: [0; 7], sector: [0; 3], is_known: false, teleports: 0 };

    pub(super) fn restart(&mut self) {
        *self = Self { teleports: self.teleports, ..Self::NEW };
    }

    /// Each frame starts with this.
    pub(super) fn coast(&mut self) {
        self.point = plus(self.point, self.stride);
    }

    pub(super) fn correct(&mut self, entry: &PoseDelta<'_>) {
        let is_continuous = self.is_known && !entry.is_teleported;
        self.point = plus(self.point, entry.error);
        self.stride = if is_continuous { plus(self.stride, entry.error) } else { [0; 7] };
        self.sector = entry.sector.unwrap_or(self.sector);
        self.teleports = self.teleports.wrapping_add(entry.is_teleported.into());
        self.is_known = true;
    }

    pub(super) fn shown(&self) -> Option<Shown> {
        let [x, y, z, rotation @ ..] = self.point;
        let position = Position::from_grid((self.sector, [x, y, z]), STEPS);
        let rotation = rotation.map(|steps| steps as f32 / STEPS);
        let pose =
            WorldPose::new(position, Quat::from(rotation).try_normalize().unwrap_or_default());
        self.is_known.then_some(Shown { pose, teleports: self.teleports })
    }

    /// Goes on to the next frame, and writes an entry unless the body has simply coasted.
    pub(super) fn write_entry(
        &mut self,
        (id, Shown { pose, teleports }): (BodyId, Shown),
        state: Option<&[u8]>,
        ids: &mut IdRun,
        out: &mut Writer<'_>,
    ) {
        self.coast();
        self.write_error((id, self.error_to(&pose), teleports), state, ids, out);
    }

    /// As [`write_entry`](Self::write_entry), for a frame of one body, which is exactly where `source` is.
    pub(super) fn write_copy(&mut self, id: BodyId, source: &Self, out: &mut Writer<'_>) {
        self.coast();
        let error = from_fn(|at| source.point[at].wrapping_sub(self.point[at]));
        self.write_error(
            (id, (source.sector, error), source.teleports),
            None,
            &mut IdRun::default(),
            out,
        );
    }

    fn write_error(
        &mut self,
        (id, (sector, error), teleports): (BodyId, ([i8; 3], Point), u8),
        state: Option<&[u8]>,
        ids: &mut IdRun,
        out: &mut Writer<'_>,
    ) {
        let is_teleported = self.teleports != teleports;
        let sector = Some(sector).filter(|&sector| sector != self.sector);
        let flags = if is_teleported { IS_TELEPORTED } else { 0 }
            | if state.is_some() { HAS_STATE } else { 0 }
            | if sector.is_some() { HAS_SECTOR } else { 0 };
        if flags == 0 && error == [0; 7] {
            return;
        }
        ids.write(id, out);
        out.put(&(flags, error));
        sector.inspect(|sector| out.put(sector));
        if let Some(state) = state {
            out.section(|out| out.bytes(state));
        }
        self.correct(&PoseDelta { id, is_teleported, error, sector, state: None });
        self.teleports = teleports;
    }

    /// The sector of `pose`, and the steps from here to there, by whichever of its two quaternions is nearer.
    fn error_to(&self, pose: &WorldPose) -> ([i8; 3], Point) {
        let (sector, [x, y, z]) = pose.position.to_grid(STEPS);
        let [i, j, k, w] = pose.rotation.to_array().map(|value| round(value * STEPS) as i32);
        let mut target = [x, y, z, i, j, k, w];
        let dot: i64 = (3..7).map(|at| i64::from(target[at]) * i64::from(self.point[at])).sum();
        if dot < 0 {
            target[3..].iter_mut().for_each(|steps| *steps = -*steps);
        }
        (sector, from_fn(|at| target[at].wrapping_sub(self.point[at])))
    }
}

fn plus(a: Point, b: Point) -> Point {
    from_fn(|at| a[at].wrapping_add(b[at]))
}

/// A body's poses at the last two ticks that a playback stopped at, if it was there.
#[derive(Clone, Copy, Debug)]
pub(super) struct LastPoses(pub(super) Option<[Shown; 2]>);

impl LastPoses {
    pub(super) const NONE: Self = Self(None);

    pub(super) fn push(&mut self, latest: Option<Shown>) {
        self.0 = latest.map(|latest| [self.0.map_or(latest, |[_, previous]| previous), latest]);
    }

    pub(super) fn pose(&self, fraction: f32) -> Option<WorldPose> {
        let [previous, latest] = self.0?;
        // Blending rounds, and a playback that stands on a tick shows that tick's very bits.
        Some(if fraction < 1.0 { between_ticks(previous, latest, fraction) } else { latest }.pose)
    }
}
