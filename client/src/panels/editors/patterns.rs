//! A line that is made of runs, as an imported one is: the stops and times of all its patterns, and
//! its single runs.

use egui::{Align, Layout, Ui};
use scenario::show_seconds;
use sim_deterministic::design::{Design, Line, Run, Station, Work};
use sim_deterministic::units::{Seconds, WEEK};
use sim_deterministic::{Author, Command, Describer, Key, World};
use timetabling::{Alteration, Error, Revision, Supply};

use super::costing::{Costing, Request};
use super::departures::{Grid, Wish, clock};
use super::fields::{caption, choice, name, pages, sign};
use super::{FollowUp, Form, hint, stock};
use crate::panels::PanelContext;
use crate::panels::phrases::counted;
use crate::panels::widgets::section;
use crate::railway::MapItem;

/// What one click adds to a time, in seconds.
const STEP: i64 = 15;

#[derive(Clone, PartialEq)]
struct Altering(Key<Line>, Vec<Alteration>);

type Starts = Vec<(Seconds, Key<Run>)>;

/// The line as it would be.
struct Preview {
    world: World,
    /// Each pattern with the starts of its runs in the week, in order. The most worked comes first.
    patterns: Vec<(Key<Line>, Starts)>,
}

impl Preview {
    fn of(world: World, lines: &[Key<Line>]) -> Self {
        let design = world.design();
        let slots = timetabling::trains_of(lines, design).flat_map(|(_, train)| &train.schedule);
        let mut starts: Vec<_> = slots
            .filter_map(
                |it| if let Work::Run(run) = it.work { Some((it.start, run)) } else { None },
            )
            .collect();
        starts.sort_unstable();
        let of_line = |&line: &Key<Line>| {
            let is_own =
                |it: &&(Seconds, Key<Run>)| design.get(it.1).is_some_and(|run| run.line == line);
            design
                .get(line)
                .map(|_| (line, starts.iter().filter(is_own).copied().collect::<Vec<_>>()))
        };
        let mut patterns: Vec<_> = lines.iter().filter_map(of_line).collect();
        patterns.sort_by_key(|(_, runs)| std::cmp::Reverse(runs.len()));
        Self { world, patterns }
    }

    fn title(&self, place: usize) -> String {
        let ((line, runs), words) = (&self.patterns[place], Describer::plain(&self.world));
        let stops = self.world.design().get(*line).map_or(&[][..], |line| &line.stops);
        let [from, to] =
            [stops.first(), stops.last()].map(|it| it.map(|it| words.stop(it)).unwrap_or_default());
        format!("{from} → {to}, {}, {}", counted(stops.len(), "stop"), counted(runs.len(), "run"))
    }
}

impl Request for Altering {
    type Preview = Preview;

    fn revise(&self, supply: &Supply, world: &World) -> Result<(Revision, Preview), Error> {
        let (revision, mut after) =
            (timetabling::alter(self.0, &self.1, supply, world)?, world.clone());
        if !revision.is_empty() {
            let keys = (0_u32..).map(|number| Key::derived(&format!("\0preview {number}")));
            after.apply(Author::SCENARIO, &revision.command(world.design(), keys))?;
        }
        Ok((revision, Preview::of(after, &timetabling::patterns_of(self.0, world.design()))))
    }
}

/// A time with a button on each side. Gives what is to be added to it.
fn stepper(ui: &mut Ui, words: &str, time: &str) -> Option<i64> {
    caption(ui, words);
    let less = sign(ui, "−", "15 s less");
    ui.label(time);
    let more = sign(ui, "+", "15 s more");
    less.then_some(-STEP).or(more.then_some(STEP))
}

fn tighten(ui: &mut Ui) {
    (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) =
        (egui::vec2(3.0, 0.0), 21.0);
    ui.spacing_mut().button_padding.x = 6.0;
}

/// A pattern's stops. What is changed here holds for every pattern with that stop or leg.
fn stops(ui: &mut Ui, line: &Line, world: &World) -> Option<Alteration> {
    let (design, mut wanted) = (world.design(), None);
    tighten(ui);
    for (place, stop) in line.stops.iter().enumerate() {
        let Some(station) = design.station_of(stop) else { continue };
        let next = line.stops.get(place + 1).and_then(|it| Some((design.station_of(it)?, it.leg)));
        ui.push_id(place, |ui| {
            ui.horizontal(|ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let is_dropped = sign(ui, "×", "Call here no more");
                    wanted = wanted.or(is_dropped.then_some(Alteration::Drop(station)));
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        name(ui, &Describer::plain(world).stop(stop))
                    });
                })
            });
            ui.horizontal(|ui| {
                let dwell = stepper(ui, "Dwell", &show_seconds(stop.dwell));
                let leg = next.and_then(|(to, leg)| {
                    Some(Alteration::Leg(
                        [station, to],
                        stepper(ui, "To the next", &show_seconds(leg))?,
                    ))
                });
                wanted = wanted.or(dwell.map(|by| Alteration::Dwell(station, by))).or(leg);
            });
            ui.add_space(5.0);
        });
    }
    wanted
}

/// One run's calls. A later time at one is later at all that follow.
fn calls(ui: &mut Ui, (start, key): (Seconds, Key<Run>), world: &World) -> Option<Alteration> {
    let (run, mut wanted) = (world.design().get(key)?, None);
    section(
        ui,
        &run.number
            .as_ref()
            .map_or_else(|| format!("The {}", clock(start)), |it| format!("Train {it}")),
    );
    tighten(ui);
    for (place, (stop, call)) in
        world.design().get(run.line)?.stops.iter().zip(&run.calls).enumerate().skip(1)
    {
        ui.push_id(place, |ui| {
            ui.horizontal(|ui| {
                let by = stepper(ui, "", &clock(start + call.departure));
                wanted = wanted.or(by.map(|by| Alteration::Call(key, place, [by, 0])));
                name(ui, &Describer::plain(world).stop(stop));
            })
        });
    }
    wanted
}

pub(super) struct PatternEditor {
    key: Key<Line>,
    alterations: Vec<Alteration>,
    costing: Costing<Altering>,
    pattern: Option<Key<Line>>,
    grid: Grid,
    page: usize,
}

impl PatternEditor {
    pub(super) fn of(key: Key<Line>, cx: &mut PanelContext<'_>) -> Self {
        let costing = Costing::new(stock::of_line(key, cx.snapshot.railway.design()), cx);
        let grid = Grid::on_the_day_of(cx.snapshot.tick);
        Self { key, alterations: Vec::new(), costing, pattern: None, grid, page: 0 }
    }

    fn departures(
        grid: &mut Grid,
        ui: &mut Ui,
        runs: &[(Seconds, Key<Run>)],
        world: &World,
    ) -> Option<Alteration> {
        let chosen = runs.iter().copied().find(|it| Some(it.0) == grid.chosen);
        grid.days(ui, world.design().company().first_weekday);
        let wish = grid.controls(ui, chosen.map(|_| true));
        wish.iter().for_each(|wish| grid.follow(wish));
        grid.show(ui, &runs.iter().map(|it| (it.0, true)).collect::<Vec<_>>());
        let retimed = chosen.and_then(|chosen| calls(ui, chosen, world));
        // A run that is worked once is known by itself, whatever else moves it.
        let own = |(start, run)| {
            (run, (runs.iter().filter(|it| it.1 == run).count() > 1).then_some(start))
        };
        retimed.or_else(|| match wish? {
            Wish::Toggle => chosen.map(own).map(|(run, start)| Alteration::Cancel(run, start)),
            Wish::Move(to) => {
                let ((run, start), week) = (own(chosen?), i64::from(WEEK.0));
                let by = (i64::from(to.0) - i64::from(chosen?.0.0) + week / 2).rem_euclid(week)
                    - week / 2;
                Some(Alteration::Move(run, start, by))
            }
            Wish::Add(time) => {
                let nearest = runs.iter().copied().min_by_key(|it| it.0.0.abs_diff(time.0));
                Some(Alteration::Repeat(chosen.or(nearest)?.1, time))
            }
        })
    }

    fn pattern(&mut self, ui: &mut Ui) -> Option<Alteration> {
        let preview = self.costing.preview()?;
        let mut place =
            preview.patterns.iter().position(|it| Some(it.0) == self.pattern).unwrap_or(0);
        let title = preview.patterns.get(place).map(|_| preview.title(place))?;
        choice(ui, ("pattern", ui.available_width()), (&mut place, &title), || {
            (0..preview.patterns.len()).map(|place| (place, preview.title(place))).collect()
        });
        let (line, runs) = &preview.patterns[place];
        self.pattern = Some(*line);
        if self.page == 1 {
            return Self::departures(&mut self.grid, ui, runs, &preview.world);
        }
        hint(
            ui,
            "Click a station on the map to extend the line or to call there. Every pattern and run follows.",
        );
        stops(ui, preview.world.design().get(*line)?, &preview.world)
    }
}

impl Form for PatternEditor {
    fn names(&self) -> (&'static str, &'static str) {
        ("Edit line", "Apply")
    }

    fn offer(&self) -> Option<String> {
        self.costing.offer()
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        pages(ui, &mut self.page, &["Stops", "Departures"]);
        let wanted = ui.scope(|ui| self.pattern(ui)).inner;
        self.alterations.extend(wanted);
        self.costing.keep_up(ui, cx, Altering(self.key, self.alterations.clone()));
    }

    fn summary(&self, ui: &mut Ui, cx: &PanelContext<'_>) {
        self.costing.show(ui, cx);
    }

    fn command(&self, design: &Design) -> Result<Command, String> {
        if self.alterations.is_empty() { Err(String::new()) } else { self.costing.command(design) }
    }

    fn shortcut(&mut self, ui: &mut Ui, _: &Design) {
        if !self.alterations.is_empty()
            && ui.button("Back").on_hover_text("Take back the last change").clicked()
        {
            self.alterations.pop();
        }
    }

    fn confirm(&mut self) {
        self.costing.refresh();
    }

    fn is_busy(&self) -> bool {
        self.costing.is_busy()
    }

    fn picks(&self) -> bool {
        true
    }

    fn pick(&mut self, thing: MapItem, cx: &mut PanelContext<'_>) {
        let station: Option<Key<Station>> =
            super::line_draft::station_at(thing, cx.snapshot.railway.design());
        let added = station.map(Alteration::Add).filter(|it| self.alterations.last() != Some(it));
        self.alterations.extend(added);
    }

    fn follow_up(&self) -> FollowUp {
        FollowUp::Select(MapItem::Route(self.pattern.unwrap_or(self.key)))
    }
}
