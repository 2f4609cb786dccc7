//! Stock, lines, runs and trains.

use sim_deterministic::Key;
use sim_deterministic::design::{
    Call, Delivery, Line, Piece, Run, ScheduleSlot, Stock, Stop, StopAt, Train, Work,
};
use sim_deterministic::units::{Seconds, Tick};

use super::track::speed;
use super::{Table, Writer, list, long_list, string, thousandths};
use crate::clock::show_seconds;
use crate::quantities::decimal;

fn time(time: Seconds) -> String {
    string(show_seconds(time))
}

fn stock(stock: &Stock) -> Table {
    let effort =
        stock.effort.iter().map(|&(at, effort)| list([speed(at), thousandths(effort.0, "kN")]));
    let resistance = Table::default()
        .with("constant", thousandths(stock.resistance.constant.0, "kN"))
        .with("linear", thousandths(stock.resistance.linear.0, "kN"))
        .with("quadratic", thousandths(stock.resistance.quadratic.0, "kN"));
    Table::default()
        .with("length", thousandths(stock.length.0, "m"))
        .with("mass", thousandths(stock.mass.0, "t"))
        .with("load", thousandths(stock.load.0, "t"))
        .with("rotating_mass", decimal(stock.rotating_mass.0, 3))
        .with("top_speed", speed(stock.top_speed))
        .with("braking", thousandths(stock.braking.0, "m/s2"))
        .with("capacity", stock.capacity.0)
        .with("resistance", resistance.inline())
        .with("effort", long_list(effort))
}

impl Writer<'_> {
    pub(super) fn timetable(&mut self) {
        self.sections(|_, _, record| stock(record));
        self.sections(|writer, _, line: &Line| {
            let colour = line
                .colour
                .map(|[red, green, blue]| format!("\"#{red:02x}{green:02x}{blue:02x}\""));
            let stops = long_list(line.stops.iter().map(|stop| writer.stop(stop)));
            Table::default().with_some("colour", colour).with("stops", stops)
        });
        self.sections(|writer, _, run: &Run| {
            let calls = long_list(run.calls.iter().map(|call| writer.call(call)));
            Table::default().with("line", writer.id(run.line)).with("calls", calls)
        });
        self.sections(|writer, _, train| writer.train(train));
    }

    fn via(&self, pieces: &[Key<Piece>]) -> Option<String> {
        (!pieces.is_empty()).then(|| list(pieces.iter().map(|&piece| self.id(piece))))
    }

    fn stop(&self, stop: &Stop) -> String {
        let (key, place) = match &stop.at {
            StopAt::Platforms(platforms) => match platforms[..] {
                [only] => ("at", self.id(only)),
                _ => ("at", list(platforms.iter().map(|&platform| self.id(platform)))),
            },
            StopAt::Waypoint(piece) => ("hold", self.id(*piece)),
        };
        let table = Table::default()
            .with(key, place)
            .with("leg", time(stop.leg))
            .with("dwell", time(stop.dwell));
        table.with_some("via", self.via(&stop.via)).inline()
    }

    fn call(&self, call: &Call) -> String {
        let table = Table::default()
            .with_some("arrive", (call.arrival != call.departure).then(|| time(call.arrival)))
            .with("depart", time(call.departure))
            .with_some("platform", call.platform.map(|platform| self.id(platform)))
            .with_some("via", self.via(&call.via));
        if table.0.len() == 1 { time(call.departure) } else { table.inline() }
    }

    /// Slots that do the same work at the same time of day share an entry.
    fn schedule(&self, schedule: &[ScheduleSlot]) -> String {
        let time_of_day = |slot: &ScheduleSlot| slot.start.0 % 86_400;
        let mut slots = schedule.to_vec();
        slots.sort_by_key(time_of_day);
        let alike = slots.chunk_by(|one, other| {
            time_of_day(one) == time_of_day(other) && one.work == other.work
        });
        let mut entries: Vec<_> = alike.collect();
        entries.sort_by_key(|slots| slots[0].start);
        long_list(entries.into_iter().map(|slots| {
            let starts: Vec<Seconds> = slots.iter().map(|slot| slot.start).collect();
            let table = Table::default().with("at", string(self.calendar.show_weekly(&starts)));
            let table = match slots[0].work {
                Work::Line(line, every) => {
                    table.with("line", self.id(line)).with_some("every", every.map(time))
                }
                Work::Run(run) => table.with("run", self.id(run)),
                Work::Depot(depot) => table.with("depot", self.id(depot)),
            };
            table.inline()
        }))
    }

    fn train(&self, train: &Train) -> Table {
        let moment = |tick: Tick, implied: Option<Tick>| {
            (Some(tick) != implied).then(|| string(self.calendar.show_moment(tick)))
        };
        let first_slot = train.schedule.first().map(|slot| Tick(0) + slot.start.ticks());
        let table = Table::default().with("stock", self.id(train.stock));
        let table = match train.delivery {
            Delivery::Depot(depot) => table.with("depot", self.id(depot)),
            Delivery::Track { way, front } => table
                .with("on", self.id(way.piece))
                .with_some("backward", way.backward.then_some(true))
                .with("front", thousandths(front.0, "m")),
        };
        table
            .with_some("in_service", moment(train.in_service, first_slot))
            .with_some("held_until", moment(train.held_until, Some(Tick(0))))
            .with("schedule", self.schedule(&train.schedule))
    }
}
