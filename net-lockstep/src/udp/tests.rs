//! Real sockets, on loopback or in a network of the test's own.

use super::*;

#[test]
fn the_prefix_is_that_of_release_1_and_other_datagrams_are_dropped() {
    let (loopback, limit) = ((Ipv4Addr::LOCALHOST, 0).into(), Duration::from_secs(10));
    let (mut udp, listener) = Udp::bind(loopback, limit).unwrap();
    let other = UdpSocket::bind(loopback).unwrap();
    other.set_read_timeout(Some(limit)).unwrap();
    let (address, mut buffer) = (other.local_addr().unwrap(), [0; 16]);

    udp.send(address, &[0; MAX_DATAGRAM_BYTES]);
    udp.send(address, b"hello");
    let length = other.recv(&mut buffer).unwrap();
    let sent = &buffer[..length];
    assert_eq!(sent, b"\x54\x09\0\0\0hello");

    let oversized = [sent, &[0; MAX_DATAGRAM_BYTES]].concat();
    for foreign in [&sent[..3], &sent[1..], &oversized] {
        other.send_to(foreign, udp.address).unwrap();
        assert_eq!(listener.receive(), Ok(None));
    }
    other.send_to(sent, udp.address).unwrap();
    assert_eq!(listener.receive(), Ok(Some((address, b"hello".to_vec()))));
}

#[test]
fn what_windows_reports_of_an_earlier_datagram_does_not_end_the_game() {
    let [too_long, time_to_live, not_a_socket] =
        [10040, 10052, 10038].map(|code| is_transient(&io::Error::from_raw_os_error(code)));
    assert_eq!([too_long, time_to_live, not_a_socket], [true, true, false]);
}

/// Whether this thread's test is in a network of its own. If not, it has just passed in one.
#[cfg(target_os = "linux")]
fn is_in_namespace() -> bool {
    const MARK: &str = "INTERLOCK_NAMESPACE";
    if std::env::var_os(MARK).is_some() {
        return true;
    }
    let script = r#"PATH=$PATH:/usr/sbin:/sbin; ip link set lo up; exec "$0" --exact "$1""#;
    let mut command = std::process::Command::new("unshare");
    command.args(["--map-root-user", "--net", "sh", "-ec", script]).env(MARK, "yes");
    command.arg(std::env::current_exe().unwrap()).arg(std::thread::current().name().unwrap());
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(said.contains("ok. 1 passed"), "{said}");
    false
}

#[test]
#[cfg(target_os = "linux")]
fn a_wildcard_socket_answers_from_the_address_that_was_called_and_parts_a_batch() {
    if !is_in_namespace() {
        return;
    }
    let limit = Duration::from_secs(10);
    for any in ["0.0.0.0:0", "[::]:0"] {
        let (mut udp, listener) = Udp::bind(any.parse().unwrap(), limit).unwrap();
        let caller = UdpSocket::bind("127.0.0.1:0").unwrap();
        let state = quinn_udp::UdpSocketState::new((&caller).into()).unwrap();
        caller.set_nonblocking(false).and(caller.set_read_timeout(Some(limit))).unwrap();
        let (from, called) = (caller.local_addr().unwrap(), ([127, 0, 0, 2], udp.address.port()));

        let batch = quinn_udp::Transmit {
            destination: called.into(),
            ecn: None,
            contents: &[&MAGIC[..], b"one", &MAGIC, b"2"].concat(),
            segment_size: Some(MAGIC.len() + 3),
            src_ip: None,
        };
        state.try_send((&caller).into(), &batch).unwrap();
        for payload in [&b"one"[..], b"2"] {
            assert_eq!(listener.receive(), Ok(Some((from, payload.to_vec()))));
        }
        udp.send(from, b"answer");
        assert_eq!(caller.recv_from(&mut [0; 16]).unwrap().1, called.into(), "bound to {any}");
    }
}
