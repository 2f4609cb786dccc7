//! Transfers and couplings.

use sim_deterministic::design::{CallsAt, Coupling, Service, Transfer, TransferRule};

use super::{Table, Writer, list, time};

impl Writer<'_> {
    fn with_services(&self, table: Table, services: &[Service]) -> Table {
        let (mut lines, mut runs) = (Vec::new(), Vec::new());
        for service in services {
            match *service {
                Service::Line(line) => lines.push(self.id(line)),
                Service::Run(run) => runs.push(self.id(run)),
            }
        }
        let any = |ids: Vec<String>| (!ids.is_empty()).then(|| list(ids));
        table.with_some("line", any(lines)).with_some("run", any(runs))
    }

    fn calls_at(&self, CallsAt { station, platforms, services }: &CallsAt) -> String {
        let at = match platforms.is_empty() {
            true => self.id(*station),
            false => list(platforms.iter().map(|&platform| self.id(platform))),
        };
        match services.is_empty() {
            true => at,
            false => self.with_services(Table::default().with("at", at), services).inline(),
        }
    }

    pub(super) fn transfer(&self, Transfer { from, to, rule }: &Transfer) -> Table {
        let table =
            Table::default().with("from", self.calls_at(from)).with("to", self.calls_at(to));
        match *rule {
            TransferRule::Takes(change) => table.with("change", time(change)),
            TransferRule::Forbidden => table.with("change", false),
            TransferRule::Connection { change, wait } => {
                table.with("change", time(change)).with("wait", time(wait))
            }
            TransferRule::StayAboard => table.with("stay_aboard", true),
        }
    }

    pub(super) fn coupling(&self, &Coupling { services, joins, splits, wait }: &Coupling) -> Table {
        let table = self.with_services(Table::default(), &services);
        table.with("joins", self.id(joins)).with("splits", self.id(splits)).with("wait", time(wait))
    }
}
