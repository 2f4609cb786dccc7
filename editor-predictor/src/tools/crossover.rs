//! A short piece from one of two parallel tracks to the other.

use super::track::{End, join};
use super::{Event, Reply, Tool, ToolContext};
use crate::design_view::Spot;
use crate::geometry::Heading;
use crate::plan::Plan;

/// Between tracks 5 m apart, this allows about 60 km/h.
const METRES: f64 = 80.0;

#[derive(Default)]
pub(super) struct Crossover {
    is_flipped: bool,
}

impl Tool for Crossover {
    fn handle(&mut self, event: Event, _: &ToolContext<'_>) -> Reply {
        self.is_flipped ^= matches!(event, Event::Turn(_));
        Reply::confirm_if(event == Event::Release)
    }

    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let (site, here) = (cx.site, cx.cutting_spot()?);
        let heading = here.heading.unsigned();
        let ahead = if self.is_flipped { -METRES } else { METRES };
        let twin = site.twin(here)?;
        let further = site.spot(heading.step(here.at, ahead, 0.0), 0.15 * METRES)?;
        // Whichever of the pair that is, the other track is the one further towards the twin.
        let towards = heading.offset(here.at, twin.at).1;
        let side = |spot: &Spot| towards * heading.offset(further.at, spot.at).1;
        let both = [further, site.twin(further)?];
        let there = site.off_platform(both.into_iter().max_by(|a, b| side(a).total_cmp(&side(b)))?);
        let chord = Heading::between(here.at, there.at);
        let ends = [here, there].map(|spot| End {
            at: spot.at,
            heading: spot.heading.along(chord),
            spot: Some(spot),
        });
        let track = site.get(here.piece)?;
        join(plan, ends, &cx.settings.like(track))?;
        if site.get(there.piece)?.depth != track.depth {
            return plan.refuse("a crossover has no room for a ramp: put it all on one level");
        }
        Some(())
    }

    fn hint(&self) -> &'static str {
        "Click one of two parallel tracks. R flips the crossover."
    }
}
