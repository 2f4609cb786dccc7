//! Settings for the whole railway.

use sim_deterministic::Command;
use sim_deterministic::design::{Company, Delays, Demand, Fares, Signalling};
use sim_deterministic::limits;
use sim_deterministic::units::{Money, Permille};

use super::signalling::{DispatchingChanges, signalling};
use super::{Reader, business, goal};
use crate::value::{Fields, Value};
use crate::{clock, quantities};

/// The settings that a script can change as well. Those left out stay as they are.
#[derive(Clone, Copy, Default)]
pub(crate) struct Settings {
    brake_factor: Option<Permille>,
    delays: Option<Option<Delays>>,
    signalling: Option<Signalling>,
    dispatching: DispatchingChanges,
    fares: [Option<Money>; 2],
    loan: Option<Money>,
}

pub(super) fn delays(value: Value<'_>) -> Option<Option<Delays>> {
    if value.is_false() {
        return Some(None);
    }
    let fields = value.fields(&["chance", "longest", "seed"])?;
    let seed = fields.or("seed", 0, |it| quantities::whole(it, 0..=u64::MAX));
    let chance = fields.need("chance", |it| quantities::share(it, "100%"));
    let longest = fields.need("longest", clock::seconds);
    Some(Some(Delays { seed: seed?, chance: chance?, longest: longest? }))
}

fn demand(value: Value<'_>) -> Option<Option<Demand>> {
    match (value.is_false(), value.is_true()) {
        (true, _) => Some(None),
        (_, true) => Some(Some(Demand::Population)),
        _ => Some(Some(Demand::Journeys(quantities::whole(value, 0..=limits::JOURNEYS)?))),
    }
}

fn fares(value: Value<'_>, [boarding, per_km]: [Option<Money>; 2]) -> Option<[Option<Money>; 2]> {
    let fields = value.fields(&["boarding", "per_km"])?;
    let [own_boarding, own_per_km] = ["boarding", "per_km"]
        .map(|key| fields.maybe(key, |it| quantities::money(it, limits::FARE)));
    Some([own_boarding?.or(boarding), own_per_km?.or(per_km)])
}

impl Settings {
    /// These settings with those in a table on top.
    pub(crate) fn and(self, fields: &Fields<'_>) -> Option<Self> {
        let brake_factor =
            fields.maybe("brake_factor", |it| quantities::factor(it, limits::BRAKE_FACTOR));
        let delays = fields.maybe("delays", delays);
        let signalling = fields.maybe("signalling", signalling);
        let dispatching = fields.or("dispatching", self.dispatching, |it| self.dispatching.and(it));
        let fares = fields.or("fares", self.fares, |it| fares(it, self.fares));
        let loan = fields.maybe("loan", |it| quantities::money(it, limits::CAPITAL));
        Some(Self {
            fares: fares?,
            loan: loan?.or(self.loan),
            signalling: signalling?.or(self.signalling),
            dispatching: dispatching?,
            brake_factor: brake_factor?.or(self.brake_factor),
            delays: delays?.or(self.delays),
        })
    }

    pub(crate) fn command(self, company: &Company) -> Command {
        Command::SetCompany(Company {
            brake_factor: self.brake_factor.unwrap_or(company.brake_factor),
            delays: self.delays.unwrap_or(company.delays),
            signalling: self.signalling.unwrap_or(company.signalling),
            dispatching: self.dispatching.to(company.dispatching),
            fares: Fares {
                boarding: self.fares[0].unwrap_or(company.fares.boarding),
                per_km: self.fares[1].unwrap_or(company.fares.per_km),
            },
            loan: self.loan.unwrap_or(company.loan),
            ..company.clone()
        })
    }
}

impl Reader {
    pub(super) fn company(&mut self, tables: &Fields<'_>) -> Option<()> {
        let Some(table) = tables.get("company") else {
            return self.apply(&Command::SetCompany(Company::default()), tables.whole);
        };
        let fields = table.fields(&[
            "signalling",
            "dispatching",
            "brake_factor",
            "first_weekday",
            "delays",
            "passengers",
            "fares",
            "capital",
            "attribution",
            "start",
            "people",
            "economy",
            "loan",
        ])?;
        let first_weekday = fields.or("first_weekday", 0, |day| day.parsed(clock::weekday));
        let start = fields.maybe("start", business::start);
        if fields.get("start").is_some() {
            fields.forbid(&["first_weekday"], "is given by \"start\"");
        }
        let settings = Settings::default().and(&fields);
        let own = settings.and_then(|settings| settings.signalling);
        // That is how a world with no settings behaves.
        if fields.count() == 1 && own == Some(Company::IDEAL.signalling) {
            return Some(());
        }
        let usual = own.map_or_else(Company::default, |own| Company::with(own.system));
        let passengers = fields.maybe("passengers", demand);
        let habits = fields.or("people", usual.habits, |it| business::habits(it, usual.habits));
        let economy =
            fields.or("economy", usual.economy, |it| business::economy(it, usual.economy));
        let capital = fields.maybe("capital", |it| quantities::money(it, limits::CAPITAL));
        let attribution = fields.maybe("attribution", Value::string);
        let (first_week, first_weekday) = start?.unwrap_or((usual.first_week, first_weekday?));
        let company = Company {
            attribution: attribution?,
            first_week,
            first_weekday,
            passengers: passengers?.flatten(),
            habits: habits?,
            economy: economy?,
            capital: capital?,
            ..usual
        };
        self.apply(&settings?.command(&company), fields.whole)
    }

    pub(super) fn goal(&mut self, tables: &Fields<'_>) -> Option<()> {
        let table = tables.get("goal")?;
        let company =
            Company { goal: Some(Box::new(goal::goal(table)?)), ..self.design().company().clone() };
        self.apply(&Command::SetCompany(company), table)
    }
}
