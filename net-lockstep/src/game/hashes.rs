//! Compares the players' hashes frame by frame, and votes when they differ.

use std::cmp::Reverse;
use std::collections::VecDeque;

use crate::Desync;
use crate::wire::Chain;

#[derive(Default)]
pub(crate) struct Hashes {
    /// Our own hashes from frame `compared` on, at most one more than the input delay.
    tail: VecDeque<Chain>,
    compared: u64,
    desync: Option<Desync>,
}

impl Hashes {
    pub(super) fn push(&mut self, chain: Chain) {
        self.tail.push_back(chain);
    }

    /// How many frames the caller has given a hash for.
    pub(super) fn confirmed(&self) -> u64 {
        self.compared + self.tail.len() as u64
    }

    pub(super) fn latest(&self) -> Chain {
        self.tail.back().copied().unwrap_or_default()
    }

    pub(super) fn tail(&self) -> Vec<Chain> {
        self.tail.iter().copied().collect()
    }

    /// Compares everybody's hash of the oldest frame not yet compared.
    pub(super) fn compare(&mut self, chains: &[Chain], names: &[String]) {
        let votes = |chain: &Chain| chains.iter().filter(|&other| other == chain).count();
        // Of equal keys the first is kept, which is the lowest player's.
        if self.desync.is_none()
            && let Some(standing) = chains.iter().min_by_key(|chain| Reverse(votes(chain)))
            && votes(standing) < chains.len()
        {
            let outvoted = chains.iter().zip(names).filter(|(chain, _)| *chain != standing);
            let outvoted = outvoted.map(|(_, name)| name.clone()).collect();
            self.desync = Some(Desync { frame: self.compared, outvoted });
        }
        self.tail.pop_front();
        self.compared += 1;
    }

    pub(super) fn compared(&self) -> u64 {
        self.compared
    }

    pub(super) fn desync(&self) -> Option<&Desync> {
        self.desync.as_ref()
    }
}
