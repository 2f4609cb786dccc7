//! Who lives around a station.

use basemap::{Mercator, TileId};
use sim_deterministic::design::{Neighbourhood, Station};
use sim_deterministic::units::People;
use sim_deterministic::{Key, Position, limits};

use super::{Land, open};
use crate::geometry::{around, on_earth, on_map};
use crate::plan::Plan;

const ZOOM: u8 = 16;
const TILES_ACROSS: i64 = 1 << ZOOM;

fn neighbourhoods(station: Position, mut people: impl FnMut(TileId) -> f64) -> Vec<Neighbourhood> {
    let region = around(on_map(station), 1.02 * f64::from(limits::CATCHMENT.0) / 1000.0);
    let [from, to] = [region.min, region.max]
        .map(|Mercator { x, y }| [x, y].map(|unit| (unit * TILES_ACROSS as f64).floor() as i64));
    let mut found = Vec::new();
    for row in from[1].max(0)..=to[1].min(TILES_ACROSS - 1) {
        for column in (from[0]..=to[0]).map(|column| column.rem_euclid(TILES_ACROSS)) {
            let tile = TileId { z: ZOOM, x: column as u32, y: row as u32 };
            let distance = station.distance_to(on_earth(tile.point([0.5; 2])));
            let count = if distance <= limits::CATCHMENT { people(tile).round() as u32 } else { 0 };
            if count > 0 {
                let people = People(count).min(limits::RESIDENTS);
                found.push(Neighbourhood { tile: [column as u16, row as u16], people, distance });
            }
        }
    }
    // Near the poles the tiles are small, and there can be too many.
    found.sort_by_key(|it| it.distance);
    found.truncate(limits::NEIGHBOURHOODS);
    found.sort_by_key(|it| it.tile);
    found
}

impl Land {
    /// Who lives within a station's reach. With no layer to tell from, a station that has moved
    /// keeps what is still within that.
    pub fn catchment(&self, station: &Station) -> Option<Vec<Neighbourhood>> {
        if let Some(mut census) =
            open(&self.census).filter(|it| it.covers(on_map(station.position)))
        {
            return Some(neighbourhoods(station.position, |tile| census.people(tile)));
        }
        let known = station.catchment.as_ref()?;
        let kept = neighbourhoods(station.position, |TileId { x, y, .. }| {
            let same = known.iter().find(|it| it.tile.map(u32::from) == [x, y]);
            same.map_or(0.0, |it| it.people.0.into())
        });
        Some(kept).filter(|kept| !kept.is_empty())
    }

    /// Gives a catchment to each station that a plan builds or moves.
    pub(crate) fn count_people(&self, plan: &mut Plan<'_>) {
        let position = |site: crate::design_view::DesignView<'_>, key: Key<Station>| {
            Some(site.get(key)?.position)
        };
        let mut stations: Vec<_> = plan.changes.objects.keys().filter_map(|id| id.key()).collect();
        stations.retain(|&key| position(plan.before, key) != position(plan.site(), key));
        for key in stations {
            plan.edit(key, |station| station.catchment = self.catchment(station));
        }
    }
}
