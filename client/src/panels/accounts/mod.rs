//! The accounts by month, of the company or of a line. `treasury` has the loan beside them.

mod treasury;

use egui::{Align2, Color32, Rect, RichText, ScrollArea, Sense, Ui, vec2};
use sim_deterministic::design::{Line, Month};
use sim_deterministic::units::Money;
use sim_deterministic::{Key, Statement};

use super::editors::opener;
use super::phrases::{grouped, money};
use super::theme::{BAD, EDGE, GOOD, MUTED, TEXT};
use super::widgets::{badge, heading, rows, write};
use super::{PanelContext, Subject};
use crate::fonts::{regular, semibold};
use crate::viewer::Books;

pub(super) const HEIGHT: f32 = 290.0;
const ROW: f32 = 19.0;
const NAMES: f32 = 104.0;
const COLUMN: f32 = 108.0;

/// One row of a month: its name, its figure and colour, and whether it sums up those above.
type Entry = (&'static str, (String, Color32), bool);

#[derive(Default)]
pub(super) struct Accounts {
    /// A line of the route whose they are, unless they are the company's.
    line: Option<Key<Line>>,
}

/// A sum in whole units.
fn sum(sum: Money) -> (String, Color32) {
    let whole = Money::whole(sum.0 / 100);
    if whole.0 == 0 { ("–".to_owned(), MUTED) } else { (money(whole), TEXT) }
}

fn result(profit: Money) -> (String, Color32) {
    let (words, ink) = sum(profit);
    (
        words,
        if ink == MUTED {
            ink
        } else if profit.0 < 0 {
            BAD
        } else {
            GOOD
        },
    )
}

/// A month's rows. A line has only some, and only money with a limit has a `closing` balance.
fn entries(month: &Statement, is_company: bool, closing: Option<Money>) -> Vec<Entry> {
    let paid = |cost: Money| sum(Money(-cost.0));
    let mut all = vec![
        ("Boardings", (grouped(month.boarded), MUTED), false),
        ("Fares", sum(month.fares), false),
        ("Running trains", paid(month.running), false),
    ];
    if is_company {
        all.extend([
            ("Upkeep", paid(month.upkeep), false),
            ("Interest", paid(month.interest), false),
            ("Depreciation", paid(month.depreciation), false),
            ("Profit", result(month.profit()), true),
            ("Built and sold", paid(month.invested), false),
            ("Loans", sum(month.borrowed), false),
        ]);
        all.extend(closing.map(|balance| ("Closing balance", sum(balance), true)));
    } else {
        all.push(("Contribution", result(month.profit()), true));
    }
    all
}

fn month_name(month: Month) -> String {
    format!("{} {}", month.name(), month.numbers().0)
}

/// A heading over cells, at one side of a column.
fn column(ui: &Ui, rect: Rect, side: Align2, title: &str, cells: Vec<((String, Color32), bool)>) {
    let row = |place: usize| {
        Rect::from_min_size(rect.min + vec2(0.0, ROW * place as f32), vec2(rect.width(), ROW))
    };
    let at = |place| (side, side.pos_in_rect(&row(place)));
    write(ui, at(0), title, (semibold(12.0), TEXT), rect.width());
    for (place, ((words, ink), is_total)) in (1..).zip(cells) {
        if is_total || place == 1 {
            ui.painter().hline(rect.x_range(), row(place).top(), (1.0, EDGE));
        }
        let font = if is_total { semibold(12.5) } else { regular(12.5) };
        write(ui, at(place), &words, (font, ink), rect.width());
    }
}

/// The months side by side, from the latest, which ends with `balance`.
fn table(ui: &mut Ui, months: &[Statement], is_company: bool, mut balance: Option<Money>) {
    let names = entries(&Statement::default(), is_company, balance);
    let height = ROW * (names.len() + 1) as f32;
    ui.spacing_mut().item_spacing.x = 0.0;
    let (rect, _) = ui.allocate_exact_size(vec2(NAMES, height), Sense::hover());
    let names = names.into_iter().map(|(name, _, is_total)| ((name.to_owned(), MUTED), is_total));
    column(ui, rect, Align2::LEFT_CENTER, "", names.collect());
    ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
        for month in months.iter().rev() {
            let (rect, _) = ui.allocate_exact_size(vec2(COLUMN, height), Sense::hover());
            if ui.is_rect_visible(rect) {
                let cells = entries(month, is_company, balance).into_iter().map(|it| (it.1, it.2));
                column(ui, rect, Align2::RIGHT_CENTER, &month_name(month.month), cells.collect());
            }
            balance = balance.map(|closing| closing - month.cash_flow());
        }
    });
}

impl Accounts {
    /// The company and its routes, each with this month's result. Returns the chosen route.
    fn owners(&mut self, ui: &mut Ui, cx: &PanelContext<'_>, books: &Books) -> Option<usize> {
        let railway = &cx.snapshot.railway;
        let chosen = self.line.and_then(|line| Some(railway.pattern(line)?.route as usize));
        let now = railway.design().company().date(cx.snapshot.tick).month;
        ui.label(RichText::new("This month's result").small().weak());
        let paint = |ui: &Ui, row: usize, rect: Rect| {
            let route = row.checked_sub(1);
            let months = route.map_or(&books.company, |route| &books.routes[route]);
            let latest = months.last().filter(|it| it.month >= now);
            let (words, ink) = result(latest.map(Statement::profit).unwrap_or_default());
            let at = (Align2::RIGHT_CENTER, rect.right_center());
            let room = rect.width() - write(ui, at, &words, (regular(12.5), ink), 100.0).width();
            let at = (Align2::LEFT_CENTER, rect.left_center());
            match route {
                Some(route) => badge(ui, at.1, &railway.routes[route], room - 6.0),
                None => write(ui, at, "Company", (semibold(13.0), TEXT), room),
            };
        };
        let (area, count) = (ScrollArea::vertical().id_salt("owners"), railway.routes.len() + 1);
        if let Some(row) = rows(ui, area, (count, 28.0), |row| row.checked_sub(1) == chosen, paint)
        {
            self.line = row.checked_sub(1).map(|route| railway.routes[route].lines[0]);
            ui.request_repaint();
        }
        chosen
    }

    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        cx.focus.shows_accounts &= !heading(ui, "Accounts by month");
        let (snapshot, company) = (cx.snapshot, cx.snapshot.railway.design().company());
        let Some(books) = &snapshot.readings.books else { return };
        let room = ui.available_size();
        let part = |share: f32, most: f32| vec2((share * room.x).min(most), room.y);
        let downwards = egui::Layout::top_down(egui::Align::LEFT);
        ui.horizontal_top(|ui| {
            ui.allocate_ui_with_layout(part(0.32, 250.0), downwards, |ui| {
                treasury::show(ui, cx, books.book_value);
            });
            ui.separator();
            if !company.economy.keeps_books {
                ui.vertical(|ui| {
                    ui.label("This company keeps no books. They begin when that is turned on.");
                    opener(ui, cx, "Company options", Subject::Company);
                });
                return;
            }
            let owners = |ui: &mut Ui| self.owners(ui, cx, books);
            let route = ui.allocate_ui_with_layout(part(0.26, 220.0), downwards, owners).inner;
            ui.separator();
            match route {
                Some(route) => table(ui, &books.routes[route], false, None),
                None => table(ui, &books.company, true, company.capital.map(|_| books.balance)),
            }
        });
    }
}
