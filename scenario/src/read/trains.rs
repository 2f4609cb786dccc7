//! Trains, fleets and their schedules.

use sim_deterministic::design::{Delivery, Depot, DirectedTrack, Line, ScheduleSlot, Train, Work};
use sim_deterministic::limits;
use sim_deterministic::units::{Seconds, Tick};
use sim_deterministic::{Command, Key};

use super::{Heading, Reader, name};
use crate::value::{Fields, Value, all};
use crate::{clock, quantities};
use authoring::quoting::quoted;

const TRAIN_KEYS: [&str; 10] = [
    "stock",
    "schedule",
    "depot",
    "on",
    "backward",
    "front",
    "in_service",
    "held_until",
    "name",
    "key",
];
const FLEET_KEYS: [&str; 7] =
    ["stock", "schedule", "count", "headway", "depot", "in_service", "name"];
/// The most trains in a fleet.
const FLEET: u16 = 1000;

/// One train, or several that share a schedule. They are added once their lines have times.
pub(super) struct Fleet<'a> {
    heading: Heading<'a>,
    /// The first train, unless it had a problem.
    pub(super) train: Option<Train>,
    /// How many there are and the time between them, unless it is a single train.
    spread: Option<(u16, Seconds)>,
}

impl Fleet<'_> {
    /// The shortest time in which its schedule has it come round a line, if it sets one.
    pub(super) fn round(&self, line: Key<Line>) -> Option<Seconds> {
        let spread =
            self.spread.map(|(count, headway)| Seconds(headway.0.saturating_mul(count.into())));
        let interval = |slot: &ScheduleSlot| match slot.work {
            Work::Line(own, every) if own == line => every.or(spread),
            _ => None,
        };
        self.train.as_ref()?.schedule.iter().filter_map(interval).min()
    }
}

fn count(value: Value<'_>) -> Option<u16> {
    let count =
        Some(quantities::whole(value, 1..=FLEET)?).filter(|count| (1..=FLEET).contains(count));
    count.or_else(|| value.refuse(format!("a fleet has from 1 to {FLEET} trains")))
}

impl Reader {
    fn work(&self, fields: &Fields<'_>) -> Option<Work> {
        let (purpose, id) = fields.one_of(&["line", "run", "depot"])?;
        if purpose == "line" {
            let (line, every) = (self.find(id), fields.maybe("every", clock::seconds));
            return Some(Work::Line(line?, every?));
        }
        fields.forbid(&["every"], "is only for a slot on a line");
        if purpose == "run" { self.find(id).map(Work::Run) } else { self.find(id).map(Work::Depot) }
    }

    /// Slots in the order of the week, however they are written.
    pub(crate) fn schedule(&self, value: Value<'_>) -> Option<Vec<ScheduleSlot>> {
        let calendar = self.calendar();
        let slots = value.list(|entry| {
            let fields = entry.fields(&["at", "line", "every", "run", "depot"])?;
            let (starts, work) =
                fields.need("at", |at| calendar.weekly(at)).zip(self.work(&fields))?;
            Some(starts.into_iter().map(move |start| (ScheduleSlot { start, work }, entry)))
        });
        let mut slots: Vec<_> = slots?.into_iter().flatten().collect();
        slots.sort_by_key(|(slot, _)| slot.start);
        if let Some([_, (slot, entry)]) =
            slots.windows(2).find(|pair| pair[0].0.start == pair[1].0.start)
        {
            return entry
                .refuse(format!("two slots start at {}", calendar.show_weekly(&[slot.start])));
        }
        if slots.is_empty() {
            return value.refuse("a schedule needs at least one slot");
        }
        Some(slots.into_iter().map(|(slot, _)| slot).collect())
    }

    fn on_track(&self, fields: &Fields<'_>, on: Value<'_>) -> Option<Delivery> {
        fields.forbid(&["depot"], "cannot be used with on");
        let (way, backward) = (self.way(on), fields.or("backward", false, Value::flag));
        let front = fields.maybe("front", |it| quantities::length(it, limits::PIECE_SPAN));
        let way = DirectedTrack { backward: way?.backward != backward?, ..way? };
        Some(Delivery::Track { way, front: front?.or(self.world.query().piece_length(way.piece))? })
    }

    fn delivery(&self, fields: &Fields<'_>, schedule: Option<&[ScheduleSlot]>) -> Option<Delivery> {
        if let Some(on) = fields.get("on") {
            return self.on_track(fields, on);
        }
        fields.forbid(&["backward", "front"], "is only for a train that starts on a piece");
        if let Some(depot) = fields.get("depot") {
            return self.find(depot).map(Delivery::Depot);
        }
        // The week wraps, so its last depot is where the train would have spent the night before.
        let last = schedule?.iter().rev().find_map(|slot| match slot.work {
            Work::Depot(depot) => Some(depot),
            _ => None,
        });
        let depot = last.or_else(|| match self.known::<Depot>().take(2).collect::<Vec<_>>()[..] {
            [only] => self.look_up(only).flatten(),
            _ => {
                let id = quoted(fields.whole.key);
                fields.whole.refuse(format!("{id} needs the key \"depot\", to say where it starts"))
            }
        });
        depot.map(Delivery::Depot)
    }

    fn train(&mut self, fields: &Fields<'_>) -> Option<Train> {
        let (name, stock) = (name(fields), fields.need("stock", |id| self.stock(id)));
        let schedule = fields.need("schedule", |slots| self.schedule(slots));
        let delivery = self.delivery(fields, schedule.as_deref());
        let [in_service, held_until] = ["in_service", "held_until"]
            .map(|key| fields.maybe(key, |time| self.calendar().moment(time)));
        let schedule = schedule?;
        Some(Train {
            name: name?,
            stock: stock?,
            delivery: delivery?,
            in_service: in_service?.unwrap_or(Tick(0) + schedule[0].start.ticks()),
            held_until: held_until?.unwrap_or_default(),
            schedule,
        })
    }

    pub(super) fn fleets<'a>(&mut self, tables: &Fields<'a>) -> Vec<Fleet<'a>> {
        let mut fleets = Vec::new();
        for entry in tables.entries("trains") {
            let fields = entry.fields(&TRAIN_KEYS);
            let train = fields.as_ref().and_then(|fields| self.train(fields));
            fleets.push(Fleet {
                heading: Heading::of(entry, fields.as_ref()),
                train,
                spread: None,
            });
        }
        for fields in
            tables.entries("fleets").into_iter().filter_map(|entry| entry.fields(&FLEET_KEYS))
        {
            let (count, headway) =
                (fields.need("count", count), fields.need("headway", clock::seconds));
            let train = self.train(&fields).filter(|_| count.and(headway).is_some());
            let spread = Some((count.unwrap_or(0), headway.unwrap_or_default()));
            fleets.push(Fleet { heading: Heading::of(fields.whole, None), train, spread });
        }
        fleets
    }

    pub(super) fn deliver(
        &mut self,
        Fleet { heading, mut train, spread }: Fleet<'_>,
    ) -> Option<()> {
        let Some((count, headway)) = spread else {
            return self.add(heading, train).map(drop);
        };
        let trains = all((1..=count).map(|number| {
            let named = train.clone().map(|train| {
                let is_nameless = train.name.is_empty();
                Train {
                    name: if is_nameless { train.name } else { format!("{} {number}", train.name) },
                    ..train
                }
            });
            let key =
                self.add(Heading { id: &format!("{} {number}", heading.id), ..heading }, named);
            // The trains are alike, so one refusal speaks for all.
            train = train.take().filter(|_| key.is_some());
            key
        }))?;
        let Train { schedule, .. } = train?;
        self.apply(&Command::Spread { trains, schedule, headway }, heading.place)
    }
}
