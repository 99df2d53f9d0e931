//! What stands before a link: a queue, a pause, or a forger.

use std::collections::VecDeque;
use std::time::Duration;

use backspin::net::Link;

/// Takes a datagram, which it may change, and the time. Returns when that goes on, if at all.
type Rule = Box<dyn FnMut(&mut Vec<u8>, Duration) -> Option<Duration>>;

/// It keeps the order of its datagrams.
pub struct Gate {
    rule: Rule,
    waiting: VecDeque<(Duration, Vec<u8>)>,
}

impl Gate {
    pub fn open() -> Self {
        Self { rule: Box::new(|_, now| Some(now)), waiting: VecDeque::new() }
    }

    pub fn set(&mut self, rule: impl FnMut(&mut Vec<u8>, Duration) -> Option<Duration> + 'static) {
        self.rule = Box::new(rule);
    }

    /// Makes it a line of `kbit_s`, which drops what would wait longer than `queue`.
    pub fn throttle(&mut self, kbit_s: u32, queue: Duration) {
        const UDP_AND_IP: u32 = 28;
        let mut free_at = Duration::ZERO;
        self.set(move |bytes, now| {
            (free_at < now + queue).then(|| {
                let bits = 8 * (bytes.len() as u32 + UDP_AND_IP);
                free_at = free_at.max(now) + Duration::from_millis(1) * bits / kbit_s;
                free_at
            })
        });
    }

    pub fn take(&mut self, now: Duration, datagram: &[u8]) {
        let mut bytes = datagram.to_vec();
        let due = (self.rule)(&mut bytes, now);
        self.waiting.extend(due.map(|due| (due, bytes)));
    }

    pub fn pass_on(&mut self, now: Duration, link: &mut Link<'_>) {
        while self.waiting.front().is_some_and(|(due, _)| *due <= now) {
            link.send(now, &self.waiting.pop_front().unwrap().1);
        }
    }
}
