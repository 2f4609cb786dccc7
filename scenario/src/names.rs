//! Identifiers: what files call objects.

use std::collections::BTreeMap;

use sim_deterministic::design::{
    Coupling, Depot, Design, DirectedTrack, Line, Node, Piece, Platform, Record, Run, Signal,
    Station, Stock, Train, Transfer, Walk,
};
use sim_deterministic::{Key, Refusal};

use authoring::quoting::quoted;

/// The identifiers of one kind of object.
pub(super) struct Directory<T> {
    /// An object with a problem has no key, so that mentions of it add no more problems.
    pub(super) keys: BTreeMap<String, Option<Key<T>>>,
    pub(super) ids: BTreeMap<Key<T>, String>,
}

impl<T> Default for Directory<T> {
    fn default() -> Self {
        Self { keys: BTreeMap::new(), ids: BTreeMap::new() }
    }
}

impl<T> Directory<T> {
    pub(super) fn enter(&mut self, id: &str, key: Key<T>) {
        self.keys.insert(id.to_owned(), Some(key));
        self.ids.insert(key, id.to_owned());
    }
}

/// A kind of object that files can name.
pub(super) trait Named: Record {
    /// The table of a scenario that holds them.
    const TABLE: &'static str;

    fn name(&self) -> &str;
    fn directory(names: &Names) -> &Directory<Self>;
    fn directory_mut(names: &mut Names) -> &mut Directory<Self>;
}

macro_rules! directories {
    ($($kind:ident in $table:ident, $name:expr;)*) => {
        #[derive(Default)]
        pub(super) struct Names {
            $(pub(super) $table: Directory<$kind>,)*
            /// The ways from one node to another.
            ways: BTreeMap<[Key<Node>; 2], Vec<DirectedTrack>>,
        }

        $(impl Named for $kind {
            const TABLE: &'static str = stringify!($table);

            fn name(&self) -> &str {
                let name: fn(&Self) -> &str = $name;
                name(self)
            }

            fn directory(names: &Names) -> &Directory<Self> {
                &names.$table
            }

            fn directory_mut(names: &mut Names) -> &mut Directory<Self> {
                &mut names.$table
            }
        })*

        impl Names {
            /// The identifier of an object, given the words that the simulation uses for it.
            fn spelt_out(&self, kind: &str, key: &str) -> Option<&String> {
                $(if kind == $kind::KIND.name() {
                    return self.$table.ids.get(&key.parse().ok()?);
                })*
                None
            }
        }
    };
}

directories! {
    Node in nodes, |node| &node.name;
    Piece in pieces, |piece| &piece.name;
    Signal in signals, |signal| &signal.name;
    Station in stations, |station| &station.name;
    Walk in walks, |_| "";
    Platform in platforms, |platform| &platform.name;
    Depot in depots, |depot| &depot.name;
    Stock in stock, |stock| &stock.name;
    Line in lines, |line| &line.name;
    Run in runs, |run| &run.name;
    Train in trains, |train| &train.name;
    Transfer in transfers, |_| "";
    Coupling in couplings, |_| "";
}

/// The name that an object has unless it is given one.
pub(super) fn implied_name(id: &str) -> &str {
    if id.starts_with('_') { "" } else { id }
}

impl Names {
    /// An identifier for every object of a design: its name, where that is enough.
    pub(super) fn of(design: &Design) -> Self {
        let mut names = Self::default();
        names.list::<Node>(design, |_, _| String::new());
        names.list::<Piece>(design, |_, _| String::new());
        names.list::<Signal>(design, |_, _| String::new());
        names.list::<Station>(design, |_, _| String::new());
        names.list::<Walk>(design, |_, _| String::new());
        names
            .list::<Platform>(design, |names, platform| format!("{}/", names.id(platform.station)));
        names.list::<Depot>(design, |_, _| String::new());
        names.list::<Stock>(design, |_, _| String::new());
        names.list::<Line>(design, |_, _| String::new());
        names.list::<Run>(design, |_, _| String::new());
        names.list::<Train>(design, |_, _| String::new());
        names.list::<Transfer>(design, |_, _| String::new());
        names.list::<Coupling>(design, |_, _| String::new());
        design.iter::<Piece>().for_each(|(key, piece)| names.link(key, piece));
        names
    }

    fn list<T: Named>(&mut self, design: &Design, prefix: fn(&Self, &T) -> String) {
        // A stop names a station or a platform, so those two share their identifiers.
        let is_free = |names: &Self, id: &str| {
            !T::directory(names).keys.contains_key(id)
                && (T::KIND != Platform::KIND || !names.stations.keys.contains_key(id))
        };
        let mut others = Vec::new();
        for (key, record) in design.iter::<T>() {
            let id = prefix(self, record) + record.name();
            if !record.name().is_empty() && is_free(self, &id) {
                T::directory_mut(self).enter(&id, key);
            } else {
                others.push((key, id, record.name().is_empty()));
            }
        }
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for (key, stem, is_nameless) in others {
            let count = counts.entry(stem.clone()).or_default();
            let id = loop {
                *count += 1;
                let id = match is_nameless {
                    true => format!("{stem}_{}{count}", T::KIND.name()),
                    false => format!("{stem} ({})", *count + 1),
                };
                if is_free(self, &id) {
                    break id;
                }
            };
            T::directory_mut(self).enter(&id, key);
        }
    }

    pub(super) fn id<T: Named>(&self, key: Key<T>) -> &str {
        &T::directory(self).ids[&key]
    }

    /// Lets a piece be named by its two nodes.
    pub(super) fn link(&mut self, key: Key<Piece>, piece: &Piece) {
        let [from, to] = piece.ends.map(|end| end.node);
        self.ways.entry([from, to]).or_default().push(DirectedTrack::forward(key));
        self.ways.entry([to, from]).or_default().push(DirectedTrack::forward(key).reversed());
    }

    pub(super) fn ways(&self, nodes: [Key<Node>; 2], design: &Design) -> Vec<DirectedTrack> {
        let ways = self.ways.get(&nodes).into_iter().flatten().copied();
        ways.filter(|way| design.get(way.piece).is_some()).collect()
    }

    /// A refusal, with identifiers in place of keys.
    pub(super) fn explain(&self, refusal: &Refusal) -> String {
        self.in_words(&refusal.to_string())
    }

    /// A message of the simulation's, with identifiers in place of keys.
    pub(super) fn in_words(&self, message: &str) -> String {
        let mut before = "";
        let words = message.split(' ').map(|word| {
            let key = word.trim_end_matches([':', ',', '.', ';']);
            let id = self.spelt_out(std::mem::replace(&mut before, word), key);
            id.map_or(word.to_owned(), |id| quoted(id) + &word[key.len()..])
        });
        words.collect::<Vec<_>>().join(" ")
    }
}
