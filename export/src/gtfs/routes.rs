//! `routes.txt`: the lines of one name, colour and kind of railway are one route.

use std::collections::BTreeMap;
use std::io::{self, Seek, Write};

use authoring::stock::{FUNICULAR, LIGHT_RAIL, METRO, SUBURBAN};
use sim_deterministic::Key;
use sim_deterministic::design::{Design, Line, Piece, Stock, System, TrackMode};

use super::agency::AGENCY_ID;
use super::archive::{Archive, name_or};
use super::ids::Ids;
use crate::THERE;
use crate::week::Week;

/// A longer name is a `route_long_name`.
const SHORT_NAME: usize = 12;

/// The kind of railway that a map gives, or else that the signalling and the train suggest.
fn mode(piece: &Piece, stock: &Stock, design: &Design) -> TrackMode {
    let system = piece.signalling.unwrap_or(design.company().signalling).system;
    let is_light = stock.length <= LIGHT_RAIL.stock().length
        && stock.top_speed <= LIGHT_RAIL.top_speed
        && stock.braking >= FUNICULAR.rate;
    let is_urban = matches!(system, System::Cab | System::MovingBlock)
        && stock.top_speed <= SUBURBAN.top_speed;
    match piece.survey {
        Some(survey) => survey.mode,
        None if stock.name == FUNICULAR.name => TrackMode::Funicular,
        None if is_light || system == System::OnSight => TrackMode::Tram,
        None if is_urban || stock.name == METRO.name => TrackMode::Subway,
        None => TrackMode::Rail,
    }
}

fn route_type(mode: TrackMode) -> u8 {
    match mode {
        TrackMode::Tram | TrackMode::LightRail => 0,
        TrackMode::Subway => 1,
        TrackMode::Rail | TrackMode::NarrowGauge => 2,
        TrackMode::Funicular => 7,
        TrackMode::Monorail => 12,
    }
}

/// A colour, and black or white to write on it.
fn colours([red, green, blue]: [u8; 3]) -> [String; 2] {
    let luma = 30 * u32::from(red) + 59 * u32::from(green) + 11 * u32::from(blue);
    let ink = if luma < 128 * 100 { "FFFFFF" } else { "000000" };
    [format!("{red:02X}{green:02X}{blue:02X}"), ink.to_owned()]
}

/// The id of the route of each line that has a trip.
pub(super) struct Routes(pub(super) BTreeMap<Key<Line>, String>);

impl Routes {
    pub(super) fn write(
        archive: &mut Archive<impl Write + Seek>,
        week: &Week<'_>,
        design: &Design,
    ) -> io::Result<Self> {
        let mut types = BTreeMap::new();
        for trip in &week.trips {
            let pattern = &week.patterns[trip.pattern];
            types.entry(pattern.service.line_key(design).expect(THERE)).or_insert_with(|| {
                let piece = design.get(pattern.halts[pattern.calls[0].stop].piece);
                let stock = design.get(trip.train).and_then(|train| design.get(train.stock));
                route_type(mode(piece.expect(THERE), stock.expect(THERE), design))
            });
        }
        let mut routes: BTreeMap<_, Vec<Key<Line>>> = BTreeMap::new();
        for (key, kind) in types {
            let line = design.get(key).expect(THERE);
            routes
                .entry((name_or(&line.name, "Line", key), line.colour, kind))
                .or_default()
                .push(key);
        }
        let (mut ids, mut this) = (Ids::default(), Self(BTreeMap::new()));
        let rows = routes.into_iter().map(|((name, colour, kind), lines)| {
            let id = ids.take(name.clone());
            this.0.extend(lines.into_iter().map(|line| (line, id.clone())));
            let [short, long] = match name.chars().count() <= SHORT_NAME {
                true => [name, String::new()],
                false => [String::new(), name],
            };
            let [ground, ink] = colour.map(colours).unwrap_or_default();
            [id, AGENCY_ID.to_owned(), short, long, kind.to_string(), ground, ink]
        });
        let columns = [
            "route_id",
            "agency_id",
            "route_short_name",
            "route_long_name",
            "route_type",
            "route_color",
            "route_text_color",
        ];
        archive.table("routes.txt", columns, rows)?;
        Ok(this)
    }
}
