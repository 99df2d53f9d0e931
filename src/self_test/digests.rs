//! Written by `tests/cross/run --renew`.

pub(super) const DIGESTS: [u64; 6] = [
    0x1776_db50_48c0_35e5, // maths
    0x8e4c_ed68_92be_6168, // balls
    0x625e_3781_9ee5_7fe7, // boxes
    0x2c66_b41f_4038_a783, // damping
    0x75a2_3544_d332_f5bb, // skater
    0x4e8b_db77_82f2_dc2a, // allocator
];
