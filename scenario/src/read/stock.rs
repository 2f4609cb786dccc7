//! Rolling stock: from the catalogue, from a railtoolkit file, or written out.

use std::path::Path;

use sim_deterministic::Key;
use sim_deterministic::design::{Company, Resistance, Stock};
use sim_deterministic::limits;
use sim_deterministic::units::{Kilograms, KmPerHour, Newtons, Permille};

use super::{Heading, Reader, name, unknown};
use crate::clock::seconds;
use crate::quantities::{deceleration, factor, force, length, mass, people, speed, whole};
use crate::value::{Fields, Value};
use authoring::stock::{catalogue, formed_of, usual_capacity, usual_reversal};
use railtoolkit::read_train;

pub(super) const KEYS: [&str; 16] = [
    "catalogue",
    "file",
    "units",
    "length",
    "mass",
    "load",
    "rotating_mass",
    "top_speed",
    "effort",
    "resistance",
    "braking",
    "capacity",
    "reversal",
    "gradient",
    "name",
    "key",
];

fn catalogued(id: &str) -> Option<Stock> {
    catalogue().into_iter().find(|&(known, _)| known == id).map(|(_, stock)| stock)
}

fn catalogue_ids<'a>() -> impl Iterator<Item = &'a str> {
    catalogue().into_iter().map(|(id, _)| id)
}

/// The stock that an entry starts from, if it names any.
fn base(fields: &Fields<'_>) -> Option<Option<Stock>> {
    if let Some(id) = fields.get("catalogue") {
        fields.forbid(&["file"], "cannot be used with catalogue");
        let stock = catalogued(id.text()?);
        return stock.or_else(|| unknown(id, "catalogue entry", catalogue_ids())).map(Some);
    }
    fields.maybe("file", |file| {
        let folder = file.source.path.parent().unwrap_or(Path::new(""));
        file.parsed(|name| read_train(&folder.join(name)))
    })
}

fn effort_row(row: Value<'_>) -> Option<(KmPerHour, Newtons)> {
    let [at, effort] = row.pair("rows, each a speed and a force")?;
    speed(at).zip(force(effort))
}

fn resistance(value: Value<'_>) -> Option<Resistance> {
    const TERMS: [&str; 3] = ["constant", "linear", "quadratic"];
    let fields = value.fields(&TERMS)?;
    let [constant, linear, quadratic] = TERMS.map(|term| fields.or(term, Newtons(0), force));
    Some(Resistance { constant: constant?, linear: linear?, quadratic: quadratic? })
}

pub(super) fn read(fields: &Fields<'_>, company: &Company) -> Option<Stock> {
    let units = fields.or("units", 1, |it| {
        let units = Some(whole(it, limits::FORMATION)?).filter(|it| limits::FORMATION.contains(it));
        units.or_else(|| {
            it.refuse(format!("a train has from 1 to {} units", limits::FORMATION.end()))
        })
    });
    let base = base(fields)?.map(|unit| formed_of(units.unwrap_or(1), &unit));
    let base = base.as_ref();
    let name = name(fields);
    let length =
        fields.or("length", base.map(|base| base.length), |it| length(it, limits::TRAIN_LENGTH));
    let load = fields.or("load", base.map_or(Kilograms(0), |base| base.load), |it| {
        mass(it, Kilograms(0)..=*limits::MASS.end())
    });
    let mass = fields.or("mass", base.map(|base| base.mass), |it| mass(it, limits::MASS));
    let rotating_mass =
        fields.or("rotating_mass", base.map_or(Permille(1000), |base| base.rotating_mass), |it| {
            factor(it, limits::ROTATING_MASS)
        });
    let top_speed = fields.or("top_speed", base.map(|base| base.top_speed), speed);
    let effort =
        fields.or("effort", base.map(|base| base.effort.clone()), |rows| rows.list(effort_row));
    let resistance = fields.or("resistance", base.map(|base| base.resistance.clone()), resistance);
    let braking = fields.or("braking", base.map(|base| base.braking), deceleration);
    let capacity = fields.maybe("capacity", |it| people(it, limits::CAPACITY));
    let reversal = fields.maybe("reversal", seconds);
    let is_point_mass =
        fields.maybe("gradient", |it| it.word(&[("averaged", false), ("front", true)]));
    let usual = company.fit(Stock {
        reversal: usual_reversal(length?),
        is_point_mass: false,
        capacity: capacity?.or(base.map(|base| base.capacity)).unwrap_or(usual_capacity(length?)),
        name: name?,
        units: units?,
        length: length?,
        mass: mass?,
        load: load?,
        rotating_mass: rotating_mass?,
        top_speed: top_speed?,
        effort: effort?,
        resistance: resistance?,
        braking: braking?,
    });
    Some(Stock {
        reversal: reversal?.unwrap_or(usual.reversal),
        is_point_mass: is_point_mass?.unwrap_or(usual.is_point_mass),
        ..usual
    })
}

impl Reader {
    /// The stock that a value names. An entry of the catalogue is added when it is first named.
    pub(crate) fn stock(&mut self, place: Value<'_>) -> Option<Key<Stock>> {
        let id = place.text()?;
        self.mentioned(id).unwrap_or_else(|| match catalogued(id) {
            Some(stock) => {
                let stock = self.design().company().fit(Stock { name: id.to_owned(), ..stock });
                self.add(Heading { id, place, key: None }, Some(stock))
            }
            None => unknown(place, "stock", self.known::<Stock>().chain(catalogue_ids())),
        })
    }
}
