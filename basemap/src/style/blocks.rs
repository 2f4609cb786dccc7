//! What each kind of block means.

use super::sections::{self, Palette, Section, Setting, quoted};
use super::{
    Attribute, Collider, Color, Filter, Paint, Rule, Sheet, Stroke, StyleError, Text, Theme,
    built_in,
};
use crate::Zooms;

const MAX_PASSES: usize = 4;
const DEFAULT_GROUND: Color = [244, 242, 237, 255];
const ALWAYS: Zooms = Zooms { min: f32::NEG_INFINITY, max: f32::INFINITY };

/// A sheet being read.
struct Reader {
    sheet: Sheet,
    palette: Palette,
    /// Takes the place of the palette's `base`.
    theme: Option<Theme>,
    tracks_steps: [Option<u32>; 7],
}

pub(super) fn sheet(text: &str, theme: Option<Theme>) -> Result<Sheet, StyleError> {
    let sections = sections::split(text)?;
    if sections.is_empty() {
        return Err(StyleError::new("the style is empty: it has no block like [StyleMesh]"));
    }
    let (rules, attributes, steps, tracks_steps) = Default::default();
    let sheet = Sheet { background: DEFAULT_GROUND, rules, attributes, steps, tracks_steps };
    let mut reader = Reader { sheet, palette: Palette::new(), theme, tracks_steps: [None; 7] };
    for mut section in sections {
        reader.block(&mut section)?;
    }
    Ok(reader.finish())
}

impl Reader {
    fn block(&mut self, section: &mut Section) -> Result<(), StyleError> {
        match section.name.to_ascii_lowercase().as_str() {
            "modmeta" => Ok(()),
            "palette" => self.palette(section),
            "stylebackground" => self.background(section),
            "gameplaytracks" => self.tracks(section),
            "stylemesh" => self.rule(section, Self::fill),
            "styleline" => self.rule(section, Self::strokes),
            "stylelabel" => self.rule(section, Self::text),
            _ => Err(StyleError::at(
                section.line,
                format!(
                    "there is no block {}; there are StyleBackground, StyleMesh, StyleLine, \
                     StyleLabel, GameplayTracks, Palette and ModMeta",
                    quoted(section.name)
                ),
            )),
        }
    }

    fn finish(mut self) -> Sheet {
        // A depth that the style leaves out lies just under the one above it, or else on top.
        let mut above = u32::MAX;
        for (step, given) in self.sheet.tracks_steps.iter_mut().zip(self.tracks_steps).rev() {
            above = given.unwrap_or(above);
            *step = above;
        }
        let texts = self.sheet.rules.iter_mut().rev().filter_map(|rule| match &mut rule.paint {
            Paint::Text(text) => Some(text),
            _ => None,
        });
        texts.zip(0..).for_each(|(text, class)| text.class = class);
        self.sheet
    }

    fn palette(&mut self, section: &mut Section) -> Result<(), StyleError> {
        if let Some(light) = section.either("base", ["light", "dark"])? {
            let theme = self.theme.unwrap_or(if light { Theme::Light } else { Theme::Dark });
            for mut section in sections::split(built_in::palette(theme))? {
                self.palette(&mut section)?;
            }
        }
        for setting in std::mem::take(&mut section.settings) {
            let color = setting.color(&self.palette)?;
            self.palette.insert(setting.key, color);
        }
        section.finish()
    }

    fn background(&mut self, section: &mut Section) -> Result<(), StyleError> {
        let color = section.color("color", &self.palette)?;
        section.finish()?;
        let [red, green, blue, _] = color.ok_or_else(|| section.lacks("a color"))?;
        self.sheet.background = [red, green, blue, 255];
        Ok(())
    }

    fn tracks(&mut self, section: &mut Section) -> Result<(), StyleError> {
        let depth = section.depth("depth")?;
        section.finish()?;
        let depth = depth.ok_or_else(|| section.lacks("a depth"))?;
        match self.tracks_steps[(depth + 3) as usize].replace(self.sheet.steps.len() as u32) {
            Some(_) => Err(StyleError::at(section.line, format!("depth {depth} is placed twice"))),
            None => Ok(()),
        }
    }

    /// Reads the keys that all rules share. `paint` reads the rest and finishes the section, so
    /// that a misspelt key is named before the one that seems to be missing.
    fn rule(
        &mut self,
        section: &mut Section,
        paint: fn(&mut Self, &mut Section, Zooms) -> Result<Paint, StyleError>,
    ) -> Result<(), StyleError> {
        let layers = section.get("source_layer", Setting::names)?;
        let conditions = std::mem::take(&mut section.conditions);
        let filter = Filter::parse(&conditions, &mut self.sheet.attributes)?;
        let zooms = zooms(section, "", ALWAYS)?;
        let mut collider = None;
        if !section.name.eq_ignore_ascii_case("StyleLabel") {
            let kind = section.get("gameplay_collider", |setting| Ok(setting.names()?[0]))?;
            let depth = section.depth("gameplay_layer")?.unwrap_or(0);
            collider = kind.map(|kind| Collider { kind: kind.into(), depth });
        }
        let paint = paint(self, section, zooms)?;
        let layers = layers.ok_or_else(|| section.lacks("a source_layer"))?;
        let layers = layers.into_iter().map(String::from).collect();
        self.sheet.rules.push(Rule { layers, filter, zooms, paint, collider });
        Ok(())
    }

    fn step(&mut self, zooms: Zooms) -> usize {
        self.sheet.steps.push(zooms);
        self.sheet.steps.len() - 1
    }

    fn fill(&mut self, section: &mut Section, zooms: Zooms) -> Result<Paint, StyleError> {
        let color = section.color("color", &self.palette)?;
        let opacity = section.number("opacity", 0.0..=1.0)?;
        section.finish()?;
        let color = faded(color.ok_or_else(|| section.lacks("a color"))?, opacity);
        Ok(Paint::Fill { step: self.step(zooms), color })
    }

    fn strokes(&mut self, section: &mut Section, shown: Zooms) -> Result<Paint, StyleError> {
        let opacity = section.number("opacity", 0.0..=1.0)?;
        let (mut strokes, mut lacking) = (Vec::new(), None);
        for pass in (1..=MAX_PASSES).map(|pass| format!("pass{pass}_")) {
            let color = section.color(&format!("{pass}color"), &self.palette)?;
            let mm = section.number(&format!("{pass}half_stroke_phys_mm"), 0.0..=1e6)?;
            let tenths = section.number(&format!("{pass}half_stroke_px_dec"), 0.0..=1e3)?;
            let round_caps = section.either(&format!("{pass}cap"), ["round", "butt"])?;
            let zooms = zooms(section, &pass, shown)?;
            match (color, mm.or(tenths)) {
                (Some(color), Some(_)) => strokes.push(Stroke {
                    step: self.step(zooms),
                    color: faded(color, opacity),
                    half_metres: mm.unwrap_or(0.0) / 1000.0,
                    half_pixels: tenths.unwrap_or(0.0) / 10.0,
                    round_caps: round_caps.unwrap_or(true),
                }),
                (Some(_), None) => {
                    lacking =
                        Some(format!("{pass}half_stroke_phys_mm or {pass}half_stroke_px_dec"));
                }
                (None, Some(_)) => lacking = Some(format!("{pass}color")),
                (None, None) => {}
            }
        }
        section.finish()?;
        match lacking.or(strokes.is_empty().then(|| "pass1_color and a width".into())) {
            Some(keys) => Err(section.lacks(&keys)),
            None => Ok(Paint::Strokes(strokes)),
        }
    }

    fn text(&mut self, section: &mut Section, _: Zooms) -> Result<Paint, StyleError> {
        let names = section.get("text", Setting::names)?.unwrap_or(vec!["name"]);
        let rank_by = section.get("rank_by", Setting::names)?;
        let least_first = section.either("rank_first", ["least", "greatest"])?.unwrap_or(true);
        let line = section.line;
        let mut attribute = |names: &[&str]| {
            Attribute::new(names, &mut self.sheet.attributes).map_err(|e| StyleError::at(line, e))
        };
        let sign = if least_first { 1.0 } else { -1.0 };
        let text = Text {
            attribute: attribute(&names)?,
            rank_by: rank_by.map(|names| attribute(&names)).transpose()?.map(|by| (by, sign)),
            class: 0,
            size: section.number("size_px", 4.0..=96.0)?.unwrap_or(12.0),
            color: section.color("color", &self.palette)?.unwrap_or([51, 51, 51, 255]),
            halo_color: section
                .color("halo_color", &self.palette)?
                .unwrap_or(self.sheet.background),
            halo_pixels: section.number("halo_px", 0.0..=8.0)?.unwrap_or(1.2),
            padding_pixels: section.number("padding_px", 0.0..=200.0)?.unwrap_or(4.0),
            uppercase: section.either("uppercase", ["true", "false"])?.unwrap_or(false),
        };
        section.finish()?;
        Ok(Paint::Text(text))
    }
}

/// The part of `within` that the keys `{prefix}min_zoom` and `{prefix}max_zoom` leave.
fn zooms(section: &mut Section, prefix: &str, within: Zooms) -> Result<Zooms, StyleError> {
    let min = section.number(&format!("{prefix}min_zoom"), 0.0..=30.0)?.filter(|min| *min > 0.0);
    let max = section.number(&format!("{prefix}max_zoom"), 0.0..=30.0)?;
    let zooms = Zooms {
        min: min.map_or(within.min, |min| min.max(within.min)),
        max: max.map_or(within.max, |max| max.min(within.max)),
    };
    if zooms.min >= zooms.max {
        return Err(section.lacks(&format!("a {prefix}min_zoom below its {prefix}max_zoom")));
    }
    Ok(zooms)
}

fn faded([red, green, blue, alpha]: Color, opacity: Option<f32>) -> Color {
    [red, green, blue, (f32::from(alpha) * opacity.unwrap_or(1.0)).round() as u8]
}
