//! The report for people: one page.

use super::page::{figure, page};
use super::{Entry, entries, tally};
use crate::Verdict;
use crate::changes::Change;
use crate::charts::Scene;
use crate::describe::counted;
use sim_deterministic::escape::without_markup as escaped;

/// How many first causes, and knock-on changes under each, are listed.
const FIRSTS: usize = 200;
const KNOCK_ONS: usize = 50;

fn badge(class: &str, word: &str) -> String {
    format!("<span class=\"badge {class}\">{word}</span>")
}

fn standing(verdict: &Verdict) -> String {
    badge(verdict.standing().name(), verdict.standing().name())
}

fn change(change: &Change) -> String {
    let rest = change.sentence().split_off(change.run.len());
    format!("<b>{}</b>{}", escaped(&change.run), escaped(&rest))
}

fn figures(scene: &Scene) -> String {
    let all = [&scene.diagram, &scene.occupation].into_iter().chain(&scene.spread);
    all.map(figure).collect()
}

fn entry(entry: &Entry<'_>, verdict: &Verdict) -> String {
    let (first, knock_ons) = (&entry.group.first, &entry.group.knock_ons);
    let mut html = format!("<li>{} {}", badge("cause", first.kind.name()), change(first));
    if !knock_ons.is_empty() {
        let listed =
            knock_ons.iter().take(KNOCK_ONS).map(|it| format!("<li>{}</li>\n", change(it)));
        let more = knock_ons
            .len()
            .checked_sub(KNOCK_ONS + 1)
            .map(|it| format!("<li>and {} more</li>", it + 1));
        html += &format!(
            "<details{}><summary>{}</summary><ul class=\"knock-ons\">{}</ul></details>",
            if knock_ons.len() <= 10 { " open" } else { "" },
            counted(knock_ons.len(), "knock-on change"),
            listed.chain(more).collect::<String>()
        );
    }
    html.extend(
        entry.likewise(verdict).map(|it| format!("<p class=\"faint\">{}</p>", escaped(&it))),
    );
    let mut scenes = verdict.charts.scenes.iter().enumerate();
    if let Some((place, scene)) = scenes.find(|(_, scene)| scene.group == Some(entry.index)) {
        let open = if place == 0 { " open" } else { "" };
        html += &format!("<details{open}><summary>Charts</summary>{}</details>", figures(scene));
    }
    html + "</li>\n"
}

fn changes(verdict: &Verdict) -> String {
    let entries = entries(verdict);
    if entries.is_empty() {
        return String::new();
    }
    let listed: String = entries.iter().take(FIRSTS).map(|it| entry(it, verdict)).collect();
    let more = match entries.iter().skip(FIRSTS).map(|entry| 1 + entry.alike.len()).sum() {
        0 => String::new(),
        more => format!(
            "<li>and {}, which <code>--json</code> lists</li>",
            counted(more, "more first cause")
        ),
    };
    let (runs, causes) =
        (counted(verdict.changed_runs(), "run"), counted(verdict.groups.len(), "first cause"));
    format!("<h3>{runs} changed, from {causes}</h3>\n<ul class=\"changes\">\n{listed}{more}</ul>\n")
}

fn list(heading: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let listed: String = lines.iter().map(|it| format!("<li>{}</li>\n", escaped(it))).collect();
    format!("<h3>{heading}</h3>\n<ul class=\"changes\">\n{listed}</ul>\n")
}

fn expectations(verdict: &Verdict) -> String {
    let Some(widest) = verdict.expectations.iter().max_by_key(|it| it.percentiles().count()) else {
        return String::new();
    };
    let columns = widest.percentiles().count();
    let heads: String =
        widest.percentiles().map(|(it, _)| format!("<th class=\"figure\">p{it}</th>")).collect();
    let mut html = format!(
        "<h3>Expectations</h3>\n<div class=\"wide\"><table><tr><th></th><th>Measure</th><th>Wanted</th><th class=\"figure\">Found</th>{heads}</tr>\n"
    );
    for judgement in &verdict.expectations {
        let spread = judgement.percentiles().map(|(_, value)| judgement.value_words(value));
        let figures = [judgement.value_words(judgement.value())]
            .into_iter()
            .chain(spread)
            .chain(std::iter::repeat(String::new()));
        html += &format!(
            "<tr><td>{}</td><td title=\"{}\">{}<div class=\"faint\">{}</div></td><td>{}</td>{}</tr>\n",
            if judgement.is_met() { badge("passed", "met") } else { badge("failed", "missed") },
            escaped(&judgement.place),
            escaped(&judgement.subject),
            escaped(&judgement.detail()),
            judgement.wanted(),
            figures
                .take(1 + columns)
                .map(|it| format!("<td class=\"figure\">{it}</td>"))
                .collect::<String>(),
        );
    }
    html + "</table></div>\n"
}

fn section(number: usize, verdict: &Verdict, is_alone: bool) -> String {
    let open = if is_alone
        || !verdict.standing().is_good()
        || !verdict.groups.is_empty()
        || !verdict.findings.is_empty()
    {
        " open"
    } else {
        ""
    };
    let mut html = format!(
        "<details class=\"world\" id=\"world-{number}\"{open}><summary>{} <h2>{}</h2> <span class=\"faint\">{}</span></summary>\n",
        standing(verdict),
        escaped(&verdict.name()),
        escaped(&verdict.summary())
    );
    html.extend(verdict.complaint().map(|complaint| {
        // Advice gives its command between backticks.
        let parts = escaped(&complaint);
        let (words, command) =
            parts.strip_suffix('`').and_then(|it| it.rsplit_once('`')).unwrap_or((&parts, ""));
        format!("<p class=\"complaint\">{words}<code>{command}</code></p>\n")
    }));
    html.extend(
        verdict.notes.iter().map(|note| format!("<p class=\"note\">{}</p>\n", escaped(note))),
    );
    html.extend([
        list("Stuck trains", &super::text::stuck(verdict)),
        list("Findings", &super::text::findings(verdict, FIRSTS)),
        expectations(verdict),
        changes(verdict),
    ]);
    if let Some(lateness) = &verdict.charts.lateness {
        let others = verdict.charts.scenes.iter().filter(|scene| scene.group.is_none());
        html += &format!(
            "<h3>The service</h3>\n{}{}",
            others.map(figures).collect::<String>(),
            figure(lateness)
        );
    }
    html + "</details>\n"
}

/// A whole page. Worlds that need attention come first.
pub fn html(verdicts: &[Verdict]) -> String {
    let mut ordered: Vec<&Verdict> = verdicts.iter().collect();
    ordered.sort_by_key(|verdict| verdict.standing().is_good());
    let sections =
        ordered.iter().zip(1..).map(|(it, number)| section(number, it, verdicts.len() == 1));
    page(["Timetable check", &tally(verdicts)], &sections.collect::<String>())
}
