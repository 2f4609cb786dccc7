//! Turns a plan into objects. Every key is derived from ids in the feed and the map.
//!
//! The track is cut where trains stop, and gets its `platforms`, `signals` and `depots`. `lines`, `trains`
//! and `associations` then refer to their keys.

mod associations;
mod depots;
mod lines;
mod platforms;
mod signals;
mod trains;

use std::collections::BTreeMap;

use authoring::builder::Builder;
use authoring::track::{Dropped, Links, Span, Track};
use sim_deterministic::design::{Company, Piece, Platform, Stock};
use sim_deterministic::{Author, Command, Key, World};

use crate::feed::Timetable;
use crate::links::TripLinks;
use crate::planning::{Plan, Task};
use crate::portions::Portions;
use crate::{Import, ImportError};

/// Where the track came from.
pub(crate) enum Origin {
    /// It was drawn for this timetable. Each track at a stop has the key for a platform.
    Sketch(BTreeMap<Key<Piece>, Key<Platform>>),
    /// A map or a world, which may have its signals and platforms for a timetable already.
    Real { is_fitted: bool },
    /// An earlier import, with its types of train.
    Kept(BTreeMap<Key<Stock>, Stock>),
}

pub(crate) struct Works<'a> {
    pub(crate) timetable: &'a Timetable,
    pub(crate) track: Track,
    pub(crate) links: Links,
    pub(crate) company: Company,
    pub(crate) origin: Origin,
}

impl Works<'_> {
    /// The piece that ends where a span does.
    fn last_piece(&self, span: Span) -> Key<Piece> {
        let up_to = Span::between(span.way, span.end() - span.way.sign() * 2.0, span.end());
        let steps = self.links.steps(up_to);
        steps[if span.way.backward { steps.len() - 1 } else { 0 }].way.piece
    }

    /// The waypoints that keep a train to some spans: one beyond each set of points that it could leave them by.
    fn via(&self, spans: &[Span]) -> Vec<Key<Piece>> {
        let facing = spans.array_windows().filter(|[from, _]| self.links.after(from.way).len() > 1);
        facing.map(|[_, to]| self.links.first_piece(to.way)).collect()
    }

    /// Finishes the track for a plan, and collects its lines, runs and trains.
    pub(crate) fn services(
        &mut self,
        plan: &Plan,
        (portions, trip_links): (&[Portions], &TripLinks),
    ) -> Builder {
        let stations = self.platforms(plan);
        let edges = plan
            .workings
            .iter()
            .flat_map(|it| &it.visits)
            .filter(|it| it.call.is_none())
            .map(|it| it.stand);
        let halts =
            plan.duties.iter().flat_map(|duty| &duty.tasks).filter_map(|(_, task)| match task {
                Task::Empty(spans) => spans.last().copied(),
                Task::Working(_) | Task::In(_) | Task::Out(_) => None,
            });
        edges
            .chain(halts)
            .for_each(|span| self.links.cut(&mut self.track, span.way.link, span.end()));
        let depots = self.depots(plan);
        self.signals(plan);
        let mut builder = Builder::default();
        let services = self.lines(plan, &stations, &mut builder);
        self.trains(plan, (&services, &depots), &mut builder);
        let keys = associations::Keys {
            timetable: self.timetable,
            stations: &stations,
            services: &services,
        };
        keys.build(plan, (portions, trip_links), &mut builder);
        builder
    }

    pub(crate) fn finish(
        self,
        mut builder: Builder,
        dropped: Vec<Dropped>,
    ) -> Result<Import, ImportError> {
        let (mut world, inferred) = (World::default(), self.track.into_builder(&mut builder));
        // What exists already is not paid for.
        world.apply(
            Author::SCENARIO,
            &Command::SetCompany(Company { capital: None, ..self.company }),
        )?;
        builder.build_into(&mut world)?;
        Ok(Import { world, inferred, dropped })
    }
}
