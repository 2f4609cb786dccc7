//! Signalling systems and dispatching.

use sim_deterministic::design::{Dispatching, Signalling, System};
use sim_deterministic::limits;
use sim_deterministic::units::{Millimetres, Seconds};

use crate::clock::seconds;
use crate::quantities::length;
use crate::value::Value;

/// A system by its name, whose words may be joined by hyphens, spaces or underscores.
pub fn signalling_system(name: &str) -> Result<System, String> {
    let name = name.trim().replace([' ', '_'], "-");
    let system = System::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(&name));
    system.ok_or_else(|| format!("it is one of {}", System::ALL.map(System::name).join(", ")))
}

pub(super) fn signalling(value: Value<'_>) -> Option<Signalling> {
    let fields =
        value.fields_or_first(&["system", "sighting", "route_setting", "release", "overlap"])?;
    let system = fields.or("system", System::Lineside, |it| it.parsed(signalling_system));
    let usual = system.unwrap_or(System::Lineside).usual();
    let sighting = fields.or("sighting", usual.sighting, seconds);
    let route_setting = fields.or("route_setting", usual.route_setting, seconds);
    let release = fields.or("release", usual.release, seconds);
    let overlap =
        fields.or("overlap", usual.overlap, |it| length(it, Millimetres(0)..=limits::OVERLAP));
    Some(Signalling {
        system: system?,
        sighting: sighting?,
        route_setting: route_setting?,
        release: release?,
        overlap: overlap?,
    })
}

/// Changes to the rules of dispatching. Those left out stay as they are.
#[derive(Clone, Copy, Default)]
pub(super) struct DispatchingChanges {
    order_wait: Option<Seconds>,
    drop_cycle_after: Option<Option<Seconds>>,
    delays_by_run: Option<bool>,
}

impl DispatchingChanges {
    pub(super) fn and(self, value: Value<'_>) -> Option<Self> {
        let fields = value.fields(&["order_wait", "drop_cycle_after", "delays_by"])?;
        let order_wait = fields.maybe("order_wait", seconds);
        let drop_cycle_after = fields.maybe("drop_cycle_after", |it| {
            if it.is_false() { Some(None) } else { seconds(it).map(Some) }
        });
        let delays_by_run =
            fields.maybe("delays_by", |it| it.word(&[("run", true), ("train", false)]));
        Some(Self {
            order_wait: order_wait?.or(self.order_wait),
            drop_cycle_after: drop_cycle_after?.or(self.drop_cycle_after),
            delays_by_run: delays_by_run?.or(self.delays_by_run),
        })
    }

    pub(super) fn to(self, rules: Dispatching) -> Dispatching {
        Dispatching {
            order_wait: self.order_wait.unwrap_or(rules.order_wait),
            drop_cycle_after: self.drop_cycle_after.unwrap_or(rules.drop_cycle_after),
            delays_by_run: self.delays_by_run.unwrap_or(rules.delays_by_run),
        }
    }
}
