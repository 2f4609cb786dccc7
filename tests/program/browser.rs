//! The pages in headless Chromium, which is driven through a pipe and can look up no host.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::check::FOLLOWING;
use crate::patience::{until, waiting_on};
use crate::sandbox::Sandbox;

const NAME: &str = r#"</title></svg></script><img src=x onerror="alert(1)">&amp;"#;

struct Browser {
    child: Child,
    answers: BufReader<ChildStdout>,
    session: Value,
    /// What pages have logged or thrown.
    complaints: Vec<Value>,
}

impl Browser {
    fn start(sandbox: &Sandbox) -> Self {
        // It does not start as root with its sandbox on.
        let script = r#"[ "$(id -u)" = 0 ] && set -- --no-sandbox "$@"; exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1"#;
        let flags = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run --no-proxy-server \
                     --disable-background-networking --disable-component-update --disable-sync --window-size=1200,1000";
        let mut command = Command::new("sh");
        command
            .args(["-c", script, "sh", "--host-resolver-rules=MAP * ~NOTFOUND"])
            .args(flags.split_whitespace());
        command
            .arg(format!("--user-data-dir={}", sandbox.path("profile").display()))
            .env("HOME", sandbox.path(""));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Self { child, answers, session: Value::Null, complaints: Vec::new() };
        let target =
            browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        browser.session = browser.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }))["sessionId"].take();
        ["Log.enable", "Runtime.enable"]
            .into_iter()
            .for_each(|it| drop(browser.call(it, json!({}))));
        browser
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut message = json!({ "id": 1, "method": method, "params": params });
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        self.child.stdin.as_mut().unwrap().write_all(format!("{message}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            waiting_on(self.child.id(), || self.answers.read_until(0, &mut bytes)).unwrap();
            bytes.pop().expect("Chromium ended; scripts/test installs it");
            let mut answer: Value = serde_json::from_slice(&bytes).unwrap();
            if answer["id"] == 1 {
                assert!(answer["error"].is_null(), "{answer}");
                return answer["result"].take();
            } else if answer["method"] == "Log.entryAdded"
                || answer["method"] == "Runtime.exceptionThrown"
            {
                self.complaints.push(answer);
            }
        }
    }

    fn ask(&mut self, expression: &str) -> Value {
        let mut answer = self
            .call("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true }));
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        answer["result"]["value"].take()
    }

    fn open(&mut self, sandbox: &Sandbox, page: &str, has_scripts: bool) {
        self.call("Emulation.setScriptExecutionDisabled", json!({ "value": !has_scripts }));
        let url = format!("file://{}?{has_scripts}", sandbox.path(page).display());
        self.call("Page.navigate", json!({ "url": url }));
        until("loaded", || {
            self.ask("location.href + document.readyState") == format!("{url}complete")
        });
    }

    /// Moves the pointer to the middle of the first element that a selector finds, and perhaps clicks there.
    fn point_at(&mut self, selector: &str, clicks: bool) {
        let middle = self.ask(&format!(
            "{{ const it = document.querySelector('{selector}'); it.scrollIntoView({{ block: 'center' }});
                const box = it.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        for kind in ["mouseMoved", "mousePressed", "mouseReleased"].into_iter().take(if clicks {
            3
        } else {
            1
        }) {
            let button = if kind == "mouseMoved" { "none" } else { "left" };
            self.call("Input.dispatchMouseEvent", json!({ "type": kind, "x": middle[0], "y": middle[1], "button": button, "clickCount": 1 }));
        }
    }

    fn width(&mut self, selector: &str) -> f64 {
        self.ask(&format!("document.querySelector('{selector}').getBoundingClientRect().width"))
            .as_f64()
            .unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It ends by itself, with its helpers, when its pipe is closed.
        drop(self.child.stdin.take());
        drop(waiting_on(self.child.id(), || self.child.wait()));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn every_page_shows_names_as_text_with_scripts_or_without_and_a_diagram_zooms_and_has_tips() {
    let (sandbox, name) = (Sandbox::new(), format!("name = '{NAME}'"));
    let world = FOLLOWING
        .replace("[stations]", &format!("[stations]\nMillbrook.{name}"))
        .replace("[lines.Down]", &format!("[lines.Down]\n{name}"))
        .replace("305 = {", &format!("305 = {{ {name},"));
    sandbox.write("before.toml", &world);
    sandbox.write("world.toml", &world);
    sandbox.ok("check world.toml --for 1d --bless");
    sandbox.edit("world.toml", r#"depart = "3m30s" }, "6m30s""#, r#"depart = "7m30s" }, "10m30s""#);
    sandbox.fails("check world.toml --html check.html", 1, "differs");
    sandbox.fails("conflicts world.toml --html conflicts.html", 1, "conflicts");
    sandbox.ok("capacity world.toml --from Aspen --to Cove --html capacity.html");
    sandbox.ok("compare before.toml world.toml --seeds 2 --html compare.html");
    sandbox.ok("export timetable world.toml -o line.html");
    sandbox.ok("export timetable world.toml --station Aspen -o station.html");

    let mut browser = Browser::start(&sandbox);
    for page in ["check", "conflicts", "capacity", "compare", "line", "station"] {
        for has_scripts in [false, true] {
            browser.open(&sandbox, &format!("{page}.html"), has_scripts);
            assert!(
                browser.ask("document.body.innerText").as_str().unwrap().contains(NAME),
                "{page}"
            );
            assert_eq!(
                browser.ask(
                    "document.querySelectorAll('img, script:not(:nth-last-child(-n+2))').length"
                ),
                0
            );
            let has_chart = ["check", "conflicts", "capacity"].contains(&page);
            assert!(!has_chart || browser.width(".plot .stair") > 5.0, "{page}");
            assert_eq!(
                browser.ask("document.querySelector('button') !== null"),
                has_chart && has_scripts,
                "{page}"
            );
        }
    }

    browser.open(&sandbox, "conflicts.html", true);
    browser.point_at(".plot .dot", false);
    assert!(
        browser
            .ask("document.querySelector('.tip:not([hidden])').innerText")
            .as_str()
            .unwrap()
            .contains(NAME)
    );
    let shown = |browser: &mut Browser| {
        (
            browser.width(".plot .clash"),
            browser.ask("document.querySelector('.axis').textContent.replaceAll('\\n', '')"),
        )
    };
    let whole = shown(&mut browser);
    browser.point_at("button", true);
    let zoomed = shown(&mut browser);
    assert!(
        (1.9..2.1).contains(&(zoomed.0 / whole.0)) && zoomed.1 != whole.1,
        "{whole:?} {zoomed:?}"
    );
    browser.point_at("button:nth-of-type(3)", true);
    assert_eq!(shown(&mut browser), whole);
    browser.open(&sandbox, "conflicts.html", false);
    browser.point_at("input", true);
    assert_eq!(browser.width(".plot .stair"), 0.0);
    assert_eq!(browser.complaints, [Value::Null; 0]);
}
