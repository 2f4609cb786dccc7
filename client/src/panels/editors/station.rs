//! A station's name, its platforms and its walks.

use basemap::View;
use egui::{Align, Align2, Color32, Layout, Painter, Stroke, Ui};
use sim_deterministic::design::{Design, Object, ObjectId, Platform, Station, Walk};
use sim_deterministic::{Command, Key, limits};

use super::fields::{caption, chip, name, numbered, short, sign};
use super::{FollowUp, Form, hint};
use crate::camera::Camera;
use crate::fonts::semibold;
use crate::panels::PanelContext;
use crate::panels::phrases::distance;
use crate::panels::theme::ACCENT;
use crate::panels::widgets::{field, section};
use crate::picture::SceneBuilder;
use crate::place_names;
use crate::railway::{MapItem, Railway, on_map};

pub(super) struct StationEditor {
    key: Key<Station>,
    name: String,
    platforms: Vec<(Key<Platform>, Platform)>,
    /// Each chosen walk, and where it leads.
    walks: Vec<(Key<Walk>, Key<Station>)>,
    /// What was taken out of those two lists.
    removed: Vec<ObjectId>,
    /// The stations that are close enough to need no walk.
    neighbours: Vec<Key<Station>>,
    suggestions: Vec<String>,
    /// The view whose map the suggestions are from, once all of that has come.
    suggested_in: Option<View>,
}

impl StationEditor {
    pub(super) fn of(key: Key<Station>, design: &Design) -> Option<Self> {
        let station = design.get(key)?;
        let platforms = design.iter::<Platform>().filter(|(_, platform)| platform.station == key);
        let walk = |(own, walk): (_, &Walk)| {
            Some((own, walk.stations[1 - walk.stations.iter().position(|&end| end == key)?]))
        };
        let is_close = |(other, it): &(_, &Station)| {
            *other != key && it.position.distance_to(station.position) <= limits::NEARBY
        };
        Some(Self {
            key,
            name: station.name.clone(),
            platforms: platforms.map(|(key, platform)| (key, platform.clone())).collect(),
            walks: design.iter().filter_map(walk).collect(),
            removed: Vec::new(),
            neighbours: design.iter().filter(is_close).map(|(key, _)| key).collect(),
            suggestions: Vec::new(),
            suggested_in: None,
        })
    }

    /// Shows another station and how far it is. Says whether its cross was clicked.
    fn walk(&self, ui: &mut Ui, to: Key<Station>, is_chosen: bool, design: &Design) -> bool {
        let Some((own, other)) = design.get(self.key).zip(design.get(to)) else { return false };
        let metres = f64::from(own.position.distance_to(other.position).0) / 1000.0;
        let row = |ui: &mut Ui| {
            let is_removed = is_chosen && sign(ui, "×", "Remove the walk");
            caption(ui, &format!("{}{}", distance(metres), if is_chosen { "" } else { ", close" }));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| name(ui, &other.name));
            is_removed
        };
        ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), row).inner).inner
    }
}

impl Form for StationEditor {
    fn names(&self) -> (&'static str, &'static str) {
        ("Edit station", "Apply")
    }

    fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let railway = &cx.snapshot.railway;
        ui.add(field(&mut self.name, "Name"));
        if !self.suggestions.is_empty() {
            section(ui, "Names on the map");
            ui.horizontal_wrapped(|ui| {
                for name in &self.suggestions {
                    if chip(ui, name, *name == self.name).clicked() {
                        self.name.clone_from(name);
                    }
                }
            });
        }

        section(ui, "Platforms");
        let removed = self.platforms.extract_if(.., |(_, platform)| {
            let lengths = platform.pieces().map(|piece| Some(railway.track(piece)?.metres));
            let metres = lengths.sum::<Option<_>>().map(distance);
            let row = |ui: &mut Ui| {
                short(ui, &mut platform.name, "Name", true);
                caption(ui, metres.as_deref().unwrap_or("its track has gone"));
                sign(ui, "×", "Make it plain track")
            };
            ui.horizontal(row).inner
        });
        self.removed.extend(removed.map(|(key, _)| ObjectId::from(key)));
        hint(ui, "Click a piece of track on the map to make it a platform.");

        section(ui, "Walks");
        for &other in &self.neighbours {
            self.walk(ui, other, false, railway.design());
        }
        let crossed = |&(_, other): &(_, _)| self.walk(ui, other, true, railway.design());
        if let Some(place) = self.walks.iter().position(crossed) {
            self.removed.push(self.walks.remove(place).0.into());
        }
        let longest = distance(f64::from(limits::WALK.0) / 1000.0);
        hint(ui, &format!("Click a station within {longest} to link it."));
    }

    fn command(&self, design: &Design) -> Result<Command, String> {
        let station = design.get(self.key).ok_or("the station has been deleted")?;
        let station = Station { name: self.name.trim().to_owned(), ..station.clone() };
        let platforms = self.platforms.iter().map(|(key, it)| Object::Platform(*key, it.clone()));
        let walks = (self.walks.iter().filter(|(key, _)| design.get(*key).is_none()))
            .map(|&(key, other)| Object::Walk(key, Walk { stations: [self.key, other] }));
        let changed =
            platforms.chain(walks).filter(|it| design.object(it.id()).as_ref() != Some(it));
        let (mut replace, build): (Vec<_>, _) =
            changed.partition(|object| design.object(object.id()).is_some());
        replace.push(Object::Station(self.key, station));
        let remove = self.removed.iter().copied().filter(|&id| design.object(id).is_some());
        Ok(Command::Edit { build, replace, remove: remove.collect() })
    }

    fn picks(&self) -> bool {
        true
    }

    fn pick(&mut self, thing: MapItem, cx: &mut PanelContext<'_>) {
        match thing {
            MapItem::Station(other)
                if other != self.key
                    && !self.neighbours.contains(&other)
                    && self.walks.iter().all(|walk| walk.1 != other) =>
            {
                self.walks.push((cx.fresh_key(), other));
            }
            MapItem::Piece(piece)
                if self.platforms.iter().all(|(_, it)| it.pieces().all(|it| it != piece)) =>
            {
                let name = numbered("", self.platforms.iter().map(|(_, it)| &it.name)).next();
                let (name, station) = (name.unwrap_or_default(), self.key);
                let platform = Platform::new(name, station, piece);
                self.platforms.push((cx.fresh_key(), platform));
            }
            _ => {}
        }
    }

    fn on_map(
        &mut self,
        painter: &Painter,
        scene_builder: &mut SceneBuilder,
        camera: &Camera,
        railway: &Railway,
    ) {
        let (view, design) = (camera.view, railway.design());
        let place = |key| Some(on_map(design.get::<Station>(key)?.position));
        let Some(at) = place(self.key) else { return };
        if let Some(map) =
            scene_builder.ground.map.as_mut().filter(|_| self.suggested_in != Some(view))
        {
            let scene = map.scene(view);
            let names = place_names::around(&scene, at);
            if !names.is_empty() && names != self.suggestions {
                self.suggestions = names;
                painter.ctx().request_repaint();
            }
            self.suggested_in = scene.complete.then_some(view);
        }
        for other in self.walks.iter().filter_map(|&(_, other)| place(other)) {
            let ends = [at, other].map(|end| view.pixel(end).into());
            if ends.iter().all(|end: &egui::Pos2| end.to_vec2().length() < 20_000.0) {
                painter.extend(egui::Shape::dashed_line(&ends, Stroke::new(2.0, ACCENT), 6.0, 5.0));
            }
        }
        for (_, platform) in &self.platforms {
            let Some(track) = railway.track(platform.piece()) else { continue };
            let at = view.pixel(track.curve.part(0.2..1.0).0[0]).into();
            painter.circle_filled(at, 8.0, ACCENT);
            painter.text(at, Align2::CENTER_CENTER, &platform.name, semibold(10.0), Color32::WHITE);
        }
    }

    fn follow_up(&self) -> FollowUp {
        FollowUp::Select(MapItem::Station(self.key))
    }
}
