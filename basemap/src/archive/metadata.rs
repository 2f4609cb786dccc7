//! What an archive says of itself.

use serde_json::Value;

const MAX_LINE_CHARS: usize = 300;

#[derive(Debug, Default)]
pub(super) struct Metadata {
    pub(super) json: String,
    pub(super) attribution: String,
    /// How the pixels of a raster archive stand for numbers, if they do.
    pub(super) encoding: String,
    pub(super) layers: Vec<String>,
}

impl Metadata {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, String> {
        let json: Value = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        let layers = json["vector_layers"].as_array().into_iter().flatten();
        Ok(Self {
            json: String::from_utf8_lossy(bytes).into(),
            attribution: plain_text(json["attribution"].as_str().unwrap_or_default()),
            encoding: json["encoding"].as_str().unwrap_or_default().to_lowercase(),
            layers: layers.filter_map(|layer| Some(layer["id"].as_str()?.into())).collect(),
        })
    }
}

/// Attributions are written for browsers, with links and entities.
fn plain_text(html: &str) -> String {
    let mut pieces = html.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('>') {
            Some((tag, rest)) => text.extend([if tag.starts_with("br") { " " } else { "" }, rest]),
            None => text.extend(["<", piece]),
        }
    }
    one_line(&html_escape::decode_html_entities(&text))
}

/// Text from a file, made short and safe to print.
pub(super) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    line.chars().take(MAX_LINE_CHARS).collect()
}
