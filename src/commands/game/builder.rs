//! `--builder`: the automatic builder as a player. It surveys on a thread of its own, so the game
//! never waits for it.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use basemap::Mercator;
use editor_predictor::{IndexedWorld, Land, Network};
use game_loop::{HashState, Order, Role, Status, Watcher};
use sim_deterministic::{Author, Command, Events, Refusal, World};

use crate::report::{Failure, say};

/// After this many refusals in a row, such as for want of money, it stops trying.
const PATIENCE: usize = 3;

/// The land that a builder is to work on.
#[derive(Clone)]
pub(crate) struct BuilderArea {
    land: Arc<Land>,
    centre: Mercator,
}

impl BuilderArea {
    pub(crate) fn new(land: Land, centre: Mercator) -> Result<Self, Failure> {
        match Network::around(centre, &land).towns().len() {
            0 | 1 => Err(Failure::input(
                "the map names fewer than two cities, towns or villages around its middle, so the \
                 builder has nothing to join; --center chooses another place",
            )),
            _ => Ok(Self { land: Arc::new(land), centre }),
        }
    }

    /// Answers each turn with one railway, until there is none left to build.
    fn work(&self, turns: &Receiver<Turn>, orders: &Sender<Order>) {
        let (mut network, stock) =
            (Network::around(self.centre, &self.land), authoring::stock::builders_stock());
        let (mut sent, mut refusals) = (None::<String>, 0);
        let tell = |text: String| drop(orders.send(Order::Chat(text)));
        for Turn { world, author, refusal } in turns {
            refusals = if refusal.is_some() { refusals + 1 } else { 0 };
            match (sent.take(), refusal) {
                (Some(line), None) => tell(format!("Built {line}")),
                (Some(line), Some(why)) => tell(format!("Could not build {line}: {why}")),
                (None, _) => {}
            }
            let survey = IndexedWorld::of(world);
            let mut tries =
                std::iter::from_fn(|| network.next((&survey, author), (&self.land, &stock)));
            let next = (refusals < PATIENCE)
                .then(|| tries.find_map(|it| it.inspect_err(|why| say(why)).ok()));
            let Some(proposal) = next.flatten() else {
                let joined = network.joined(&survey).into_iter().filter(|&it| it).count();
                return tell(format!(
                    "Finished, with {joined} of {} towns joined",
                    network.towns().len()
                ));
            };
            sent = proposal.figures.lines().next().map(str::to_owned);
            let _ = orders.send(Order::Edit(proposal.command));
        }
    }
}

/// The world as it is once the builder's last edit has been run.
struct Turn {
    world: World,
    author: Author,
    refusal: Option<String>,
}

/// The game's side of the builder.
pub(super) struct Builder {
    turns: Sender<Turn>,
    /// Who it plays as, while it may build.
    author: Option<Author>,
    /// The fate of its last edit, until it has been told.
    news: Option<Option<String>>,
}

impl Builder {
    pub(super) fn start(area: BuilderArea, orders: Sender<Order>) -> Self {
        let (turns, theirs) = mpsc::channel();
        std::thread::spawn(move || area.work(&theirs, &orders));
        Self { turns, author: None, news: Some(None) }
    }
}

impl Watcher for Builder {
    fn status(&mut self, Status { members, author, .. }: &Status) {
        let mut own = members.iter().filter(|it| it.is_you);
        let is_seated =
            own.any(|it| it.role != Role::Spectator && it.hash_state == HashState::Agreed);
        self.author = is_seated.then_some(*author);
    }

    fn command_result(&mut self, _: &Command, refusal: Option<&Refusal>) {
        self.news = Some(refusal.map(Refusal::to_string));
    }

    fn command_dropped(&mut self, _: &Command, why: &str) {
        self.news = Some(Some(why.to_owned()));
    }

    fn stepped(&mut self, world: &World, _: &Events) -> std::io::Result<()> {
        if let Some(author) = self.author
            && let Some(refusal) = self.news.take()
        {
            // Once it has finished, nobody is listening.
            let _ = self.turns.send(Turn { world: world.clone(), author, refusal });
        }
        Ok(())
    }
}
