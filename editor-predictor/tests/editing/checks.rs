//! Edits that cannot be made.

use basemap::Mercator;
use editor_predictor::{Land, Obstacles, ToolKind};
use sim_deterministic::design::{Company, Kind, Line, Object, Platform, Stop, StopAt};
use sim_deterministic::units::{Money, Seconds};
use sim_deterministic::{Author, Command};

use crate::player::{counts, place, straight};

/// It runs from north to south, 2,500 m east.
pub(crate) struct River;

impl Obstacles for River {
    fn met(&mut self, path: &[Mercator], depth: i8) -> Result<Vec<String>, String> {
        let is_east = |point: &Mercator| point.x > place([2500.0, 0.0]).x;
        let crosses = path.iter().any(is_east) && !path.iter().all(is_east);
        Ok(Vec::from_iter((crosses && depth == 0).then(|| "water".to_owned())))
    }
}

#[test]
fn the_map_is_checked_at_every_move_and_a_bridge_passes() {
    let (mut world, mut player) = straight(false);
    player.editor.set_land(Land::default().with_obstacles(River));
    player.point([3000.0, 0.0]);
    assert!(player.fault().contains("water"));
    player.drag([3000.0, 0.0], [3000.0, 0.0]);
    assert!(player.fault().contains("water") && player.wire.is_empty());
    assert!(player.editor.take_complaints()[0].contains("water"));

    player.set(|it| it.depth = 1);
    player.drag([3000.0, 0.0], [3000.0, 0.0]);
    // A station or a signal on track that is there meets no obstacle.
    player.set(|it| it.depth = 0);
    player.click(ToolKind::Station, &[[2500.0, 0.0]]);
    player.settle(&mut world);
    assert_eq!(counts(&world, [Kind::Piece, Kind::Platform]), [5, 1]);
}

#[test]
fn track_may_cross_track_but_not_a_platform() {
    let (mut world, mut player) = straight(false);
    player.click(ToolKind::Station, &[[1000.0, 0.0]]);
    player.click(ToolKind::Track, &[[400.0, -100.0], [400.0, 100.0]]);
    player.settle(&mut world);
    player.click(ToolKind::Track, &[[1050.0, -100.0], [1050.0, 100.0]]);
    assert!(player.fault().contains("cannot cross a platform") && player.wire.is_empty());
}

#[test]
fn what_the_world_would_refuse_says_why_before_it_is_confirmed() {
    let (mut world, mut player) = straight(false);
    player.point([70_000.0, 0.0]);
    assert!(player.fault().starts_with("the track: its span is"), "{}", player.fault());
    player.click(ToolKind::Signal, &[[500.0, -1.0]]);
    assert_eq!(player.fault(), "the signal: a signal stands there already");

    player.click(ToolKind::Station, &[[1000.0, 0.0]]);
    player.settle(&mut world);
    let at = StopAt::Platforms(world.design().iter::<Platform>().map(|it| it.0).collect());
    let stops = vec![Stop::new(at, Seconds(60), Seconds(30))];
    let line = Object::Line(player.editor.fresh_key(), Line::new("Red", stops));
    player.editor.send(Command::Build(vec![line]));
    player.editor.choose(ToolKind::Delete);
    player.point([1050.0, 0.0]);
    assert_eq!(player.fault(), "platform “1” is still needed by line “Red”");
}

#[test]
fn what_the_company_cannot_pay_for_is_red_counting_the_edits_in_flight() {
    let (mut world, mut player) = straight(false);
    let capital = Some(world.query().asset_value() + Money::whole(70_000));
    world
        .apply(Author::SCENARIO, &Command::SetCompany(Company { capital, ..Company::IDEAL }))
        .unwrap();
    player.settle(&mut world);
    player.drag([3000.0, 0.0], [3000.0, 0.0]);
    player.point([4000.0, 0.0]);
    assert!(
        player.fault().starts_with("it costs 50,") && player.wire.len() == 1,
        "{}",
        player.fault()
    );
    player.editor.keep_up(world.tick(), Money::whole(200_000), |_| false);
    assert_eq!(player.fault(), "");
}
