//! A socket on a wildcard address, which answers each peer from the address that the peer called.
//!
//! Left to itself, the system picks the source by its routes. On a machine with several addresses
//! that can be another one, and the peer's NAT or firewall then drops the answer.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, IoSliceMut};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use quinn_udp::{RecvMeta, Transmit, UdpSocketState};

/// After this long a silence the routes decide again, since this machine may have changed networks.
const MEMORY: Duration = Duration::from_secs(2);
/// The most peers in one generation of [`Callers`].
const MAX_CALLERS: usize = 1024;
/// Linux can hand over many datagrams of one sender at once.
const BATCH_BYTES: usize = 1 << 16;
const POISONED: &str = "nothing panics while it holds the lock";

/// The address that each peer last called, and when. A flood of strangers only shortens the memory.
#[derive(Default)]
struct Callers {
    newer: BTreeMap<SocketAddr, (IpAddr, Instant)>,
    older: BTreeMap<SocketAddr, (IpAddr, Instant)>,
}

impl Callers {
    fn note(&mut self, peer: SocketAddr, called: IpAddr, now: Instant) {
        if self.newer.len() >= MAX_CALLERS {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.insert(peer, (called, now));
    }

    fn called_by(&self, peer: SocketAddr, now: Instant) -> Option<IpAddr> {
        let &(called, when) = self.newer.get(&peer).or_else(|| self.older.get(&peer))?;
        (now - when < MEMORY).then_some(called)
    }
}

/// What has been read from the socket and not yet handed on.
struct Batch {
    buffer: Vec<u8>,
    datagrams: VecDeque<(SocketAddr, Vec<u8>)>,
}

pub(super) struct Wildcard {
    state: UdpSocketState,
    callers: Mutex<Callers>,
    batch: Mutex<Batch>,
}

impl Wildcard {
    /// Fails where the system cannot tell which address was called. It makes the socket non-blocking.
    pub(super) fn new(socket: &UdpSocket) -> io::Result<Self> {
        let batch = Mutex::new(Batch { buffer: vec![0; BATCH_BYTES], datagrams: VecDeque::new() });
        Ok(Self { state: UdpSocketState::new(socket.into())?, callers: Mutex::default(), batch })
    }

    /// Whether the datagram went, from the address that `to` called. That address may have gone.
    pub(super) fn answer(&self, socket: &UdpSocket, to: SocketAddr, contents: &[u8]) -> bool {
        let src_ip = self.callers.lock().expect(POISONED).called_by(to, Instant::now());
        let transmit =
            Transmit { destination: to, ecn: None, contents, segment_size: None, src_ip };
        src_ip.is_some() && self.state.try_send(socket.into(), &transmit).is_ok()
    }

    pub(super) fn receive(&self, socket: &UdpSocket) -> io::Result<Option<(SocketAddr, Vec<u8>)>> {
        let Batch { buffer, datagrams } = &mut *self.batch.lock().expect(POISONED);
        if datagrams.is_empty() {
            let mut meta = [RecvMeta::default()];
            self.state.recv(socket.into(), &mut [IoSliceMut::new(buffer)], &mut meta)?;
            let [RecvMeta { addr, len, stride, dst_ip, .. }] = meta;
            if let Some(called) = dst_ip {
                self.callers.lock().expect(POISONED).note(addr, called, Instant::now());
            }
            datagrams.extend(buffer[..len].chunks(stride.max(1)).map(|it| (addr, it.to_vec())));
        }
        Ok(datagrams.pop_front())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_is_remembered_through_a_flood_while_it_calls_and_forgotten_when_it_is_silent() {
        let (mut callers, now) = (Callers::default(), Instant::now());
        let (member, called) = (([192, 0, 2, 7], 4650).into(), [192, 0, 2, 1].into());
        for port in 0..10_000 {
            if port % 1000 == 0 {
                callers.note(member, called, now);
            }
            callers.note(([192, 0, 2, 66], port).into(), [192, 0, 2, 2].into(), now);
            assert_eq!(callers.called_by(member, now), Some(called));
        }
        assert!(callers.newer.len() + callers.older.len() <= 2 * MAX_CALLERS);
        assert_eq!(callers.called_by(member, now + MEMORY), None);
    }
}
