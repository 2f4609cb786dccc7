//! Junctions, curves, levels, gaps and heights.

use authoring::track::{Links, Track, Way};
use sim_deterministic::design::{Node, TrackMode, Usage, UsualDirection};
use sim_deterministic::units::{KmPerHour, Millimetres};

use super::*;

const RAIL: &str = "railway=rail";

/// How many ways there are on from each end of each link, in order.
fn branches(import: &Import) -> Vec<usize> {
    let links = Links::of(&Track::of(import.world.design()));
    let mut counts: Vec<usize> =
        links.numbers().flat_map(Way::both).map(|way| links.after(way).len()).collect();
    counts.sort_unstable();
    counts
}

fn cross(north: f64, node: &str, other: &str) -> Import {
    let mut map = Drawing::default();
    map.node(0.0, 0.0, node);
    map.way(&[(-300.0, 0.0), (0.0, 0.0), (300.0, 0.0)], "railway=rail gauge=1435");
    map.way(&[(-300.0, -north), (0.0, 0.0), (300.0, north)], other).import()
}

#[test]
fn a_branch_is_reached_only_from_the_trunk() {
    let mut map = Drawing::default();
    map.way(&[(-300.0, 0.0), (0.0, 0.0), (300.0, 0.0)], RAIL)
        .way(&[(300.0, 40.0), (0.0, 0.0)], RAIL);
    assert_eq!(branches(&map.import()), [0, 0, 0, 1, 1, 2]);
}

#[test]
fn lines_that_share_a_node_cross_or_have_a_slip_by_their_angle_tags_and_gauges() {
    let (slip, crossing) = (vec![0, 0, 0, 0, 2, 2, 2, 2], vec![0; 4]);
    assert_eq!(branches(&cross(35.0, "", RAIL)), slip);
    assert_eq!(cross(35.0, "", RAIL).inferred("double slip").len(), 1);
    assert_eq!(branches(&cross(170.0, "railway=switch", RAIL)), slip);
    assert_eq!(branches(&cross(170.0, "", RAIL)), crossing);
    assert_eq!(branches(&cross(35.0, "railway=railway_crossing", RAIL)), crossing);
    assert_eq!(branches(&cross(35.0, "", "railway=rail gauge=1000")), crossing);
    assert!(cross(170.0, "", RAIL).all::<Piece>().iter().all(|piece| piece.depth == 0));
}

#[test]
fn lines_that_cross_with_no_node_are_on_different_levels() {
    let depths = |other: &str| {
        let mut map = Drawing::default();
        let import = map
            .way(&[(-300.0, 0.0), (300.0, 0.0)], RAIL)
            .way(&[(0.0, -300.0), (0.0, 300.0)], other)
            .import();
        let depths =
            import.all::<Piece>().into_iter().map(|piece| piece.depth).filter(|&depth| depth != 0);
        (
            Vec::from_iter(depths.collect::<std::collections::BTreeSet<_>>()),
            import.inferred("level").len(),
        )
    };
    assert_eq!(depths(RAIL), (vec![1], 1));
    assert_eq!(depths("railway=subway tunnel=yes"), (vec![-1], 0));
    assert_eq!(depths("railway=rail bridge=yes layer=7"), (vec![3], 0));
}

#[test]
fn track_keeps_to_a_rough_line_and_a_curve_lowers_an_inferred_limit() {
    let arc = (0..=12)
        .map(|step| (f64::from(step) * 7.5).to_radians())
        .map(|it| (300.0 * it.sin(), 300.0 - 300.0 * it.cos()));
    let points: Vec<_> = [(-3000.0, 200.0), (-1500.0, 0.0)]
        .into_iter()
        .chain(arc)
        .chain([(300.0, 2000.0)])
        .collect();
    let import = Drawing::default().way(&points, RAIL).import();
    let track = Track::of(import.world.design());
    let line = authoring::earth::Course::through(points.iter().map(|it| at(it.0, it.1)).collect());
    for piece in track.pieces.values() {
        let curve = track.curve(piece);
        for place in [0.25, 0.5, 0.75].map(|share| curve.along(share).at) {
            // The corner between the first two segments is eased, within the 4 m that the manual allows.
            let most = if place.metres_to(at(-1500.0, 0.0)) < 1500.0 { 4.0 } else { 1.5 };
            assert!(line.metres_from(place) < most, "{} m at {place:?}", line.metres_from(place));
        }
    }
    let limits = || track.pieces.values().map(|piece| piece.limit);
    // A radius of 300 m allows 71 km/h.
    assert!(
        (60..=75).contains(&limits().min().unwrap().0) && limits().max() == Some(KmPerHour(160))
    );
    assert!((import.metres() / line.metres() - 1.0).abs() < 0.005);
}

#[test]
fn tags_are_kept_with_the_pieces() {
    let tags = "railway=light_rail service=siding oneway=-1 gauge=1000 maxspeed=40mph";
    let import = Drawing::default().way(&[(0.0, 0.0), (500.0, 0.0)], tags).import();
    let [piece] = import.all::<Piece>()[..] else { panic!() };
    let survey = piece.survey.unwrap();
    assert_eq!(
        (survey.mode, survey.usage, survey.direction),
        (TrackMode::LightRail, Usage::Siding, UsualDirection::Backward)
    );
    assert_eq!(
        (piece.limit, survey.gauge, survey.is_limit_inferred),
        (KmPerHour(64), Some(Millimetres(1000)), false)
    );
    assert_eq!(
        import.world.design().company().attribution.as_deref(),
        Some("© OpenStreetMap contributors")
    );
}

#[test]
fn a_gap_of_a_few_metres_in_line_is_closed_and_no_other_is() {
    let gaps = |start: (f64, f64), node: &str| {
        let mut map = Drawing::default();
        map.node(0.0, 0.0, node);
        let import = map
            .way(&[(-300.0, 0.0), (0.0, 0.0)], RAIL)
            .way(&[start, (300.0, start.1)], RAIL)
            .import();
        let inferred = import.all::<Piece>().iter().filter(|piece| piece.is_inferred()).count();
        (import.inferred("closed gap"), inferred, branches(&import).len())
    };
    assert_eq!(gaps((6.0, 0.0), ""), (vec![6.0], 1, 2));
    assert_eq!(gaps((0.3, 0.0), ""), (vec![0.0], 0, 2));
    for (start, node) in [((30.0, 0.0), ""), ((1.0, 4.0), ""), ((6.0, 0.0), "railway=buffer_stop")]
    {
        assert_eq!(gaps(start, node), (vec![], 0, 4));
    }
}

#[test]
fn a_second_track_is_laid_where_it_is_tagged_unless_it_is_drawn() {
    let mut map = Drawing::default();
    let import = map.way(&[(0.0, 0.0), (1000.0, 0.0)], "railway=rail tracks=2").import();
    assert!(
        matches!(import.inferred("second track")[..], [1000.0..1002.0]) && import.metres() > 2000.0
    );
    let import = map.way(&[(0.0, 4.0), (1000.0, 4.0)], "railway=rail tracks=2").import();
    assert!(import.inferred("second track").is_empty());
}

#[test]
fn heights_follow_the_ground_no_more_steeply_than_a_railway_and_not_into_a_tunnel() {
    let mut map = Drawing::default();
    map.way(&[(0.0, 0.0), (1000.0, 0.0)], RAIL).way(&[(4000.0, 0.0), (5000.0, 0.0)], RAIL);
    map.way(&[(1000.0, 0.0), (4000.0, 0.0)], "railway=rail tunnel=yes");
    // A slope of 1%, with a hill over the tunnel and a cliff at the far end.
    let ground = &mut |place: LatLon| {
        let east = (place - ORIGIN).east;
        Some(
            east / 100.0
                + if (1100.0..3900.0).contains(&east) || east > 4900.0 { 200.0 } else { 0.0 },
        )
    };
    let source = (Cursor::new(map.xml()), Format::Xml);
    let import = Map::read(source, &Selection::default(), Some(ground), &mut |_, _| {})
        .unwrap()
        .build()
        .unwrap();
    let mut profile: Vec<(f64, f64)> = import
        .all::<Node>()
        .iter()
        .map(|it| ((LatLon::from(it.position) - ORIGIN).east, f64::from(it.height.0) / 1000.0))
        .collect();
    profile.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert!(
        profile.array_windows().all(|[a, b]| (0.0..0.0301).contains(&((b.1 - a.1) / (b.0 - a.0)))),
        "{profile:?}"
    );
    assert!(profile[profile.len() - 1].1 > 100.0);
}
