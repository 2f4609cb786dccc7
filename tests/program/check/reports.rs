//! JUnit, Markdown, HTML and SVG.

use super::FOLLOWING;
use crate::sandbox::Sandbox;

const ALL: &str =
    "check world.toml --junit out.xml --html out.html --svg out.svg --markdown out.md";

#[test]
fn a_failure_is_in_every_report_with_before_and_after() {
    let sandbox =
        Sandbox::blessed(&format!("{FOLLOWING}[expect]\ngreatest_delay = \"1m\"\nfleet = 4"));
    sandbox.ok(ALL);
    assert!(sandbox.text("out.xml").contains(r#"tests="3" failures="0" errors="0""#));
    assert!(!sandbox.text("out.svg").contains("in the ledger"));

    sandbox.edit("world.toml", r#"depart = "3m30s" }, "6m30s""#, r#"depart = "7m30s" }, "10m30s""#);
    sandbox.fails(ALL, 1, "misses 1 expectation");
    let [junit, html, svg] = ["out.xml", "out.html", "out.svg"].map(|name| sandbox.text(name));
    assert!(junit.contains(r#"tests="3" failures="2" errors="0""#));
    assert!([&junit, &html, &svg].iter().all(|it| it.contains("held at signal S12 by run 305")));
    assert!(sandbox.text("out.md").contains("\n  - so run 207 reaches Cove "));
    for class in ["stair first", "first", "first before", "knock", "knock before"] {
        assert!(svg.contains(&format!("<path class=\"{class}\" d=\"M")), "{class}");
    }
    assert!(
        ["Platform occupation", "later than in the ledger", "latest arrival"]
            .iter()
            .all(|it| html.contains(it))
    );
    assert!(["http", "src=", "url("].iter().all(|it| !html.replace("http-equiv", "").contains(it)));
}

#[test]
fn another_line_or_time_can_be_drawn() {
    let sandbox = Sandbox::blessed(FOLLOWING);
    sandbox.ok("check world.toml --svg out.svg --line Down --at 9h50m");
    let svg = sandbox.text("out.svg");
    assert!(svg.contains("<title>411 ") && !svg.contains("<title>305 "));
    sandbox.fails("check world.toml --svg out.svg --line Up", 2, "no train runs on a line \"Up\"");
}

#[test]
fn names_stay_text() {
    const NAME: &str = r#"name = "<img src=x>&\"']]>\uFFFE""#;
    let scenario = FOLLOWING
        .replace("[stations]", &format!("[stations]\nMillbrook.{NAME}"))
        .replace("[lines.Down]", &format!("[lines.Down]\n{NAME}"))
        .replace("305 = {", &format!("305 = {{ {NAME},"))
        .replace("S12 = {", &format!("S12 = {{ {NAME},"));
    let sandbox = Sandbox::blessed(&scenario);
    sandbox.ok("check world.toml --strict");
    sandbox.edit("world.toml", r#"depart = "3m30s" }, "6m30s""#, r#"depart = "7m30s" }, "10m30s""#);
    sandbox.fails(ALL, 1, "differs");
    for text in ["out.xml", "out.html", "out.svg"].map(|name| sandbox.text(name)) {
        assert!(text.contains("&lt;img src=x&gt;&amp;&quot;&#39;]]&gt;"));
        assert!(["<img", "]]>", "\u{fffe}"].iter().all(|it| !text.contains(it)));
    }
    assert!(
        sandbox.text("out.md").contains(r#"\<img src=x\>\&"'\]\]\>"#)
            && !sandbox.text("out.md").contains(" <img")
    );
}

#[test]
fn junit_cases_have_their_own_names_a_time_and_the_failure_in_their_body() {
    let sandbox = Sandbox::new();
    for name in ["a.toml", "b.toml"] {
        sandbox.write(name, format!("{FOLLOWING}[[expect]]\nfleet = [3, 3]"));
    }
    sandbox.fails("check . --for 1d --junit out.xml", 1, "has no ledger");
    let junit = sandbox.text("out.xml");
    let part = |text: &str, from: &str, to: &str| {
        text.split_once(from).unwrap().1.split_once(to).unwrap().0.to_owned()
    };
    let (mut names, mut seconds) = (std::collections::BTreeSet::new(), 0.0);
    for case in junit.split("<testcase").skip(1) {
        names.insert(part(case, " name=\"", "\""));
        seconds += part(case, " time=\"", "\"").parse::<f64>().unwrap();
        let failure = part(case, "<failure message=\"", "</failure>");
        let (message, body) = failure.split_once("\">").unwrap();
        assert!(!message.is_empty() && body.contains(message), "{case}");
    }
    let total: f64 = part(&junit, " time=\"", "\"").parse().unwrap();
    assert!(names.len() == 6 && (total - seconds).abs() < 0.004, "{junit}");
}
