//! The verbs that change a line as a whole, with its runs and its trains.

use sim_deterministic::design::{Line, Run};
use sim_deterministic::units::Tick;
use sim_deterministic::{Command, Key};
use timetabling::Alteration;

use crate::clock::length_in_seconds;
use crate::read::{PLAN_KEYS, Reader};
use crate::value::{Fields, Value};

pub(super) const VERBS: [&str; 8] = [
    "service",
    "replace_stock",
    "add_stop",
    "drop_stop",
    "retime",
    "move_run",
    "cancel_run",
    "repeat_run",
];

/// A length of time in seconds, which is negative after a minus sign.
fn difference(value: Value<'_>) -> Option<i64> {
    value.parsed(|text| {
        let (sign, length) = match text.trim().strip_prefix(['-', '−']) {
            Some(length) => (-1, length),
            None => (1, text.trim().trim_start_matches('+')),
        };
        length_in_seconds(length).map(|length| sign * i64::from(length.0))
    })
}

fn keys_of(verb: &str) -> Vec<&'static str> {
    match verb {
        "service" => [&["line", "stock"], &PLAN_KEYS[..]].concat(),
        "replace_stock" => vec!["line", "stock"],
        "add_stop" | "drop_stop" => vec!["line", "station"],
        "retime" => vec!["line", "at", "from", "to", "by"],
        "move_run" => vec!["run", "by"],
        "cancel_run" => vec!["run"],
        _ => vec!["run", "at"],
    }
}

impl Reader {
    fn retiming(&self, fields: &Fields<'_>) -> Option<Alteration> {
        let by = fields.need("by", difference);
        Some(match fields.one_of(&["at", "from"])? {
            ("at", station) => {
                fields.forbid(&["to"], "is only for a leg, with from");
                Alteration::Dwell(self.find(station)?, by?)
            }
            (_, from) => {
                let (from, to) = (self.find(from), fields.need("to", |id| self.find(id)));
                Alteration::Leg([from?, to?], by?)
            }
        })
    }

    fn alterations(
        &self,
        verb: &str,
        fields: &Fields<'_>,
        run: Option<Key<Run>>,
    ) -> Option<Vec<Alteration>> {
        let station = || fields.need("station", |id| self.find(id));
        Some(vec![match verb {
            "add_stop" => Alteration::Add(station()?),
            "drop_stop" => Alteration::Drop(station()?),
            "retime" => self.retiming(fields)?,
            "move_run" => Alteration::Move(run?, None, fields.need("by", difference)?),
            "cancel_run" => Alteration::Cancel(run?, None),
            _ => {
                let (run, times) = run.zip(fields.need("at", |at| self.calendar().weekly(at)))?;
                return Some(times.into_iter().map(|time| Alteration::Repeat(run, time)).collect());
            }
        }])
    }

    /// Makes one of [`VERBS`] in the copy, and gives the command that does the same.
    pub(super) fn revise_line(
        &mut self,
        verb: &str,
        value: Value<'_>,
        now: Tick,
    ) -> Option<Command> {
        let fields = value.fields(&keys_of(verb))?;
        let run = if verb.ends_with("_run") {
            Some(fields.need("run", |id| self.find::<Run>(id))?)
        } else {
            None
        };
        let own = run.and_then(|run| Some(self.design().get(run)?.line));
        let line: Key<Line> = own.or_else(|| fields.need("line", |id| self.find(id)))?;
        let stock = match verb {
            "replace_stock" => Some(fields.need("stock", |id| self.stock(id))?),
            _ => fields.maybe("stock", |id| self.stock(id))?,
        };
        // A type from the catalogue is in the copy already, but not in the world.
        let added = std::mem::take(&mut self.added).into_iter();
        let catalogued: Vec<_> = added.filter_map(|id| self.design().object(id)).collect();
        let supply = self.supply((line, stock), &fields, now)?;
        let revision = match verb {
            "service" => {
                let record = timetabling::opened(self.design().get(line)?, self.design());
                timetabling::serve(
                    line,
                    Line { plan: Some(self.plan(&fields)?), ..record },
                    &supply,
                    &self.world,
                )
            }
            "replace_stock" => timetabling::replace_stock(line, &supply, &self.world),
            _ => timetabling::alter(
                line,
                &self.alterations(verb, &fields, run)?,
                &supply,
                &self.world,
            ),
        };
        let mut command = self.revise(revision, value)?;
        if let Command::Edit { build, .. } = &mut command {
            build.extend(catalogued);
        }
        Some(command)
    }
}
