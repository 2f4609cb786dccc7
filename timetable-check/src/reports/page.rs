//! A page that asks for nothing else. Its one script adds zoom and tooltips, and it reads well without.

use base64::Engine;
use sha2::{Digest, Sha256};
use sim_deterministic::escape::without_markup;

use crate::charts::{self, Figure};

const SCRIPT: &str = include_str!("page.js");

pub(super) fn figure(figure: &Figure) -> String {
    let switch = r#"<label class="faint"><input type="checkbox" checked> blocking times</label>"#;
    format!(
        "<figure>{}{}</figure>\n",
        if figure.has_stairs { switch } else { "" },
        figure.svg(false)
    )
}

/// A table of text. The columns from `figures` on hold numbers.
pub(super) fn table(
    heads: &[&str],
    figures: usize,
    rows: impl Iterator<Item = Vec<String>>,
) -> String {
    let row = |tag: &str, cells: &mut dyn Iterator<Item = &str>| {
        let cell = |(column, text): (usize, &str)| {
            let class = if column >= figures { " class=\"figure\"" } else { "" };
            format!("<{tag}{class}>{}</{tag}>", without_markup(text))
        };
        format!("<tr>{}</tr>\n", cells.enumerate().map(cell).collect::<String>())
    };
    let body: String = rows.map(|cells| row("td", &mut cells.iter().map(String::as_str))).collect();
    format!(
        "<div class=\"wide\"><table>{}{body}</table></div>\n",
        row("th", &mut heads.iter().copied())
    )
}

pub(super) fn page([title, subtitle]: [&str; 2], body: &str) -> String {
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{digest}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}: {subtitle}</title>
<style>
{page}{charts}</style>
</head>
<body>
<h1>{title} <span class="faint">{subtitle}</span></h1>
{body}<script>{script}</script>
</body>
</html>
"#,
        subtitle = without_markup(subtitle),
        digest = base64::prelude::BASE64_STANDARD.encode(Sha256::digest(SCRIPT.replace('\r', ""))),
        script = SCRIPT.replace('\r', ""),
        page = include_str!("page.css"),
        charts = charts::STYLE,
    )
}
