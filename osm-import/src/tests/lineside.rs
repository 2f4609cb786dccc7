//! Signals, platforms and stations.

use authoring::track::Mark;
use sim_deterministic::design::{Platform, Signal, Station};

use super::*;

#[test]
fn a_main_signal_faces_as_it_is_tagged_and_others_are_inferred() {
    let import = town().import();
    let (inferred, mapped): (Vec<&Signal>, Vec<_>) =
        import.all::<Signal>().into_iter().partition(|it| it.is_inferred);
    let [signal] = mapped[..] else { panic!("{mapped:?}") };
    let mark =
        Mark::leaving(import.world.design().get(signal.guards.node).unwrap(), signal.guards.side);
    assert!(
        signal.name == "A1"
            && mark.at.metres_to(at(700.0, 0.0)) < 2.0
            && mark.direction.east < -0.99
    );
    assert!(!inferred.is_empty() && inferred.len() == import.inferred("signal").len());
}

#[test]
fn a_platform_serves_the_track_beside_it_and_belongs_to_the_station() {
    let import = town().import();
    let ([platform], [station]) = (&import.all::<Platform>()[..], &import.all::<Station>()[..])
    else {
        panic!()
    };
    assert_eq!(
        (&*platform.name, &*station.name, platform.is_inferred),
        ("3", "Ålesund Øst", false)
    );
    assert!((210_000..=222_000).contains(&import.world.query().platform_length(platform).0));
}

#[test]
fn stops_and_termini_with_no_platform_get_one_for_each_track() {
    let mut map = Drawing::default();
    map.node(-120.0, 5.0, "railway=station name=End");
    for north in [0.0, 5.0, 10.0] {
        map.way(&[(0.0, north), (900.0, north)], "railway=rail");
    }
    for north in [500.0, 503.0] {
        map.node(300.0, north, "railway=tram_stop name=Square");
        map.way(&[(0.0, north), (300.0, north), (600.0, north)], "railway=tram");
    }
    map.node(500.0, 501.0, "public_transport=stop_position bus=yes name=Bus");
    let import = map.import();
    assert_eq!(
        [
            import.count(Kind::Station),
            import.count(Kind::Platform),
            import.inferred("platform").len()
        ],
        [2, 5, 5]
    );
}
