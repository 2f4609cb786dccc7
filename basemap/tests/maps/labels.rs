//! Which names are written, and where.

use basemap::{Labeller, PlacedLabel, Rect, View};

use crate::looking::*;
use crate::making::*;

const NAMES: &str = "
    [StyleLabel]
    source_layer = names
    and not class = city
    rank_by = rank

    [StyleLabel]
    source_layer = names
    and class = city
    uppercase = true
";

fn written(things: &[Thing], zoom: f64, taken: &[Rect]) -> Vec<PlacedLabel> {
    let folder = Folder::new();
    let scene = folder.map(vec![layer("names", things)], NAMES).complete_scene(view(HOME, zoom));
    Labeller::default().place(&scene, taken, measure)
}

fn texts(labels: &[PlacedLabel]) -> Vec<&str> {
    labels.iter().map(|placed| &*placed.label.text).collect()
}

#[test]
fn the_railway_wins_then_the_later_block_then_the_lower_rank() {
    let things = [
        (point(100, 100), "name=Alton rank=1"),
        (point(110, 104), "name=Bram class=city rank=9"),
        (point(300, 300), "name=Cole rank=5"),
        (point(310, 304), "name=Dean rank=-4"),
        (point(320, 300), "name=Esk"),
    ];
    assert_eq!(texts(&written(&things, 14.0, &[])), ["BRAM", "Dean"]);
    let station = Rect { min: [123.0, 100.0], max: [180.0, 120.0] };
    assert_eq!(texts(&written(&things, 14.0, &[station])), ["Dean", "Alton"]);
}

#[test]
fn a_name_is_not_repeated_close_by() {
    let things = [(20, 20), (150, 20), (490, 490)].map(|(x, y)| (point(x, y), "name=Mill"));
    assert_eq!(texts(&written(&things, 14.0, &[])), ["Mill", "Mill"]);
}

#[test]
fn a_street_is_named_along_itself_the_right_way_up_once_there_is_room() {
    let street = [(line(&[(276, 276), (236, 236)]), "name=Great_Western_Road")];
    assert!(written(&street, 14.0, &[]).is_empty());
    let labels = written(&street, 15.0, &[]);
    assert_eq!((texts(&labels), labels[0].center), (vec!["Great Western Road"], [256.0; 2]));
    assert!((labels[0].label.angle.to_degrees() - 45.0).abs() < 0.01);
}

#[test]
fn a_long_name_is_wrapped_in_the_middle_of_its_area() {
    let labels =
        written(&[(area((100, 100), (300, 200)), "name=Royal_Botanic_Water_Gardens")], 14.0, &[]);
    assert_eq!(texts(&labels), ["Royal Botanic\nWater Gardens"]);
    assert_eq!(labels[0].center, [200.0, 150.0]);
}

/// Whether any point of one label's box, sampled each pixel, lies within another's.
fn overlap(a: &PlacedLabel, b: &PlacedLabel) -> bool {
    let turned = |[x, y]: [f32; 2], angle: f32| {
        let (sine, cosine) = angle.sin_cos();
        [x * cosine - y * sine, x * sine + y * cosine]
    };
    let [own, other] = [a, b].map(|l| measure(&l.label.text, l.label.size).map(|side| side / 2.0));
    let span = |half: f32| (-half as i32..=half as i32).map(|at| at as f32);
    span(own[0]).flat_map(|x| span(own[1]).map(move |y| [x, y])).any(|sample| {
        let offset = turned(sample, a.label.angle);
        let [x, y] = turned([0, 1].map(|i| a.center[i] + offset[i] - b.center[i]), -b.label.angle);
        x.abs() < other[0] && y.abs() < other[1]
    })
}

#[test]
fn in_a_crowd_no_labels_overlap_and_they_hold_still_while_panning() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut thing = |index| {
        let (x, y) = (random.i32(0..512), random.i32(0..512));
        let road = line(&[(x, y), (x + random.i32(-60..60), y + random.i32(1..60))]);
        let name: &str = format!("name=Name_{index} rank={}", random.u8(..9)).leak();
        (if index % 2 == 0 { point(x, y) } else { road }, name)
    };
    let folder = Folder::new();
    let mut map =
        folder.map(vec![layer("names", &(0..2000).map(&mut thing).collect::<Vec<_>>())], NAMES);
    let (mut labeller, mut view): (_, View) = (Labeller::default(), view(HOME, 15.0));
    let mut before: Vec<PlacedLabel> = Vec::new();
    for _ in 0..30 {
        view.center = view.point([263.3, 251.9]);
        let now = labeller.place(&map.complete_scene(view), &[], measure);
        assert!(now.len() > 40);
        for (index, a) in now.iter().enumerate() {
            let near = |b: &&PlacedLabel| (0..2).all(|i| (a.center[i] - b.center[i]).abs() < 70.0);
            assert!(!now[..index].iter().filter(near).any(|b| overlap(a, b)), "{a:?}");
        }
        let in_view = |old: &&PlacedLabel| {
            view.pixel(old.label.position).iter().all(|at| (0.0..512.0).contains(at))
        };
        for old in before.iter().filter(in_view) {
            assert!(now.iter().any(|new| new.label == old.label), "{old:?} went out");
        }
        before = now;
    }
}
