//! Collects objects and builds them into a world by ordinary commands.

use sim_deterministic::design::{Joint, Node, Object, Piece, Record, Side, Signal, SignalKind};
use sim_deterministic::units::{KmPerHour, Millimetres};
use sim_deterministic::{Author, Command, Key, Refusal, World};

use crate::earth::{LatLon, Offset};

/// Objects in one command.
const BATCH: usize = 2048;

/// Objects that are yet to be built.
#[derive(Default)]
pub struct Builder {
    objects: Vec<Object>,
}

impl Builder {
    /// Collects a record, and gives back its key.
    pub fn add<T: Record>(&mut self, key: Key<T>, record: T) -> Key<T> {
        self.objects.push(record.keyed(key));
        key
    }

    /// Collects records.
    pub fn extend<T: Record>(&mut self, records: impl IntoIterator<Item = (Key<T>, T)>) {
        self.objects.extend(records.into_iter().map(|(key, record)| record.keyed(key)));
    }

    /// A node at sea level whose front faces along `direction`.
    pub fn node(&mut self, key: Key<Node>, at: LatLon, direction: Offset) -> Key<Node> {
        self.add(
            key,
            Node {
                name: String::new(),
                position: at.position(),
                height: Millimetres(0),
                bearing: direction.bearing(),
            },
        )
    }

    /// A piece from the front of one node to the back of the next.
    pub fn piece(
        &mut self,
        key: Key<Piece>,
        [from, to]: [Key<Node>; 2],
        limit: KmPerHour,
    ) -> Key<Piece> {
        let ends = [Joint { node: from, side: Side::Front }, Joint { node: to, side: Side::Back }];
        self.add(key, Piece::new(ends, limit))
    }

    /// A one-way signal for trains that leave a node by its front.
    pub fn signal(&mut self, key: Key<Signal>, node: Key<Node>) {
        self.add(key, Signal::new(Joint { node, side: Side::Front }, SignalKind::OneWay));
    }

    /// Builds what has been collected, each kind before those that refer to it.
    pub fn build_into(&mut self, world: &mut World) -> Result<(), Refusal> {
        self.objects.sort_by_key(Object::id);
        let mut objects = self.objects.drain(..);
        while objects.len() > 0 {
            world
                .apply(Author::SCENARIO, &Command::Build(objects.by_ref().take(BATCH).collect()))?;
        }
        Ok(())
    }
}
