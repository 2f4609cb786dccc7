//! What the player is attending to.

use basemap::Mercator;
use sim_deterministic::Key;
use sim_deterministic::design::{Line, Train};

use crate::camera::{Camera, framing};
use crate::panels::Subject;
use crate::railway::{Bounds, MapItem, on_map};
use crate::viewer::ViewSnapshot;

#[derive(Default)]
pub(crate) struct Focus {
    pub(crate) selected: Option<MapItem>,
    /// Whether the camera stays on the selected train.
    pub(crate) is_following: bool,
    /// A line of the route in the diagram.
    pub(crate) diagram: Option<Key<Line>>,
    /// Whether the charts of passengers and money are open.
    pub(crate) shows_figures: bool,
    pub(crate) shows_accounts: bool,
    /// Whether the demand panel is to be opened.
    pub(crate) wants_demand: bool,
    /// Whether the camera is to go to the whole railway, or to what is selected.
    pub(crate) wants_everything: bool,
    wants_selected: bool,
    /// A place that the camera is to go to.
    pub(crate) wants_place: Option<Mercator>,
    /// The editor that is to be opened.
    pub(crate) wants_editor: Option<Subject>,
}

/// Where a thing is, and the least zoom at which it is seen well.
fn whereabouts(
    thing: MapItem,
    snapshot: &ViewSnapshot,
    camera: &Camera,
) -> Option<(Mercator, f64)> {
    let (railway, zoom) = (&snapshot.railway, camera.view.zoom);
    let framed = |bounds: Bounds| framing(bounds, camera.clear.size());
    Some(match thing {
        MapItem::Train(key) => {
            (snapshot.position(snapshot.railway.train_place(key)?, 1.0)?, zoom.max(14.0))
        }
        MapItem::Station(key) => (railway.station(key)?.at, zoom.max(15.0)),
        MapItem::Route(line) => framed(railway.route(line)?.bounds?),
        MapItem::Piece(key) => framed(railway.track(key)?.curve.bounds()),
        MapItem::Depot(key) => (railway.depot_at(key)?, zoom.max(16.0)),
        MapItem::Signal(key) => {
            let design = railway.design();
            (on_map(design.get(design.get(key)?.guards.node)?.position), zoom.max(16.0))
        }
    })
}

impl Focus {
    pub(crate) fn select(&mut self, thing: Option<MapItem>) {
        self.is_following &= thing == self.selected;
        self.selected = thing;
    }

    /// Selects a thing and goes there. A train would be gone again at once, so it is followed.
    pub(crate) fn visit(&mut self, thing: MapItem) {
        (self.selected, self.wants_selected, self.is_following) = (Some(thing), true, true);
    }

    pub(crate) fn toggle_following(&mut self) {
        self.is_following ^= true;
        self.wants_selected = self.is_following;
    }

    pub(crate) fn train(&self) -> Option<Key<Train>> {
        self.selected?.train()
    }

    /// Lets go of what has been removed from the world, and points the camera as was asked.
    pub(crate) fn steer(&mut self, camera: &mut Camera, snapshot: &ViewSnapshot, progress: f64) {
        self.selected.take_if(|thing| snapshot.railway.name(*thing).is_none());
        self.is_following &= self.train().is_some() && !self.wants_everything;
        if std::mem::take(&mut self.wants_everything)
            && let Some(bounds) = snapshot.railway.tracks.index.bounds()
        {
            camera.fly(framing(bounds, camera.clear.size()));
        }
        if std::mem::take(&mut self.wants_selected)
            && let Some(place) =
                self.selected.and_then(|thing| whereabouts(thing, snapshot, camera))
        {
            camera.fly(place);
        }
        if let Some(place) = self.wants_place.take() {
            self.is_following = false;
            camera.fly((place, camera.view.zoom.max(16.0)));
        }
        let followed = self
            .train()
            .filter(|_| self.is_following)
            .and_then(|train| snapshot.railway.train_place(train));
        if let Some(place) = followed.and_then(|train| snapshot.position(train, progress)) {
            camera.follow(place);
        }
    }
}
