//! The layout of each datagram and reliable message. Nothing here knows a connection's state.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::channel::Segment;
use super::clock::Echo;
use super::record::read_input;
use super::wire::{NoRoom, PacketError, Reader, Writer, open, require};
use crate::Tick;
use crate::game::MAX_INPUT_LEN;
use crate::math::Pose;
use crate::world::BodyId;

const HELLO: u8 = 0;
const REPORT: u8 = 1;
const UPDATE: u8 = 2;

/// A report carries at most this many inputs, which fit a datagram at their longest.
pub(super) const MAX_INPUTS: usize = 32;
/// The most that [`write_pose`] writes.
pub(super) const MAX_POSE_LEN: usize = 5 + 7 * 4;

/// A datagram from a client.
pub(super) enum Upward<Input> {
    Hello(Hello),
    Report(Report<Input>),
}

/// What a client sends until the server answers.
pub(super) struct Hello {
    pub(super) stamp: u32,
    /// How many bodies the client has room for.
    pub(super) visible: u32,
    /// How many kinds it has room for.
    pub(super) kinds: u32,
}

/// What a client sends from then on. Every field may be applied twice or out of order.
pub(super) struct Report<Input> {
    pub(super) session: u16,
    pub(super) stamp: u32,
    pub(super) stream_received: u32,
    pub(super) newest_snapshot: Option<Tick>,
    /// The tick of the first of `inputs`. Each later one is for the tick before.
    pub(super) newest_input: Tick,
    pub(super) inputs: heapless::Vec<Input, MAX_INPUTS>,
}

impl<Input: Copy + Serialize + DeserializeOwned> Upward<Input> {
    pub(super) fn write(&self, out: &mut Writer<'_>) -> Result<(), NoRoom> {
        match self {
            Self::Hello(hello) => {
                out.u8(HELLO)?;
                out.u32(hello.stamp)?;
                out.value(&(hello.visible, hello.kinds))
            }
            Self::Report(report) => {
                out.u8(REPORT)?;
                out.u16(report.session)?;
                out.u32(report.stamp)?;
                out.value(&(report.stream_received, report.newest_snapshot))?;
                out.u32(report.newest_input.0)?;
                report.inputs.chunk_by(same_bytes).try_for_each(|run| {
                    out.u8(run.len() as u8)?;
                    out.value(&run[0])
                })
            }
        }
    }

    pub(super) fn read(datagram: &[u8]) -> Result<Self, PacketError> {
        let mut from = open(datagram)?;
        let packet = match from.u8()? {
            HELLO => {
                let stamp = from.u32()?;
                let (visible, kinds) = from.value("capacity")?;
                Self::Hello(Hello { stamp, visible, kinds })
            }
            REPORT => Self::Report(Report {
                session: from.u16()?,
                stamp: from.u32()?,
                stream_received: from.value("stream acknowledgement")?,
                newest_snapshot: from.value("snapshot acknowledgement")?,
                newest_input: from.tick()?,
                inputs: read_runs(&mut from)?,
            }),
            _ => return Err(PacketError::Malformed("type")),
        };
        from.finish()?;
        Ok(packet)
    }
}

/// Whether two inputs are the same to the bit, which `==` does not say of floats.
pub(super) fn same_bytes<Input: Serialize>(a: &Input, b: &Input) -> bool {
    let [mut first, mut second] = [[0; MAX_INPUT_LEN]; 2];
    postcard::to_slice(a, &mut first).ok() == postcard::to_slice(b, &mut second).ok()
}

fn read_runs<Input: Copy + Serialize + DeserializeOwned>(
    from: &mut Reader<'_>,
) -> Result<heapless::Vec<Input, MAX_INPUTS>, PacketError> {
    let mut inputs = heapless::Vec::new();
    while !from.is_empty() {
        let (count, input) = (usize::from(from.u8()?), read_input(from)?);
        require(count > 0 && inputs.resize(inputs.len() + count, input).is_ok(), "input count")?;
    }
    Ok(inputs)
}

/// A datagram from the server: a header, a snapshot section, a stream section, and then poses.
/// Each of the last three may be empty.
pub(super) struct Update<'a> {
    pub(super) session: u16,
    pub(super) echo: Echo,
    pub(super) snapshot: Reader<'a>,
    pub(super) segment: Option<Segment<'a>>,
    poses: Reader<'a>,
}

impl<'a> Update<'a> {
    pub(super) fn write_header(
        session: u16,
        echo: &Echo,
        out: &mut Writer<'_>,
    ) -> Result<(), NoRoom> {
        out.u8(UPDATE)?;
        out.u16(session)?;
        echo.write(out)
    }

    pub(super) fn read(datagram: &'a [u8]) -> Result<Self, PacketError> {
        let mut from = open(datagram)?;
        require(from.u8()? == UPDATE, "type")?;
        let update = Self {
            session: from.u16()?,
            echo: Echo::read(&mut from)?,
            snapshot: from.section()?,
            segment: Segment::read(from.section()?)?,
            poses: from.clone(),
        };
        while !from.is_empty() {
            read_pose(&mut from)?;
        }
        Ok(update)
    }

    /// The bodies that the peer only sees, at the snapshot's tick.
    pub(super) fn poses(&self) -> impl Iterator<Item = (BodyId, Pose)> {
        let mut from = self.poses.clone();
        core::iter::from_fn(move || read_pose(&mut from).ok())
    }
}

pub(super) fn write_pose(id: BodyId, pose: &Pose, out: &mut Writer<'_>) -> Result<(), NoRoom> {
    out.value(&(id.0, pose.position.to_array(), pose.rotation.to_array()))
}

fn read_pose(from: &mut Reader<'_>) -> Result<(BodyId, Pose), PacketError> {
    let (id, position, rotation): (u32, [f32; 3], [f32; 4]) = from.value("pose")?;
    let pose = Pose::new(position.into(), rotation.into());
    require(pose.check().is_ok(), "pose")?;
    Ok((BodyId(id), pose))
}

/// A reliable message from the server. A slot is a place in the client's pool of kinds, which the
/// server manages. The order of the variants is part of the format.
#[derive(Serialize, Deserialize)]
pub(super) enum Message<Kind> {
    Kind { slot: u32, kind: Kind },
    Enter { id: u32, slot: u32 },
    Leave { id: u32 },
}
