//! Showing that two sides know one password, by SPAKE2. Neither a capture nor an impostor learns
//! anything that guesses could be tried against: each exchange tests one guess.

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use spake2::{Ed25519Group, Identity, Password, Spake2};

use crate::codec::digest;
use crate::wire::{Proof, Share};

/// spake2 begins each message with a byte that names its side.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Joiner = b'A' as isize,
    Inviter = b'B' as isize,
}

pub(super) struct Exchange {
    state: Spake2<Ed25519Group>,
    other: Side,
}

/// What each side sends if it has the password.
#[derive(Clone, Copy)]
pub(super) struct Proofs {
    pub(super) joiner: Proof,
    pub(super) inviter: Proof,
}

impl Exchange {
    /// The exchange is bound to one Noise session, so nobody in the middle can pass it on.
    pub(super) fn begin(
        side: Side,
        password: Option<&str>,
        binding: &[u8; 32],
        seed: [u8; 32],
    ) -> (Self, Share) {
        let (password, binding) = (Password::new(password.unwrap_or("")), Identity::new(binding));
        let random = ChaCha20Rng::from_seed(seed);
        let ((state, message), other) = match side {
            Side::Joiner => {
                (Spake2::start_a_with_rng(&password, &binding, &binding, random), Side::Inviter)
            }
            Side::Inviter => {
                (Spake2::start_b_with_rng(&password, &binding, &binding, random), Side::Joiner)
            }
        };
        (Self { state, other }, message[1..].try_into().expect("a point has 32 bytes"))
    }

    pub(super) fn finish(self, share: &Share) -> Option<Proofs> {
        let key = self.state.finish(&[&[self.other as u8], &share[..]].concat()).ok()?;
        // The labels are part of the protocol.
        Some(Proofs { joiner: digest(&[&key, b"joiner"]), inviter: digest(&[&key, b"sponsor"]) })
    }
}
