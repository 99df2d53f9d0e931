//! The datagrams between a replicator and a replica.

use super::ReplicationConfig;
use crate::Tick;
use crate::format::{Reader, Writer};
use crate::net::PartError;
use crate::net::transport::report::Acknowledgement;
use crate::net::transport::route::{RECEIPT, SNAPSHOT, open_as};
use crate::net::transport::session::Session;

/// A segment of the notices follows it, and then the updates.
pub(super) struct SnapshotHeader {
    pub(super) session: Session,
    pub(super) number: u32,
    pub(super) tick: Tick,
}

impl SnapshotHeader {
    pub(super) fn write(&self, config: &ReplicationConfig, out: &mut Writer<'_>) {
        out.put(&SNAPSHOT);
        out.u16(config.terms());
        self.session.write(out);
        out.put(&(self.number, self.tick));
    }

    pub(super) fn read<'d>(
        config: &ReplicationConfig,
        datagram: &'d [u8],
    ) -> Result<(Self, Reader<'d>), PartError> {
        let mut from = open_as(SNAPSHOT, datagram, config.max_datagram)?;
        if from.u16()? != config.terms() {
            return Err(PartError::OtherSettings);
        }
        let session = Session::read(&mut from)?;
        let (number, tick) = from.value("header")?;
        Ok((Self { session, number, tick }, from))
    }
}

/// What a replica has applied.
pub(super) struct Receipt {
    pub(super) session: Session,
    pub(super) snapshots: Acknowledgement,
    /// The bytes of the notices.
    pub(super) notices: u32,
}

impl Receipt {
    pub(super) fn write(&self, out: &mut Writer<'_>) {
        out.put(&RECEIPT);
        self.session.write(out);
        out.put(&(self.snapshots, self.notices));
    }

    pub(super) fn read(config: &ReplicationConfig, datagram: &[u8]) -> Result<Self, PartError> {
        let mut from = open_as(RECEIPT, datagram, config.max_datagram)?;
        let session = Session::read(&mut from)?;
        let (snapshots, notices) = from.only_value("acknowledgement")?;
        Ok(Self { session, snapshots, notices })
    }
}
