//! Transfers and couplings.

use sim_deterministic::design::{CallsAt, Coupling, Service, Station, Transfer, TransferRule};
use sim_deterministic::units::Seconds;

use super::Reader;
use crate::clock::seconds;
use crate::value::{Fields, Value};

const CHANGE: Seconds = Seconds(60);
const COUPLING_WAIT: Seconds = Seconds(10 * 60);

fn rule(fields: &Fields<'_>) -> Option<TransferRule> {
    let (aboard, wait) =
        (fields.or("stay_aboard", false, Value::flag), fields.maybe("wait", seconds));
    let change = fields.or("change", Some(Some(CHANGE)), |it| {
        if it.is_false() { Some(None) } else { seconds(it).map(Some) }
    });
    Some(match (aboard?, change?, wait?) {
        (true, ..) => {
            fields.forbid(&["change", "wait"], "cannot be used with stay_aboard");
            TransferRule::StayAboard
        }
        (false, None, _) => {
            fields.forbid(&["wait"], "cannot be used with a change that is not allowed");
            TransferRule::Forbidden
        }
        (false, Some(change), Some(wait)) => TransferRule::Connection { change, wait },
        (false, Some(change), None) => TransferRule::Takes(change),
    })
}

impl Reader {
    pub(super) fn associations(&mut self, tables: &Fields<'_>) {
        self.each(
            tables,
            &["from", "to", "change", "wait", "stay_aboard", "key"],
            |reader, fields| {
                let [from, to] =
                    ["from", "to"].map(|key| fields.need(key, |it| reader.calls_at(it)));
                let rule = rule(fields);
                Some(Transfer { from: from?, to: to?, rule: rule? })
            },
        );
        self.each(tables, &["run", "line", "joins", "splits", "wait", "key"], |reader, fields| {
            let [joins, splits] =
                ["joins", "splits"].map(|key| fields.need(key, |it| reader.find(it)));
            let wait = fields.or("wait", COUPLING_WAIT, seconds);
            let services = reader.services(fields)?.try_into().ok();
            let services =
                services.or_else(|| fields.whole.refuse("a coupling needs two runs or lines"));
            Some(Coupling { services: services?, joins: joins?, splits: splits?, wait: wait? })
        });
    }

    fn services(&self, fields: &Fields<'_>) -> Option<Vec<Service>> {
        let lines =
            fields.or("line", Vec::new(), |ids| ids.list(|id| self.find(id).map(Service::Line)));
        let runs =
            fields.or("run", Vec::new(), |ids| ids.list(|id| self.find(id).map(Service::Run)));
        Some([lines?, runs?].concat())
    }

    fn calls_at(&self, value: Value<'_>) -> Option<CallsAt> {
        let fields = value.fields_or_first(&["at", "line", "run"])?;
        let (services, at) = (self.services(&fields), fields.need("at", Some)?);
        if let Some(station) =
            (!at.is_list()).then(|| self.mentioned::<Station>(at.text()?)).flatten()
        {
            return Some(CallsAt { station: station?, platforms: Vec::new(), services: services? });
        }
        let platforms = at.list(|each| self.platforms(each))?.concat();
        let mut stations = platforms.iter().filter_map(|&it| Some(self.design().get(it)?.station));
        let station = stations.next().filter(|&first| stations.all(|other| other == first));
        let station =
            station.or_else(|| at.refuse("\"at\" needs a station, or platforms of one station"));
        Some(CallsAt { station: station?, platforms, services: services? })
    }
}
