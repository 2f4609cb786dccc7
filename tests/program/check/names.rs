//! Names that hold controls of text direction.

use super::SHUTTLE;
use crate::sandbox::Sandbox;

const CONTROLS: &str = "\u{61c}\u{200e}\u{200f}\u{202a}\u{202b}\u{202c}\u{202d}\u{202e}\u{2066}\u{2067}\u{2068}\u{2069}";

fn world() -> String {
    SHUTTLE
        .replace("[stations]", &format!("[stations]\nMarket.name = \"Mar{CONTROLS}ket\""))
        .replace("[lines.Shuttle]", &format!("[lines.Shuttle]\nname = \"Shut{CONTROLS}tle\""))
        .replace("[trains.Tram]", &format!("[trains.\"Tr{CONTROLS}am\"]"))
}

#[test]
fn no_output_holds_them_raw_and_json_and_scenarios_keep_them() {
    let sandbox = Sandbox::blessed(&world());
    sandbox
        .write("hold.toml", format!("[[command]]\nat = \"06:01\"\nrelease = \"Tr{CONTROLS}am\""));
    sandbox.ok("run world.toml --for 362m --script hold.toml --calls calls.csv --record it.ilr --save it.ilk");
    sandbox.ok("convert world.toml -o text.toml");
    assert_eq!(
        sandbox.ok("run text.toml --for 1s")["hash"],
        sandbox.ok("run world.toml --for 1s")["hash"]
    );
    sandbox.edit("world.toml", "60 km/h", "50 km/h");
    let printed = [
        "check world.toml --junit out.xml --html out.html --svg out.svg",
        "check world.toml --json",
        "estimate world.toml",
        "estimate world.toml --json",
        "replay log it.ilr",
        "replay diff it.ilk world.toml",
    ];
    let printed = printed.map(|line| (line, sandbox.prose(line)));
    let files = ["calls.csv", "world.ledger", "text.toml", "out.xml", "out.html", "out.svg"];
    for (what, text) in printed.into_iter().chain(files.map(|name| (name, sandbox.text(name)))) {
        assert!(!text.contains(|it| CONTROLS.contains(it)), "{what}: {text}");
        assert!(["\u{fffd}", "\\u202e", "\\u{202e}"].iter().any(|it| text.contains(it)), "{what}");
    }
    assert_eq!(sandbox.ok("estimate world.toml")["legs"][0]["line"], format!("Shut{CONTROLS}tle"));
}

#[test]
fn a_ledger_that_holds_them_raw_still_compares_equal() {
    let sandbox = Sandbox::blessed(&world());
    let escapes: String = CONTROLS.chars().map(|it| format!("\\u{:04x}", u32::from(it))).collect();
    let raw = |line: &str| {
        let text = line.rsplit_once(" ;").unwrap().0.replace(&escapes, CONTROLS);
        format!("{text} ;{}\n", &hashes::Hash::of(text.as_bytes()).to_string()[..6])
    };
    let ledger: String =
        sandbox.text("world.ledger").lines().filter(|it| !it.is_empty()).map(raw).collect();
    assert!(ledger.contains(CONTROLS));
    sandbox.write("world.ledger", ledger);
    sandbox.ok("check world.toml --strict");
}
