//! The elements of an `.osm` file, as the API, Overpass and JOSM write them.

use std::borrow::Cow;
use std::io::{BufReader, Read};

use authoring::earth::LatLon;
use authoring::quoting::quoted;
use encoding_rs_io::DecodeReaderBytes;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use sim_deterministic::Position;

use super::{Boxes, Pass, on_earth};
use crate::error::{self, MapError, within};
use crate::tags::Tags;

/// Elements within each other. A file needs three.
const DEPTH: usize = 16;

/// A node, a way or a relation that has been begun.
#[derive(Default)]
struct Element {
    id: i64,
    position: Option<Position>,
    tags: Vec<[String; 2]>,
    /// A way's nodes, or a relation's ways.
    parts: Vec<i64>,
}

fn attributes<'a, const N: usize>(
    start: &'a BytesStart<'_>,
    names: [&str; N],
) -> Result<[Option<Cow<'a, str>>; N], String> {
    let mut values = [const { None }; N];
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| error.to_string())?;
        if let Some(place) = names.iter().position(|name| *name == attribute.key.as_ref()) {
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            values[place] = Some(value.map_err(|error| error.to_string())?);
        }
    }
    Ok(values)
}

fn number<T: std::str::FromStr>(name: &str, text: Option<Cow<'_, str>>) -> Result<T, String> {
    let text = text.unwrap_or_default();
    text.trim().parse().map_err(|_| format!("`{name}` is {}, which is not a number", quoted(&text)))
}

/// The id and the place of a node, a way or one of a way's nodes, unless it has been deleted.
fn identity(start: &BytesStart<'_>, id: &str) -> Result<Option<(i64, Option<Position>)>, String> {
    let [number_of, lat, lon, action, visible] =
        attributes(start, [id, "lat", "lon", "action", "visible"])?;
    if action.as_deref() == Some("delete") || visible.as_deref() == Some("false") {
        return Ok(None);
    }
    let position = match lat {
        Some(_) => on_earth([number("lat", lat)?, number("lon", lon)?]),
        None => None,
    };
    Ok(Some((number(id, number_of)?, position)))
}

fn corners(start: &BytesStart<'_>) -> Option<[LatLon; 2]> {
    let edges = attributes(start, ["minlat", "minlon", "maxlat", "maxlon"]).ok()?;
    let [south, west, north, east] = edges.map(|text| number("", text).ok());
    Some([LatLon { lat: south?, lon: west? }, LatLon { lat: north?, lon: east? }])
}

impl Element {
    fn finish(self, pass: &mut Pass<'_>) -> Result<(), MapError> {
        let tags: Vec<(&str, &str)> =
            self.tags.iter().map(|[key, value]| (&**key, &**value)).collect();
        match pass {
            Pass::Relations(visit) | Pass::Ways(visit) => visit(self.id, Tags(&tags), self.parts),
            Pass::Nodes(visit) => visit(self.id, Tags(&tags), self.position),
        }
    }
}

pub(super) fn read(
    source: impl Read,
    mut pass: Pass<'_>,
    progress: &mut dyn FnMut(u64),
) -> Result<Boxes, MapError> {
    let mut reader = Reader::from_reader(BufReader::new(DecodeReaderBytes::new(source)).take(0));
    reader.config_mut().expand_empty_elements = true;
    let wanted = match pass {
        Pass::Relations(_) => "relation",
        Pass::Ways(_) => "way",
        Pass::Nodes(_) => "node",
    };
    let (mut buffer, mut open) = (Vec::new(), None::<Element>);
    let (mut depth, mut is_remark, mut boxes) = (0, false, Boxes::new());
    for count in 0_u64.. {
        buffer.clear();
        reader.get_mut().set_limit(error::XML_BYTES);
        let (at, event) = (reader.buffer_position(), reader.read_event_into(&mut buffer));
        if reader.get_ref().limit() == 0 {
            return Err(MapError::TooLarge {
                most: error::XML_BYTES,
                of: "bytes in one XML tag or text",
            });
        }
        let damaged = |cause: String| MapError::Damaged { at, cause };
        match event.map_err(|error| damaged(error.to_string()))? {
            Event::Start(start) => {
                depth += 1;
                within(depth, DEPTH, "XML elements within each other")?;
                is_remark = start.name().as_ref() == "remark";
                match (depth, start.name().as_ref(), &mut open, &mut pass) {
                    (1, "osm", ..) => {}
                    (1, name, ..) => {
                        return Err(damaged(format!("it is {} and not \"osm\"", quoted(name))));
                    }
                    (2, "bounds", ..) => boxes.extend(corners(&start)),
                    (2, name, ..) if name == wanted => {
                        let identity = identity(&start, "id").map_err(damaged)?;
                        open = identity.map(|(id, position)| Element {
                            id,
                            position,
                            ..Element::default()
                        });
                    }
                    (3, "tag", Some(open), _) => {
                        let tag = attributes(&start, ["k", "v"]).map_err(damaged)?;
                        open.tags.push(tag.map(|text| text.unwrap_or_default().into_owned()));
                        within(open.tags.len(), 1000, "tags on an element")?;
                    }
                    (3, "nd", Some(open), _) => {
                        open.parts.extend(identity(&start, "ref").map_err(damaged)?.map(|it| it.0));
                        within(open.parts.len(), error::PARTS, "nodes in a way")?;
                    }
                    (3, "member", Some(open), Pass::Relations(_)) => {
                        let [kind, id] = attributes(&start, ["type", "ref"]).map_err(damaged)?;
                        if kind.as_deref() == Some("way") {
                            open.parts.push(number("ref", id).map_err(damaged)?);
                        }
                        within(open.parts.len(), error::PARTS, "ways in a relation")?;
                    }
                    // Overpass's `out geom` gives a way's places with the way.
                    (3, "nd", None, Pass::Nodes(visit)) => {
                        if let Ok(Some((id, position))) = identity(&start, "ref") {
                            visit(id, Tags(&[]), position)?;
                        }
                    }
                    _ => {}
                }
            }
            Event::End(_) if depth == 1 => break,
            Event::End(_) => {
                (depth, is_remark) = (depth - 1, false);
                open.take_if(|_| depth == 1)
                    .map(|element| element.finish(&mut pass))
                    .transpose()?;
            }
            Event::Text(text) if is_remark && text.contains("error") => {
                return Err(damaged(format!(
                    "the server that made it says {}",
                    quoted(text.trim())
                )));
            }
            Event::Eof => return Err(damaged("it ends before </osm>".to_owned())),
            _ => {}
        }
        if count % 4096 == 0 {
            progress(at);
        }
    }
    Ok(boxes)
}
