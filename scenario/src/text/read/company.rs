//! Settings for the whole railway.

use sim_deterministic::Command;
use sim_deterministic::design::{Company, Delays};
use sim_deterministic::units::Permille;

use super::Reader;
use crate::text::value::{Fields, Value};
use crate::text::{clock, quantities};

/// The settings that a script can change as well. Those left out stay as they are.
#[derive(Clone, Copy, Default)]
pub(in crate::text) struct Settings {
    brake_factor: Option<Permille>,
    delays: Option<Option<Delays>>,
}

pub(super) fn delays(value: Value<'_>) -> Option<Option<Delays>> {
    if value.is_false() {
        return Some(None);
    }
    let fields = value.fields(&["chance", "longest", "seed"])?;
    let seed = fields.or("seed", 0, quantities::whole);
    let chance = fields.need("chance", quantities::share);
    let longest = fields.need("longest", clock::seconds);
    Some(Some(Delays { seed: seed?, chance: chance?, longest: longest? }))
}

impl Settings {
    /// These settings with those in a table on top.
    pub(in crate::text) fn and(self, fields: &Fields<'_>) -> Option<Self> {
        let brake_factor = fields.maybe("brake_factor", quantities::factor);
        let delays = fields.maybe("delays", delays);
        Some(Self {
            brake_factor: brake_factor?.or(self.brake_factor),
            delays: delays?.or(self.delays),
        })
    }

    pub(in crate::text) fn command(self, company: &Company) -> Command {
        Command::SetCompany(Company {
            brake_factor: self.brake_factor.unwrap_or(company.brake_factor),
            delays: self.delays.unwrap_or(company.delays),
            first_weekday: company.first_weekday,
        })
    }
}

impl Reader {
    pub(super) fn company(&mut self, tables: &Fields<'_>) -> Option<()> {
        let fields = tables.get("company")?.fields(&["brake_factor", "first_weekday", "delays"])?;
        let first_weekday = fields.or("first_weekday", 0, |day| day.parsed(clock::weekday));
        let settings = Settings::default().and(&fields);
        let company = Company { first_weekday: first_weekday?, ..Company::default() };
        self.execute(&settings?.command(&company), fields.whole)
    }
}
