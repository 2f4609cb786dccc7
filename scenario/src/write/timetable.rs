//! Stock, lines, runs and trains.

use sim_deterministic::Key;
use sim_deterministic::design::{
    Call, Delivery, Line, PassingTime, Piece, Run, ScheduleSlot, ServicePeriod, ServicePlan, Stock,
    Stop, StopAt, Train, Work,
};
use sim_deterministic::units::{DAY, Seconds, Tick};

use super::track::speed;
use super::{Table, Writer, list, long_list, string, thousandths, time};
use crate::clock::show_time_of_day;
use crate::quantities::decimal;

pub(super) fn stock(stock: &Stock) -> Table {
    let &Stock {
        name: _,
        length,
        mass,
        load,
        rotating_mass,
        top_speed,
        ref effort,
        ref resistance,
        braking,
        capacity,
        reversal,
        is_point_mass,
        units,
    } = stock;
    let effort = effort.iter().map(|&(at, effort)| list([speed(at), thousandths(effort.0, "kN")]));
    let resistance = Table::default()
        .with("constant", thousandths(resistance.constant.0, "kN"))
        .with("linear", thousandths(resistance.linear.0, "kN"))
        .with("quadratic", thousandths(resistance.quadratic.0, "kN"));
    Table::default()
        .with_some("units", (units > 1).then_some(units))
        .with("length", thousandths(length.0, "m"))
        .with("mass", thousandths(mass.0, "t"))
        .with("load", thousandths(load.0, "t"))
        .with("rotating_mass", decimal(rotating_mass.0, 3))
        .with("top_speed", speed(top_speed))
        .with("braking", thousandths(braking.0, "m/s2"))
        .with("capacity", capacity.0)
        .with("reversal", time(reversal))
        .with("gradient", string(if is_point_mass { "front" } else { "averaged" }))
        .with("resistance", resistance.inline())
        .with("effort", long_list(effort))
}

impl Writer<'_> {
    pub(super) fn line(&self, Line { name: _, colour, stops, priority, plan }: &Line) -> Table {
        let colour =
            colour.map(|[red, green, blue]| format!("\"#{red:02x}{green:02x}{blue:02x}\""));
        let stops = long_list(stops.iter().map(|stop| self.stop(stop)));
        Table::default()
            .with_some("colour", colour)
            .with_some("priority", (*priority != 0).then_some(priority))
            .with("stops", stops)
            .with_some("service", plan.as_ref().map(|plan| self.plan(plan)))
    }

    fn plan(&self, ServicePlan { first, last, periods, cancelled, extra }: &ServicePlan) -> String {
        let clock = |time: Seconds| string(show_time_of_day(time.ticks().0));
        let period = |&ServicePeriod { days, from, to, headway }: &ServicePeriod| {
            let table = Table::default().with("days", string(self.calendar.show_days(days)));
            table
                .with("from", clock(from))
                .with("to", clock(to))
                .with("headway", time(headway))
                .inline()
        };
        let departures = |times: &[Seconds]| {
            let weekly = times.iter().map(|&time| string(self.calendar.show_weekly(&[time])));
            (!times.is_empty()).then(|| list(weekly))
        };
        Table::default()
            .with("rostered", true)
            .with("first", clock(*first))
            .with("last", clock(*last))
            .with_some("cancelled", departures(cancelled))
            .with_some("extra", departures(extra))
            .with("periods", long_list(periods.iter().map(period)))
            .inline()
    }

    pub(super) fn run(&self, Run { name: _, number, line, calls }: &Run) -> Table {
        let calls = long_list(calls.iter().map(|call| self.call(call)));
        let table = Table::default().with_some("number", number.as_ref().map(string));
        table.with("line", self.id(*line)).with("calls", calls)
    }

    fn via(&self, pieces: &[Key<Piece>]) -> Option<String> {
        (!pieces.is_empty()).then(|| list(pieces.iter().map(|&piece| self.id(piece))))
    }

    fn passing(&self, times: &[PassingTime]) -> Option<String> {
        let passing = |it: &PassingTime| {
            Table::default().with("piece", self.id(it.piece)).with("time", time(it.time)).inline()
        };
        (!times.is_empty()).then(|| list(times.iter().map(passing)))
    }

    fn stop(&self, stop: &Stop) -> String {
        let &Stop { ref via, leg, ref at, dwell, ref passing, picks_up, sets_down, ref stop_id } =
            stop;
        let (key, place) = match at {
            StopAt::Platforms(platforms) => match platforms[..] {
                [only] => ("at", self.id(only)),
                _ => ("at", list(platforms.iter().map(|&platform| self.id(platform)))),
            },
            StopAt::Waypoint(piece) => ("hold", self.id(*piece)),
        };
        let table =
            Table::default().with(key, place).with("leg", time(leg)).with("dwell", time(dwell));
        table
            .with_some("via", self.via(via))
            .with_some("pass", self.passing(passing))
            .with_some("pick_up", (!picks_up).then_some(false))
            .with_some("set_down", (!sets_down).then_some(false))
            .with_some("stop_id", stop_id.as_ref().map(string))
            .inline()
    }

    fn call(&self, call: &Call) -> String {
        let &Call { ref via, platform, arrival, departure, ref passing } = call;
        let table = Table::default()
            .with_some("arrive", (arrival != departure).then(|| time(arrival)))
            .with("depart", time(departure))
            .with_some("platform", platform.map(|platform| self.id(platform)))
            .with_some("via", self.via(via))
            .with_some("pass", self.passing(passing));
        if table.0.len() == 1 { time(departure) } else { table.inline() }
    }

    /// Slots that do the same work at the same time of day share an entry.
    fn schedule(&self, schedule: &[ScheduleSlot]) -> String {
        let time_of_day = |slot: &ScheduleSlot| slot.start.0 % DAY.0;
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

    pub(super) fn train(&self, train: &Train) -> Table {
        let &Train { name: _, stock, delivery, in_service, ref schedule, held_until } = train;
        let moment = |tick: Tick, implied: Option<Tick>| {
            (Some(tick) != implied).then(|| string(self.calendar.show_moment(tick)))
        };
        let first_slot = schedule.first().map(|slot| Tick(0) + slot.start.ticks());
        let table = Table::default().with("stock", self.id(stock));
        let table = match delivery {
            Delivery::Depot(depot) => table.with("depot", self.id(depot)),
            Delivery::Track { way, front } => table
                .with("on", self.id(way.piece))
                .with_some("backward", way.backward.then_some(true))
                .with("front", thousandths(front.0, "m")),
        };
        table
            .with_some("in_service", moment(in_service, first_slot))
            .with_some("held_until", moment(held_until, Some(Tick(0))))
            .with("schedule", self.schedule(schedule))
    }
}
