use super::*;
use crate::Role;
use crate::simulator::player;

fn keep_building(table: &mut Table, length: f64) {
    for _ in 0..(length * 20.0) as u32 {
        for actor in table.actors.iter_mut().filter(|actor| actor.is_running()) {
            actor.submit(30).unwrap();
        }
        table.run(seconds(0.05));
    }
}

#[test]
fn when_the_host_crashes_the_others_play_on_within_five_seconds_and_one_is_the_owner() {
    for seed in 0..10 {
        let mut table = Table::playing(seed, STORM, 3);
        keep_building(&mut table, 1.0);
        table.actors[0].ending = Some(Ok(()));
        keep_building(&mut table, 5.0);
        finish(&mut table, &[1, 2]);
        let survivor = &table.actors[1];
        assert!(survivor.longest_pause < seconds(5.0));
        assert_eq!(departures(survivor), [("p0", Departure::Silent)]);
        assert_eq!(survivor.roster.members[0].role, Role::Owner);
        assert_eq!(survivor.state.applied[&2], table.actors[2].submitted);
    }
}

#[test]
fn a_second_crash_at_any_moment_of_the_change_loses_nothing() {
    for moment in 0..16 {
        let mut table = Table::playing(moment, STORM, 4);
        keep_building(&mut table, 0.5);
        let heir = table.actors[0].roster.members[1].id;
        let heir = table.actors.iter().position(|actor| actor.id() == Some(heir)).unwrap();
        table.actors[0].ending = Some(Ok(()));
        table.run(seconds(2.98 + 0.008 * moment as f64));
        table.actors[heir].ending = Some(Ok(()));
        keep_building(&mut table, 5.0);
        finish(&mut table, &(1..4).filter(|&it| it != heir).collect::<Vec<_>>());
    }
}

#[test]
fn a_host_who_leaves_hardly_pauses_the_game() {
    let mut table = Table::playing(1, Weather { delay_ms: 10..15, ..CALM }, 3);
    keep_building(&mut table, 1.0);
    table.actors[0].endpoint.game.leave();
    table.run(seconds(1.0));
    assert_eq!(table.actors[0].ending, Some(Ok(())));
    finish(&mut table, &[1, 2]);
    assert_eq!(departures(&table.actors[1]), [("p0", Departure::Left)]);
    assert!(table.actors[1].longest_pause < seconds(0.3));
}

#[test]
fn the_sides_of_a_partition_go_on_apart_say_so_and_stay_apart() {
    let mut table = Table::playing(2, STORM, 4);
    table.network.part(&[0, 1], &[2, 3]);
    keep_building(&mut table, 5.0);
    table.network.cuts.clear();
    keep_building(&mut table, 2.0);
    let mut gone = departures(&table.actors[3]);
    gone.sort_by_key(|&(name, _)| name);
    assert_eq!(gone, [("p0", Departure::Silent), ("p1", Departure::Silent)]);
    assert_eq!(names(&table.actors[0]), ["p0", "p1"]);
    assert!(table.actors[0].state.applied.get(&2) < table.actors[2].state.applied.get(&2));
    assert_eq!(table.referee.verdict(), Ok(()));
}

#[test]
fn a_short_outage_only_pauses_the_game() {
    let mut table = Table::playing(3, STORM, 3);
    table.network.part(&[0], &[1, 2]);
    keep_building(&mut table, 2.0);
    table.network.cuts.clear();
    finish(&mut table, &[0, 1, 2]);
    assert_eq!(departures(&table.actors[0]), []);
}

#[test]
fn a_spectator_keeps_the_game_going_when_every_player_has_gone() {
    let mut table = Table::playing(4, STORM, 1);
    table.join(player("watcher"), 0, true);
    table.run(seconds(2.0));
    table.actors[0].ending = Some(Ok(()));
    table.run(seconds(5.0));
    let back = table.join(player("p0"), 1, false);
    seat(&mut table, back);
    finish(&mut table, &[1, back]);
}
