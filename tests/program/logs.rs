//! `-v`, and the log in a game's folder.

use crate::co_op::host;
use crate::sandbox::Sandbox;

#[test]
fn a_games_log_tells_what_happened_and_keeps_chat_and_the_invite_out() {
    let sandbox = Sandbox::new();
    let (mut host, address) = host(&sandbox, "--console");
    let invite = host.hear("invite: ");
    let mut joiner = sandbox.start(&format!("join {address} --name Ada --headless --console -v"));
    host.hear("Ada joined");
    joiner.tell("say between ourselves");
    host.hear("between ourselves");
    joiner.tell("leave");
    let joined = joiner.end();
    host.hear("Ada left");
    host.tell("leave");
    let hosted = host.end();

    let [of_host, of_joiner] = [&hosted, &joined].map(|ended| {
        let folder = ended.json["folder"].as_str().unwrap();
        String::from_utf8(sandbox.read(&format!("{folder}/game.log"))).unwrap()
    });
    assert!(of_host.contains("Ada joined") && of_host.contains("net_lockstep"), "{of_host}");
    for log in [of_host, of_joiner] {
        assert!(log.contains(" INFO "), "{log}");
        assert!(!log.contains("between ourselves") && !log.contains(&invite), "{log}");
    }
    assert!(joined.said.contains(" INFO ") && !hosted.said.contains(" INFO "), "{}", joined.said);
}
