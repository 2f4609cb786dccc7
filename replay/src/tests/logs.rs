//! Who did what, and when.

use super::*;

fn lines(recording: &Recording, from: i64, to: i64) -> Vec<String> {
    let mut lines = Vec::new();
    let mut tell = |Entry { tick, who, what, refused, .. }| {
        let refused = refused.map(|why| format!(" [{why}]")).unwrap_or_default();
        lines.push(format!("{} {who}: {what}{refused}", tick.0));
    };
    recording.log(Tick(from)..=Tick(to), &mut tell).unwrap();
    lines
}

#[test]
fn the_log_has_the_names_of_the_moment_and_says_what_was_refused() {
    let mut game = Game::of(World::default());
    game.step(frame([build(1, "Alder")], 100));
    game.recorder.note(Note::Present { author: ADA, name: "Ada".into() });
    game.step(frame([rename(1, "Birch"), rename(1, "\n"), build(1, "Again")], 100));
    game.keyframe();
    game.recorder.note(Note::Chat { name: "Ada".into(), text: "Gone soon".into() });
    game.step(frame([Command::Remove(vec![station(1).into()])], 100));
    game.recorder.note(Note::Desync { tick: Tick(300), peers: vec!["Ada".into()] });
    let world = game.world.clone();
    game.resume(&world);
    game.recorder.note(Note::Action { name: "Bob".into(), what: "left".into() });
    let recording = game.recording();
    let all = [
        r#"0 player 1: built station "Alder""#,
        r#"100 Ada: is here as player 1"#,
        r#"100 Ada: renamed station "Alder" to "Birch""#,
        r#"100 Ada: renamed station "Birch" to "\n" [station "Birch": its name holds a control character]"#,
        r#"100 Ada: built station "Again" [station "Birch" exists already]"#,
        r#"200 Ada: Gone soon"#,
        r#"200 Ada: removed station "Birch""#,
        r#"300 Ada: desynced in the frame that ended at tick 300"#,
        r#"300 the recording: goes on from another peer's world"#,
        r#"300 Bob: left"#,
    ];
    assert_eq!(lines(&recording, 0, 300), all);
    assert_eq!(lines(&recording, 101, 299), all[5..7]);
}
