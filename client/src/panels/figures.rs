//! Charts of ridership, load, waiting and money, hour by hour.

use egui::{Align2, Color32, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};
use sim_deterministic::Figures;
use sim_deterministic::units::Money;

use super::PanelContext;
use super::theme::{ACCENT, BAD, EDGE, GOOD, MUTED, TEXT, WARNING, WELL};
use super::widgets::{heading, write};
use crate::fonts::{regular, semibold};

pub(super) const HEIGHT: f32 = 220.0;

/// A chart has room for at least this many hours, and its headline sums up as many.
const DAY: usize = 24;

struct Chart {
    title: &'static str,
    colour: Color32,
    value: fn(&Figures) -> f64,
    words: fn(f64) -> String,
}

fn ratio(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

fn whole(value: f64) -> String {
    Money::whole(value.round() as i64).to_string()
}

const CHARTS: [Chart; 4] = [
    Chart { title: "Boardings", colour: ACCENT, value: |it| it.boarded as f64, words: whole },
    Chart {
        title: "Load",
        colour: Color32::from_rgb(0xa7, 0x8b, 0xfa),
        value: |it| 100.0 * ratio(it.carried, it.places),
        words: |share| format!("{share:.0}%"),
    },
    Chart {
        title: "Mean wait",
        colour: WARNING,
        value: |it| ratio(it.seconds_waited, it.boarded) / 60.0,
        words: |minutes| format!("{minutes:.1} min"),
    },
    Chart {
        title: "Fares less costs",
        colour: GOOD,
        value: |it| (it.fares - it.costs).0 as f64 / 100.0,
        words: |sum| super::phrases::money(Money::whole(sum.round() as i64)),
    },
];

fn last_day(hours: &[(u32, Figures)]) -> Figures {
    let mut sum = Figures::default();
    hours.iter().rev().take(DAY).for_each(|&(_, figures)| sum += figures);
    sum
}

impl Chart {
    fn show(&self, ui: &mut Ui, hours: &[(u32, Figures)]) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let plot = Rect::from_min_max(rect.min + vec2(0.0, 24.0), rect.max - vec2(0.0, 16.0));
        let (painter, step) = (ui.painter(), plot.width() / hours.len().max(DAY) as f32);
        painter.rect_filled(plot, 4, WELL);
        let values: Vec<f64> = hours.iter().map(|(_, figures)| (self.value)(figures)).collect();
        let (least, most) = values
            .iter()
            .fold((0.0, 0.0), |(least, most), &value| (value.min(least), value.max(most)));
        let room = f64::from(plot.height() - 18.0) / (most - least).max(f64::MIN_POSITIVE.sqrt());
        let height = |value: f64| plot.bottom() - ((value - least) * room) as f32;
        let pointed = response.hover_pos().map(|at| ((at.x - plot.left()) / step) as usize);
        for (place, (&(hour, _), &value)) in hours.iter().zip(&values).enumerate() {
            let left = plot.left() + step * place as f32;
            if hour % if step < 6.0 { 12 } else { 6 } == 0 {
                painter.vline(left, plot.y_range(), Stroke::new(1.0, EDGE));
                let at = (Align2::LEFT_BOTTOM, pos2(left, rect.bottom()));
                write(ui, at, &format!("{:02}", hour % 24), (regular(11.0), MUTED), 30.0);
            }
            let colour = match value < 0.0 {
                _ if pointed == Some(place) => Color32::WHITE,
                true => BAD,
                false => self.colour,
            };
            let corners = [pos2(left + 0.5, height(0.0)), pos2(left + step - 0.5, height(value))];
            painter.rect_filled(Rect::from_two_pos(corners[0], corners[1]), 0, colour);
        }
        let scale = (Align2::LEFT_TOP, plot.left_top() + vec2(4.0, 2.0));
        write(ui, scale, &(self.words)(most), (regular(11.0), MUTED), plot.width());

        let (title, figures) = match pointed.and_then(|place| hours.get(place)) {
            Some(&(hour, figures)) => (format!("From {:02}:00", hour % 24), figures),
            None => (self.title.to_owned(), last_day(hours)),
        };
        let (at, words) =
            ((Align2::RIGHT_TOP, rect.right_top()), (self.words)((self.value)(&figures)));
        let left =
            rect.width() - write(ui, at, &words, (semibold(14.0), TEXT), rect.width()).width();
        write(ui, (Align2::LEFT_TOP, rect.left_top()), &title, (regular(13.0), MUTED), left);
    }
}

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let (finance, railway) = (&cx.snapshot.finance, &cx.snapshot.railway);
    let name = finance.owner.and_then(|owner| railway.name(owner));
    cx.focus.shows_figures &= !heading(ui, name.as_deref().unwrap_or("The whole railway"));
    let Figures { spawned, delivered, gave_up, fares, costs, .. } = last_day(&finance.hours);
    let [spawned, delivered, gave_up] = [spawned, delivered, gave_up].map(|it| whole(it as f64));
    let people = format!("{spawned} set out, {delivered} arrived and {gave_up} gave up");
    let summary = match finance.owner {
        _ if railway.design().company().passengers.is_none() => {
            "Passengers are off. Company options, under Trains (F1), turns them on.".to_owned()
        }
        Some(crate::railway::MapItem::Station(_)) => format!("In 24 hours, {people}."),
        Some(_) => format!("In 24 hours, fares came to {fares} and costs to {costs}."),
        None => {
            format!("In 24 hours, {people}. Select a line or a station to see its own figures.")
        }
    };
    ui.add(egui::Label::new(RichText::new(summary).weak()).truncate());
    ui.spacing_mut().item_spacing.x = 16.0;
    ui.columns(CHARTS.len(), |columns| {
        columns.iter_mut().zip(&CHARTS).for_each(|(ui, chart)| chart.show(ui, &finance.hours));
    });
}
