//! Invented names.

use std::collections::BTreeSet;

use crate::chance::{Random, Seed};

const STARTS: &str = "Al Alder Ar Ash Aver Bar Bel Birk Bram Bren Brock Cal Car Cas Chal Cor Cran \
    Dal Dar Dray Dun Eller Els Far Fen Gar Glen Hal Har Haver Hol Il Ink Kel Ken Kings Lang Lin Lud \
    Mar Mel Mor Nether Nor Oak Or Pen Quen Ran Raven Red Ros Sal Sel Shel Stan Tal Thorn Til Tor Ul \
    Var Wal Wen Whit Win Wy Yar";
const RIVER_STARTS: &str = "Al Ar Bren Cal Car Der Ell Er Fen Gar Ir Kel Len Lor Mer Ner Or Ren \
    Sel Tam Ter Ul Var Wen Yar";
const RIVER_ENDINGS: &str = "a en et ow wen is ith der on";
const QUALIFIERS: &str = "Upper Lower Little Great East West North South Old New High";
const STREETS: &str = "Abbey Acorn Alder Anchor Ash Baker Barley Beacon Beech Bell Birch Bramble \
    Brewery Castle Cedar Chapel Cherry Chestnut Church Clover Cooper Corn Crown Dove Elm Fern Forge \
    Foundry Fountain Garden Glebe Grange Guild Hawthorn Hazel Heather Heron Holly Ivy Juniper Kiln \
    King Lark Laurel Lime Linden Malt Manor Maple Market Mason Meadow Mill Mulberry Oak Orchard \
    Plover Poplar Priory Queen Rope Rose Rowan Saddler School Spring Swan Tanner Union Vine Walnut \
    Weaver Well Willow Wren Yew";

pub(crate) const BY_SEA: &str = "haven port wick sand ness";
pub(crate) const AT_MOUTH: &str = "haven port mouth mouth fleet";
pub(crate) const BY_RIVER: &str = "ford bridge wade mill";
pub(crate) const INLAND: &str = "ton by ham stead field ley worth bury thorpe combe well cote den";
pub(crate) const SUMMIT: &str = "fell law tor pike";

/// Gives out names.
pub(crate) struct Names {
    dice: Random,
    taken: BTreeSet<String>,
}

impl Names {
    pub(crate) fn new(seed: Seed) -> Self {
        Self { dice: seed.dice(), taken: BTreeSet::new() }
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.dice.pick(&words.split_whitespace().collect::<Vec<_>>())
    }

    /// A name that nothing else has, with one of these endings.
    pub(crate) fn place(&mut self, endings: &'static str) -> String {
        self.unique(STARTS, endings)
    }

    pub(crate) fn river(&mut self) -> String {
        format!("River {}", self.unique(RIVER_STARTS, RIVER_ENDINGS))
    }

    /// Once the plain names run short, a taken one gets words such as "Little" before it.
    fn unique(&mut self, starts: &'static str, endings: &'static str) -> String {
        let mut name = String::new();
        for attempt in 0.. {
            name = match attempt {
                0..4 => {
                    let (start, ending) = (self.word(starts), self.word(endings));
                    let start = start.strip_suffix(&ending[..1]).unwrap_or(start);
                    [start, ending].concat()
                }
                _ => format!("{} {name}", self.word(QUALIFIERS)),
            };
            if self.taken.insert(name.clone()) {
                break;
            }
        }
        name
    }

    /// A street or a park, as one of these `kinds`. As in life, these repeat.
    pub(crate) fn common(&mut self, kinds: &'static str) -> String {
        format!("{} {}", self.word(STREETS), self.word(kinds))
    }
}
