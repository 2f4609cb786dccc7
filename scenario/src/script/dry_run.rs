//! Turns a script's verbs into commands, and tries each on a copy of the design.

use sim_deterministic::design::{
    Coupling, Depot, Line, Node, ObjectId, Piece, Platform, Run, Signal, SignalKind, Station,
    Stock, Train, Transfer, Walk,
};
use sim_deterministic::units::Tick;
use sim_deterministic::{Author, Command, Instruction, Refusal};

use super::{Action, TimedCommand, lines};
use crate::names::Named;
use crate::read::{Reader, Settings, TABLES};
use crate::value::{Fields, Value, all};
use crate::{clock, quantities};

const VERBS: [&str; 18] = [
    "build",
    "remove",
    "rename",
    "move",
    "speed_limit",
    "signal_speed",
    "set_schedule",
    "spread",
    "hold",
    "release",
    "close",
    "open",
    "brake_factor",
    "delays",
    "signalling",
    "dispatching",
    "fares",
    "loan",
];

const INSTRUCTIONS: [(&str, Instruction); 4] = [
    ("send_to_depot", Instruction::SendToDepot),
    ("reverse", Instruction::Reverse),
    ("skip_stop", Instruction::SkipStop),
    ("reset_lateness", Instruction::ResetLateness),
];

pub(super) fn verbs() -> Vec<&'static str> {
    [&VERBS[..], &INSTRUCTIONS.map(|(verb, _)| verb), &lines::VERBS].concat()
}

/// What a script can do with an object of any kind.
struct Handle {
    kind: &'static str,
    table: &'static str,
    find: fn(&Reader, Value<'_>) -> Option<ObjectId>,
    /// Lets later commands call an object by its new name as well.
    alias: fn(&mut Reader, Value<'_>, &str),
}

fn handle<T: Named>() -> Handle {
    Handle {
        kind: T::KIND.name(),
        table: T::TABLE,
        find: |reader, value| reader.find::<T>(value).map(ObjectId::from),
        alias: |reader, value, name| {
            if let Some(key) = (!value.is_list()).then(|| reader.find::<T>(value)).flatten() {
                T::directory_mut(&mut reader.names)
                    .keys
                    .entry(name.to_owned())
                    .or_insert(Some(key));
            }
        },
    }
}

fn handles() -> [Handle; 13] {
    let piece = Handle {
        find: |reader, value| reader.piece(value).map(ObjectId::from),
        ..handle::<Piece>()
    };
    [
        handle::<Node>(),
        piece,
        handle::<Signal>(),
        handle::<Station>(),
        handle::<Walk>(),
        handle::<Platform>(),
        handle::<Depot>(),
        handle::<Stock>(),
        handle::<Line>(),
        handle::<Run>(),
        handle::<Train>(),
        handle::<Transfer>(),
        handle::<Coupling>(),
    ]
}

pub(super) struct DryRun {
    pub(super) reader: Reader,
    pub(super) author: Author,
    pub(super) settings: Settings,
}

impl DryRun {
    pub(super) fn cue(&mut self, at: Tick, fields: &Fields<'_>) -> Option<TimedCommand> {
        let (verb, value) = fields.one_of(&verbs())?;
        let place = value.source.place(value.at);
        let action = match verb {
            "build" => {
                return Some(TimedCommand { at, place, action: Action::Ready(self.build(value)?) });
            }
            _ if lines::VERBS.contains(&verb) => {
                let action = Action::Ready(self.reader.revise_line(verb, value, at)?);
                return Some(TimedCommand { at, place, action });
            }
            "brake_factor" | "delays" | "signalling" | "dispatching" | "fares" | "loan" => {
                Action::Company(self.settings.and(fields)?)
            }
            "signal_speed" => self.signal_speed(value)?,
            "rename" => Action::Ready(self.rename(value)?),
            _ => Action::Ready(self.edit(verb, value, at)?),
        };
        let command = action.command(&self.reader.world);
        match self.reader.world.apply(self.author, &command) {
            // By then another player may have removed what needs it.
            Err(Refusal::Needed(_) | Refusal::InUse { .. } | Refusal::TooDear { .. }) => {}
            result => self.reader.accepted(result, value)?,
        }
        if let Action::Company(settings) = action {
            self.settings = settings;
        }
        Some(TimedCommand { at, place, action })
    }

    fn build(&mut self, value: Value<'_>) -> Option<Command> {
        self.reader.build(&value.fields(&TABLES)?);
        let added = std::mem::take(&mut self.reader.added);
        let objects: Vec<_> =
            added.into_iter().filter_map(|id| self.reader.design().object(id)).collect();
        if objects.is_empty() && value.source.problems() == 0 {
            return value.refuse("there is nothing to build");
        }
        Some(Command::Build(objects))
    }

    fn signal_speed(&self, value: Value<'_>) -> Option<Action> {
        let fields = value.fields(&["signal", "limit"])?;
        let (key, limit) = (
            fields.need("signal", |id| self.reader.find(id)),
            fields.need("limit", quantities::speed),
        );
        let signal: &Signal = self.reader.design().get(key?)?;
        if !matches!(signal.kind, SignalKind::Speed { .. }) {
            return value.refuse("only a signal with kind = \"speed\" has a speed");
        }
        Some(Action::SignalSpeed(key?, signal.clone(), limit?))
    }

    fn rename(&mut self, value: Value<'_>) -> Option<Command> {
        let kinds = handles().map(|handle| handle.kind);
        let fields = value.fields(&[&kinds[..], &["to"]].concat())?;
        let name = fields.need("to", Value::string);
        let (kind, id) = fields.one_of(&kinds)?;
        let handle = handles().into_iter().find(|handle| handle.kind == kind)?;
        let (object, name) = (handle.find)(&self.reader, id).zip(name)?;
        (handle.alias)(&mut self.reader, id, &name);
        Some(Command::Rename(object, name))
    }

    fn remove(&self, value: Value<'_>) -> Option<Command> {
        let fields = value.fields(&handles().map(|handle| handle.table))?;
        let lists = handles().map(|Handle { table, find, .. }| {
            fields.or(table, Vec::new(), |ids| ids.list(|id| find(&self.reader, id)))
        });
        Some(Command::Remove(all(lists)?.concat()))
    }

    fn edit(&self, verb: &str, value: Value<'_>, at: Tick) -> Option<Command> {
        let reader = &self.reader;
        let train = |fields: &Fields<'_>| fields.need("train", |id| reader.find(id));
        let schedule =
            |fields: &Fields<'_>| fields.need("schedule", |slots| reader.schedule(slots));
        if let Some(&(_, instruction)) = INSTRUCTIONS.iter().find(|it| it.0 == verb) {
            return Some(Command::Instruct(reader.find(value)?, instruction));
        }
        match verb {
            "remove" => self.remove(value),
            "move" => {
                let fields = value.fields(&["node", "x", "y", "lat", "lon"])?;
                let (node, position) =
                    fields.need("node", |id| reader.find(id)).zip(reader.position(&fields))?;
                Some(Command::MoveNode(node, position))
            }
            "speed_limit" => {
                let fields = value.fields(&["piece", "limit"])?;
                let (piece, limit) = (
                    fields.need("piece", |id| reader.piece(id)),
                    fields.need("limit", quantities::speed),
                );
                Some(Command::SetLimit(piece?, limit?))
            }
            "set_schedule" => {
                let fields = value.fields(&["train", "schedule"])?;
                train(&fields)
                    .zip(schedule(&fields))
                    .map(|(train, slots)| Command::SetSchedule(train, slots))
            }
            "spread" => {
                let fields = value.fields(&["trains", "headway", "schedule"])?;
                let trains = fields.need("trains", |ids| ids.list(|id| reader.find(id)));
                let (headway, schedule) =
                    (fields.need("headway", clock::seconds), schedule(&fields));
                Some(Command::Spread { trains: trains?, schedule: schedule?, headway: headway? })
            }
            "hold" => {
                let fields = value.fields(&["train", "for", "until"])?;
                let train = train(&fields);
                let until = match fields.one_of(&["for", "until"])? {
                    ("for", length) => at + clock::seconds(length)?.ticks(),
                    (_, time) => reader.calendar().moment(time)?,
                };
                if until <= at {
                    return value.refuse("the hold ends before it begins");
                }
                Some(Command::Hold(train?, until))
            }
            "release" => Some(Command::Hold(reader.find(value)?, Tick(0))),
            _ => Some(Command::SetClosed(reader.piece(value)?, verb == "close")),
        }
    }
}
