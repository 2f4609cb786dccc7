//! An edit as a tool puts it together, step by step, until it becomes one command.

use basemap::Mercator;
use sim_deterministic::design::{
    DirectedTrack, Joint, Node, ObjectId, Piece, Platform, Record, Side, Signal, SignalKind,
    Station,
};
use sim_deterministic::units::Millimetres;
use sim_deterministic::{Author, Command, Key};

use crate::Settings;
use crate::changes::Changes;
use crate::design_view::{DesignView, Spot};
use crate::geometry::{Heading, metres, on_earth};

/// Where new keys come from.
#[derive(Clone, Copy)]
pub(crate) struct Keys {
    pub(crate) author: Author,
    pub(crate) last: u64,
}

impl Keys {
    pub(crate) fn next<T>(&mut self) -> Key<T> {
        self.last += 1;
        Key::counted(self.author, self.last)
    }
}

pub(crate) struct Plan<'a> {
    pub(crate) before: DesignView<'a>,
    pub(crate) changes: Changes,
    pub(crate) keys: Keys,
    /// What its remark is worded in.
    pub(crate) units: crate::Units,
    /// The new track, as opposed to track that is only cut.
    pub(crate) laid: Vec<Key<Piece>>,
    /// Older track that is put on another level.
    pub(crate) relevelled: Vec<Key<Piece>>,
    /// Whether its track has its final heights.
    pub(crate) is_graded: bool,
    /// Each piece that a cut made, and the piece that it was part of at first.
    pub(crate) offcuts: Vec<(Key<Piece>, Key<Piece>)>,
    /// Where the tool goes on from if this is confirmed.
    pub(crate) sequel: Option<Mercator>,
    /// The tool's own figures, or why it can plan nothing.
    pub(crate) remark: Option<Result<String, String>>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(before: DesignView<'a>, keys: Keys) -> Self {
        let (changes, laid, relevelled, is_graded, offcuts) = Default::default();
        Self {
            before,
            changes,
            keys,
            laid,
            relevelled,
            is_graded,
            offcuts,
            sequel: None,
            remark: None,
            units: crate::Units::Metric,
        }
    }

    /// Gives up, and says why.
    pub(crate) fn refuse<T>(&mut self, why: impl Into<String>) -> Option<T> {
        self.remark = Some(Err(why.into()));
        None
    }

    /// The design with what has been planned so far.
    pub(crate) fn site(&self) -> DesignView<'_> {
        self.before.under(&self.changes)
    }

    pub(crate) fn add<T: Record>(&mut self, record: T) -> Key<T> {
        let key = self.keys.next();
        self.changes.put(record.keyed(key));
        key
    }

    pub(crate) fn edit<T: Record>(&mut self, key: Key<T>, edit: impl FnOnce(&mut T)) -> Option<()> {
        let mut record = self.site().get(key)?.clone();
        edit(&mut record);
        self.changes.put(record.keyed(key));
        Some(())
    }

    pub(crate) fn node(
        &mut self,
        at: Mercator,
        heading: Heading,
        height: Millimetres,
    ) -> Key<Node> {
        let (position, bearing) = (on_earth(at), heading.bearing());
        self.add(Node { name: String::new(), position, height, bearing })
    }

    /// Lays a piece between two nodes, which it passes in about the given directions. It has the
    /// signalling of the track that it joins.
    pub(crate) fn lay(
        &mut self,
        [(from, leaving), (to, arriving)]: [(Key<Node>, Heading); 2],
        settings: &Settings,
    ) -> Option<Key<Piece>> {
        let ends = [self.site().joint(from, leaving)?, self.site().joint(to, arriving.reversed())?];
        let joined = [from, to].map(|node| self.site().users::<Piece>(node)).concat();
        let signalling = joined.first().and_then(|(_, piece)| piece.signalling);
        let piece = Piece { depth: settings.depth, signalling, ..Piece::new(ends, settings.limit) };
        let piece = self.add(piece);
        self.laid.push(piece);
        Some(piece)
    }

    pub(crate) fn set_depth(&mut self, piece: Key<Piece>, depth: i8) -> Option<()> {
        if self.site().get(piece)?.depth != depth {
            self.relevelled.push(piece);
        }
        self.edit(piece, |piece| piece.depth = depth)
    }

    /// Puts up a signal, unless one stands there.
    pub(crate) fn signal(&mut self, guards: Joint, kind: SignalKind) {
        if self.site().stop_signal(guards).is_none() {
            self.add(Signal::new(guards, kind));
        }
    }

    /// Makes a platform of some track, under the first number that its station has free.
    pub(crate) fn platform(
        &mut self,
        station: Key<Station>,
        track: &[DirectedTrack],
    ) -> Key<Platform> {
        let taken = self.site().users::<Platform>(station);
        let is_free = |name: &String| taken.iter().all(|(_, it)| it.name != *name);
        let name = (1..=taken.len() + 1).map(|number| number.to_string()).find(is_free);
        let platform = Platform::new(name.unwrap_or_default(), station, track[0].piece);
        self.add(Platform { track: track.to_vec(), ..platform })
    }

    /// The piece that one was part of before this plan cut it.
    pub(crate) fn whole(&self, piece: Key<Piece>) -> Key<Piece> {
        self.offcuts.iter().find(|it| it.0 == piece).map_or(piece, |it| it.1)
    }

    /// Where a place on a piece is now, whatever cuts this plan has made in it.
    pub(crate) fn find(&self, piece: Key<Piece>, place: Mercator) -> Option<Spot> {
        let piece = self.whole(piece);
        let offcuts = self.offcuts.iter().filter(|(_, whole)| *whole == piece).map(|it| it.0);
        let spots = offcuts.chain([piece]).filter_map(|it| self.site().spot_on(it, place, 1.0));
        spots.min_by(|a, b| metres(place, a.at).total_cmp(&metres(place, b.at)))
    }

    /// The node at a spot, for which its piece is cut if need be. The longer part keeps the
    /// piece's key and name, and so whatever refers to it.
    pub(crate) fn cut(&mut self, Spot { piece: whole, node, at, .. }: Spot) -> Option<Key<Node>> {
        let spot = self.find(whole, at)?;
        if let Some(node) = node.or(spot.node) {
            return Some(node);
        }
        let (site, key) = (self.site(), spot.piece);
        let (piece, share) = (site.get(key)?.clone(), site.curve(key)?.nearest(spot.at));
        let [from, to] = [site.get(piece.ends[0].node)?, site.get(piece.ends[1].node)?];
        let height = from.height.0 + (f64::from(to.height.0 - from.height.0) * share) as i32;
        let node = self.node(spot.at, spot.heading, Millimetres(height));
        let mut parts = [
            [piece.ends[0], Joint { node, side: Side::Back }],
            [Joint { node, side: Side::Front }, piece.ends[1]],
        ];
        parts.rotate_left(usize::from(share < 0.5));
        self.edit(key, |piece| piece.ends = parts[0])?;
        let offcut = self.add(Piece { name: String::new(), ends: parts[1], ..piece });
        self.offcuts.push((offcut, self.whole(whole)));
        for list in [&mut self.laid, &mut self.relevelled] {
            if list.contains(&key) {
                list.push(offcut);
            }
        }
        Some(node)
    }

    /// Everything in its final place, unless nothing would change.
    pub(crate) fn command(&self) -> Option<Command> {
        let (mut build, mut replace, mut remove) = (Vec::new(), Vec::new(), Vec::<ObjectId>::new());
        for (&id, after) in &self.changes.objects {
            match (self.before.object(id), after) {
                (before, after) if before == *after => {}
                (None, Some(after)) => build.push(after.clone()),
                (Some(_), Some(after)) => replace.push(after.clone()),
                (_, None) => remove.push(id),
            }
        }
        let is_empty = build.is_empty() && replace.is_empty() && remove.is_empty();
        (!is_empty).then_some(Command::Edit { build, replace, remove })
    }
}
