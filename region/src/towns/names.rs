//! Invented names.

use std::collections::BTreeSet;

use crate::chance::{Dice, Seed};

const STARTS: &str = "Al Ar Ash Bar Bel Bram Bren Cal Car Cor Dal Dar Dun Eld Els Far Fen Gar Glen \
    Hal Har Hol Il Kel Ken Lan Lin Mar Mel Nor Or Pen Ran Ros Sal Sel Tal Thor Tre Ul Var Wen Wyn Yar";
const MIDDLES: &str = "a en er i ing is o ver";
const STREETS: &str = "Abbey Acorn Alder Anchor Ash Baker Barley Beacon Beech Bell Birch Bramble \
    Brewery Castle Cedar Chapel Cherry Chestnut Church Clover Cooper Corn Crown Dove Elm Fern Forge \
    Foundry Fountain Garden Glebe Grange Guild Hawthorn Hazel Heather Heron Holly Ivy Juniper Kiln \
    King Lark Laurel Lime Linden Malt Manor Maple Market Mason Meadow Mill Mulberry Oak Orchard \
    Plover Poplar Priory Queen Rope Rose Rowan Saddler School Spring Swan Tanner Union Vine Walnut \
    Weaver Well Willow Wren Yew";

pub(crate) const BY_SEA: &str = "haven port wick sand ness";
pub(crate) const AT_MOUTH: &str = "mouth";
pub(crate) const BY_RIVER: &str = "ford bridge wade mill";
pub(crate) const INLAND: &str = "ton by ham stead field ley worth bury thorpe combe well cote den";
pub(crate) const RIVER: &str = "a en et ow e y";
pub(crate) const SUMMIT: &str = "fell law tor pike";

/// Gives out names.
pub(crate) struct Names {
    dice: Dice,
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
        loop {
            let start = self.word(STARTS);
            let ending = self.word(endings);
            let long = !ending.starts_with(['a', 'e', 'o', 'y']) && self.dice.chance(0.55);
            let middle = if long { self.word(MIDDLES) } else { "" };
            let name = [start, middle, ending].concat();
            let stutters = name.as_bytes().array_windows().any(|[a, b, c]| a == b && b == c);
            if !stutters && self.taken.insert(name.clone()) {
                return name;
            }
        }
    }

    /// A street or a park, as one of these `kinds`. As in life, these repeat.
    pub(crate) fn common(&mut self, kinds: &'static str) -> String {
        format!("{} {}", self.word(STREETS), self.word(kinds))
    }
}
