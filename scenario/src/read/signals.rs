//! Signals, written one by one or asked for along a track.

use std::collections::BTreeSet;

use sim_deterministic::design::{Joint, Signal, SignalKind};
use sim_deterministic::limits;

use super::track::{Lineside, side};
use super::{Heading, Reader, name};
use crate::names::implied_name;
use crate::quantities;
use crate::value::{Fields, Value};

const KEYS: [&str; 9] =
    ["at", "towards", "side", "kind", "limit", "range", "inferred", "name", "key"];

fn kind(fields: &Fields<'_>) -> Option<SignalKind> {
    let kinds =
        [("path", Some(SignalKind::Path)), ("one-way", Some(SignalKind::OneWay)), ("speed", None)];
    if let Some(kind) = fields.maybe("kind", |kind| kind.word(&kinds))?.unwrap_or(kinds[0].1) {
        fields.forbid(&["limit", "range"], "is only for a signal with kind = \"speed\"");
        return Some(kind);
    }
    let (limit, range) = (
        fields.need("limit", quantities::speed),
        fields.need("range", |it| quantities::length(it, limits::SIGNAL_RANGE)),
    );
    Some(SignalKind::Speed { limit: limit?, range: range? })
}

impl Reader {
    fn guarded(&self, fields: &Fields<'_>) -> Option<Joint> {
        let (at, facing) = (fields.need("at", Some), fields.one_of(&["towards", "side"]));
        match facing? {
            ("side", value) => {
                let (node, side) = (self.find(at?), side(value));
                Some(Joint { node: node?, side: side? })
            }
            (_, neighbour) => {
                let way = self.way_between([at?, neighbour])?;
                Some(self.design().get(way.piece)?.ends[usize::from(way.backward)])
            }
        }
    }

    pub(super) fn signals(&mut self, tables: &Fields<'_>, lineside: &[Lineside<'_>]) {
        self.each(tables, &KEYS, |reader, fields| {
            let (name, guards, kind) = (name(fields), reader.guarded(fields), kind(fields));
            let is_inferred = fields.or("inferred", false, Value::flag);
            Some(Signal { name: name?, guards: guards?, kind: kind?, is_inferred: is_inferred? })
        });
        let signals = self.design().iter::<Signal>().map(|(_, signal)| signal);
        let stopping = signals.filter(|signal| !matches!(signal.kind, SignalKind::Speed { .. }));
        let mut taken: BTreeSet<Joint> = stopping.map(|signal| signal.guards).collect();
        // Tracks that part at a junction share a signal, whichever of them is written first.
        let mut lineside: Vec<&Lineside<'_>> = lineside.iter().collect();
        lineside.sort_by_key(|signal| &signal.id);
        for &Lineside { ref id, place, guards, kind } in lineside {
            if taken.insert(guards) {
                let signal =
                    Signal { name: implied_name(id).to_owned(), ..Signal::new(guards, kind) };
                self.add(Heading { id, place, key: None }, Some(signal));
            }
        }
    }
}
