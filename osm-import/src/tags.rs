//! What the tags of a way or a node say about a railway.

use authoring::track::name;
use sim_deterministic::design::{TrackMode, Usage, UsualDirection};
use sim_deterministic::limits;
use sim_deterministic::units::{KmPerHour, Millimetres};

/// The most tracks that one way can stand for.
const MOST_TRACKS: u8 = 6;

/// The keys and values of an element.
#[derive(Clone, Copy)]
pub struct Tags<'a>(pub(crate) &'a [(&'a str, &'a str)]);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TrackTags {
    pub(crate) survey: (TrackMode, Usage),
    /// Forward is the way's own direction.
    pub(crate) direction: UsualDirection,
    /// None for several gauges, too.
    pub(crate) gauge: Option<Millimetres>,
    pub(crate) limit: Option<KmPerHour>,
    pub(crate) is_high_speed: bool,
    pub(crate) depth: i8,
    pub(crate) tracks: u8,
    /// Whether it is also tagged as an area or a building.
    pub(crate) is_area: bool,
}

/// A platform, a stop or a station.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StopTags {
    pub(crate) name: Option<String>,
    /// The number of the platform.
    pub(crate) number: Option<String>,
    /// The kinds of railway that it serves, or none if it does not say.
    modes: Vec<TrackMode>,
    pub(crate) depth: Option<i8>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum WayTags {
    Track(TrackTags),
    Platform(StopTags),
    Station(StopTags),
}

pub(crate) enum NodeTags {
    Switch {
        is_single_slip: bool,
    },
    Crossing,
    BufferStop,
    /// A main signal, and whether it faces trains along its way and against it.
    Signal(Option<String>, [bool; 2]),
    /// Where trains stop, on the track.
    Stop(StopTags),
    Station(StopTags),
}

impl<'a> Tags<'a> {
    /// The value of a key, without spaces around it.
    pub fn get(self, key: &str) -> Option<&'a str> {
        self.0.iter().find(|tag| tag.0 == key).map(|tag| tag.1.trim())
    }

    /// Whether it has a key, with any value but `no`.
    pub fn is_set(self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value != "no")
    }

    /// The first of a list of numbers.
    pub fn number(self, key: &str) -> Option<f64> {
        self.get(key)?.split(';').next()?.trim().parse().ok().filter(|it: &f64| it.is_finite())
    }

    /// The lowest of a list of speeds.
    fn speed(self, key: &str) -> Option<KmPerHour> {
        let speed = |text: &str| {
            let (number, factor) = match text.trim().strip_suffix("mph") {
                Some(miles) => (miles, 1.609_344),
                None => (text.trim().trim_end_matches("km/h"), 1.0),
            };
            let speed = KmPerHour(libm::round(number.trim().parse::<f64>().ok()? * factor) as u16);
            limits::SPEED.contains(&speed).then_some(speed)
        };
        self.get(key)?.split(';').filter_map(speed).min()
    }

    fn depth(self) -> Option<i8> {
        let is_tunnel = self.is_set("tunnel") && self.get("tunnel") != Some("building_passage");
        let structure = is_tunnel.then_some(-1.0).or(self.is_set("bridge").then_some(1.0));
        let layer = self.number("layer").or(structure).or(self.number("level"))?;
        Some((libm::round(layer) as i8).clamp(*limits::DEPTH.start(), *limits::DEPTH.end()))
    }

    /// The value of a key, cut to the length of a name, unless it is empty.
    pub fn text(self, key: &str) -> Option<String> {
        self.get(key).filter(|text| !text.is_empty()).map(name)
    }
}

impl TrackTags {
    fn of(tags: Tags<'_>, mode: TrackMode) -> Self {
        let usage = match tags.get("service") {
            Some("crossover") => Usage::Crossover,
            Some("siding") => Usage::Siding,
            Some("spur") => Usage::Spur,
            Some("yard") => Usage::Yard,
            _ if tags.get("usage") == Some("industrial") => Usage::Spur,
            _ => Usage::Running,
        };
        let direction = match (tags.get("oneway"), tags.get("railway:preferred_direction")) {
            (Some("yes" | "true" | "1"), _) | (None | Some("no"), Some("forward")) => {
                UsualDirection::Forward
            }
            (Some("-1" | "reverse"), _) | (None | Some("no"), Some("backward")) => {
                UsualDirection::Backward
            }
            _ => UsualDirection::Either,
        };
        let [forward, backward] =
            ["maxspeed:forward", "maxspeed:backward"].map(|key| tags.speed(key));
        let directed = match direction {
            UsualDirection::Forward => forward,
            UsualDirection::Backward => backward,
            UsualDirection::Either => None,
        };
        let gauge = tags.get("gauge").and_then(|gauge| gauge.parse().ok()).map(Millimetres);
        Self {
            survey: (mode, usage),
            direction,
            gauge: gauge.filter(|gauge| limits::GAUGE.contains(gauge)),
            limit: directed
                .or(tags.speed("maxspeed"))
                .or(forward.into_iter().chain(backward).min()),
            is_high_speed: tags.get("highspeed") == Some("yes"),
            depth: tags.depth().unwrap_or(0),
            tracks: (tags.number("tracks").unwrap_or(1.0) as u8).clamp(1, MOST_TRACKS),
            is_area: tags.is_set("area") || tags.is_set("building"),
        }
    }
}

impl StopTags {
    fn of(tags: Tags<'_>) -> Self {
        let is_named = |&&(word, _): &&(&str, TrackMode)| {
            let key = if matches!(word, "rail" | "narrow_gauge") { "train" } else { word };
            tags.is_set(key) || tags.get("station") == Some(word)
        };
        let mut modes: Vec<TrackMode> =
            TrackMode::WORDS.iter().filter(is_named).map(|it| it.1).collect();
        modes.extend((tags.get("railway") == Some("tram_stop")).then_some(TrackMode::Tram));
        let number = tags.text("local_ref").or(tags.text("ref"));
        Self { name: tags.text("name"), number, modes, depth: tags.depth() }
    }

    /// Mappers do not agree on where light rail begins and ends.
    pub(crate) fn serves(&self, mode: TrackMode) -> bool {
        let is_urban = |it: TrackMode| !matches!(it, TrackMode::Rail | TrackMode::NarrowGauge);
        let is_like = |&own: &TrackMode| {
            own == mode
                || [own, mode].contains(&TrackMode::LightRail) && is_urban(own) && is_urban(mode)
        };
        self.modes.is_empty() || self.modes.iter().any(is_like)
    }
}

impl WayTags {
    pub(crate) fn of(tags: Tags<'_>) -> Option<Self> {
        match (tags.get("railway"), tags.get("public_transport")) {
            (Some("platform" | "platform_edge"), _) => {
                let is_public = !matches!(tags.get("access"), Some("private" | "no"));
                is_public.then(|| Self::Platform(StopTags::of(tags)))
            }
            (Some("station" | "halt"), _) => Some(Self::Station(StopTags::of(tags))),
            (Some(value), _) => {
                let mode = TrackMode::WORDS.iter().find(|it| it.0 == value)?.1;
                Some(Self::Track(TrackTags::of(tags, mode)))
            }
            (None, Some("platform")) => {
                Some(StopTags::of(tags)).filter(|it| !it.modes.is_empty()).map(Self::Platform)
            }
            (None, _) => None,
        }
    }
}

impl NodeTags {
    pub(crate) fn of(tags: Tags<'_>) -> Option<Self> {
        Some(match (tags.get("railway"), tags.get("public_transport")) {
            (Some("switch"), _) => {
                Self::Switch { is_single_slip: tags.get("railway:switch") == Some("single_slip") }
            }
            (Some("railway_crossing"), _) => Self::Crossing,
            (Some("buffer_stop"), _) => Self::BufferStop,
            (Some("signal"), _)
                if tags.is_set("railway:signal:main") || tags.is_set("railway:signal:combined") =>
            {
                let direction = tags.get("railway:signal:direction").unwrap_or_default();
                let faces =
                    ["forward", "backward"].map(|it| direction == "both" || direction.contains(it));
                Self::Signal(tags.text("ref"), faces)
            }
            (Some("stop" | "tram_stop"), _) => Self::Stop(StopTags::of(tags)),
            (Some("station" | "halt"), _) => Self::Station(StopTags::of(tags)),
            (None, Some("stop_position")) => Self::Stop(
                Some(StopTags::of(tags))
                    .filter(|it| !it.modes.is_empty() || !tags.is_set("bus"))?,
            ),
            _ => return None,
        })
    }
}
