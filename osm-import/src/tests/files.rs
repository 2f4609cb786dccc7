//! Both formats, in any order, and files that are wrong.

use super::*;

fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 128 {
        bytes.push(value as u8 | 128);
        value >>= 7;
    }
    [bytes, vec![value as u8]].concat()
}

fn zigzag(value: i64) -> Vec<u8> {
    varint(((value << 1) ^ (value >> 63)) as u64)
}

fn number(field: u64, bytes: Vec<u8>) -> Vec<u8> {
    [varint(field << 3), bytes].concat()
}

fn nested(field: u64, bytes: &[u8]) -> Vec<u8> {
    [&varint(field << 3 | 2), &varint(bytes.len() as u64), bytes].concat()
}

fn blob(kind: &str, message: &[u8]) -> Vec<u8> {
    let blob = nested(1, message);
    let header = [nested(1, kind.as_bytes()), number(3, varint(blob.len() as u64))].concat();
    [&(header.len() as u32).to_be_bytes()[..], &header, &blob].concat()
}

/// A file with a block for each element.
fn pbf(map: &Drawing) -> Vec<u8> {
    let block = |element: &Element| {
        let (Element::Node(_, _, text) | Element::Way(_, _, text)) = element;
        let words =
            tags(text).flat_map(|(key, value)| [key, value]).map(|it| it.replace("&#32;", " "));
        let strings: Vec<u8> = [String::new()]
            .into_iter()
            .chain(words)
            .flat_map(|it| nested(1, it.as_bytes()))
            .collect();
        let places = |first: u64| {
            (0..tags(text).count() as u64).flat_map(|it| varint(first + 2 * it)).collect::<Vec<_>>()
        };
        let tags = [nested(2, &places(1)), nested(3, &places(2))].concat();
        let group = match element {
            Element::Node(id, at, _) => {
                let [lat, lon] =
                    [at.position().latitude, at.position().longitude].map(|it| zigzag(it.into()));
                nested(1, &[number(1, zigzag(*id)), tags, number(8, lat), number(9, lon)].concat())
            }
            Element::Way(id, nodes, _) => {
                let steps: Vec<u8> = [&[0], &nodes[..]]
                    .concat()
                    .array_windows()
                    .flat_map(|[a, b]| zigzag(b - a))
                    .collect();
                nested(3, &[number(1, varint(*id as u64)), tags, nested(8, &steps)].concat())
            }
        };
        blob("OSMData", &[nested(1, &strings), nested(2, &group)].concat())
    };
    blob("OSMHeader", &nested(4, b"OsmSchema-V0.6"))
        .into_iter()
        .chain(map.0.iter().flat_map(block))
        .collect()
}

fn fault(bytes: impl AsRef<[u8]>, format: Format) -> String {
    read(bytes.as_ref(), format).err().expect("it is refused").to_string()
}

#[test]
fn one_map_is_one_world_in_either_format_and_any_order() {
    let (mut map, mut random) = (town(), fastrand::Rng::with_seed(1));
    let whole = |mut import: Import| (import.world.hash(), import.inferred, import.dropped);
    let expected = whole(map.import());
    for _ in 0..8 {
        random.shuffle(&mut map.0);
        assert_eq!(whole(map.import()), expected);
        assert_eq!(whole(read(&pbf(&map), Format::Pbf).unwrap()), expected);
    }
}

#[test]
fn what_editors_and_servers_add_changes_nothing() {
    let (xml, expected) = (town().xml(), town().import().world.hash());
    let deleted = "<way id='-1' action='delete'><nd ref='1'/><nd ref='2'/><tag k='railway' v='rail'/></way></osm>";
    let again =
        format!("<node id='1' lat='{}' lon='{}'/></osm>", at(700.0, 0.0).lat, at(700.0, 0.0).lon);
    let wide: Vec<u8> =
        "\u{feff}".encode_utf16().chain(xml.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}", xml.replace('\n', "\r\n")),
        xml.replace("</osm>", deleted),
        xml.replace("</osm>", &again),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([wide]) {
        assert_eq!(read(&bytes, Format::Xml).unwrap().world.hash(), expected);
    }
}

#[test]
fn a_file_that_is_cut_off_says_so() {
    let (xml, pbf) = (town().xml(), pbf(&town()));
    let first = blob("OSMHeader", &nested(4, b"OsmSchema-V0.6")).len();
    let cuts =
        [0, 2, first + 2, first + 9, pbf.len() - 1].map(|end| fault(&pbf[..end], Format::Pbf));
    let more =
        [0, 40, xml.len() / 2, xml.len() - 4].map(|end| fault(&xml.as_bytes()[..end], Format::Xml));
    for fault in
        cuts.iter().chain(&more).chain(&[fault(&xml, Format::Pbf), fault(&pbf, Format::Xml)])
    {
        assert!(fault.starts_with("it is cut off, damaged or not OpenStreetMap data"), "{fault}");
    }
    let remark = xml.replace("</osm>", "<remark>runtime error: Query timed out</remark></osm>");
    assert!(fault(remark, Format::Xml).contains("Query timed out"));
    assert!(
        fault(format!("<osm><!--{}--></osm>", " ".repeat(2 << 20)), Format::Xml)
            .contains("limit of 1048576 bytes")
    );
}

#[test]
fn missing_nodes_and_ways_that_are_not_track_are_named() {
    let mut map = Drawing::default();
    map.way(&[(0.0, 0.0), (100.0, 0.0)], "highway=path")
        .way(&[(0.0, 9.0), (100.0, 9.0)], "railway=abandoned");
    assert_eq!(
        fault(map.xml(), Format::Xml),
        r#"none of its 2 ways is track; its `railway` tags are 1 of "abandoned""#
    );
    map.way(
        &[(0.0, 50.0), (200.0, 50.0), (400.0, 50.0), (600.0, 50.0), (800.0, 50.0)],
        "railway=rail",
    );
    let mut bare = map.clone();
    bare.0.retain(|it| matches!(it, Element::Way(..)));
    assert!(
        fault(bare.xml(), Format::Xml).starts_with("it has 1 ways of track, but not their nodes")
    );
    map.way(
        &[(0.0, 99.0), (80.0, 99.0), (80.0, 150.0), (0.0, 150.0), (0.0, 99.0)],
        "railway=subway",
    );
    map.way(&[(0.0, 300.0), (20.0, 300.0)], "railway=tram");
    map.0.retain(|it| !matches!(it, Element::Node(_, place, _) if *place == at(400.0, 50.0)));
    let import = map.import();
    let reasons: Vec<&str> = import.dropped[1..].iter().map(|it| &*it.why).collect();
    let outline = "it is tagged as track, but is the outline of an area";
    assert_eq!(
        reasons,
        ["1 of its 5 nodes are not in the file", outline, "its 20 m of track join no other"]
    );
    assert!((import.metres() - 400.0).abs() < 2.0 && import.dropped[1].place().is_some());
}

#[test]
fn damage_gives_a_world_or_a_message_and_never_a_panic() {
    let mut outcomes = [0, 0];
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut bytes, format) = if seed % 2 == 0 {
            (town().xml().into_bytes(), Format::Xml)
        } else {
            (pbf(&town()), Format::Pbf)
        };
        for _ in 0..random.u8(1..3) {
            let place = random.usize(..bytes.len());
            bytes[place] = if random.bool() { random.digit(10) as u8 } else { random.u8(..) };
        }
        outcomes[usize::from(read(&bytes, format).is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}

#[test]
fn any_tangle_of_ways_is_laid() {
    for seed in 0..150 {
        let (mut random, mut map) = (fastrand::Rng::with_seed(seed), Drawing::default());
        let size = [0.4, 3.0, 40.0, 700.0][seed as usize % 4];
        for _ in 0..random.u8(1..10) {
            let mut place =
                || (size * f64::from(random.u8(0..7)), size * f64::from(random.u8(0..4)));
            let points = [place(), place(), place(), place()];
            let node = [
                "",
                "railway=switch",
                "railway=stop",
                "railway=signal railway:signal:main=1 railway:signal:direction=both",
            ];
            map.node(points[1].0, points[1].1, node[random.usize(..4)]);
            let way = [
                "railway=rail",
                "railway=tram tracks=3",
                "railway=subway layer=-1",
                "railway=platform",
            ];
            map.way(&points[..random.usize(2..=4)], way[random.usize(..4)]);
        }
        let refusal = read(map.xml().as_bytes(), Format::Xml)
            .err()
            .filter(|it| matches!(it, MapError::Refused(_)));
        assert!(refusal.is_none(), "seed {seed}: {refusal:?}");
    }
}
