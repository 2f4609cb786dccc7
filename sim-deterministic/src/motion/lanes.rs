//! One beat of full effort for many trains at once, in 32-bit SIMD lanes.
//!
//! A lane holds the speed gained since the anchor and the sum of those gains, which fit in 32
//! bits where speed and position would not. The loop is written once and compiled for each
//! instruction set.
#![allow(unsafe_code)]

use super::Power;
use crate::units::{BEAT, Speed};

/// Trains in a batch. Several vectors' worth hide the latency of the multiplication.
pub(super) const WIDTH: usize = 32;

type Column = [i32; WIDTH];

#[derive(Default)]
pub(super) struct Batch {
    acceleration: Column,
    fade: Column,
    least_gain: Column,
    most_gain: Column,
}

impl Batch {
    #[inline]
    pub(super) fn load(&mut self, lane: usize, speed: Speed, power: Power) {
        self.acceleration[lane] = power.acceleration.bits();
        self.fade[lane] = power.fade.into();
        self.least_gain[lane] = -speed.bits();
        self.most_gain[lane] = (power.ceiling - speed).bits();
    }
}

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanes(InstructionSet);

#[derive(Clone, Copy, Debug)]
enum InstructionSet {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
}

impl Lanes {
    pub(crate) fn portable() -> Self {
        Self(InstructionSet::Portable)
    }

    pub(crate) fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            return Self(InstructionSet::Avx2);
        }
        Self::portable()
    }

    pub(crate) fn name(self) -> &'static str {
        match self.0 {
            InstructionSet::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => "avx2",
        }
    }

    /// Each lane's speed gain at the end of the beat, and the sum of its gains at every tick.
    pub(super) fn run_beat(self, batch: &Batch) -> (Column, Column) {
        match self.0 {
            InstructionSet::Portable => run_beat(batch),
            // SAFETY: only `best` makes this variant, and only after detecting AVX2.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { run_beat_avx2(batch) },
        }
    }
}

#[inline(always)]
fn run_beat(batch: &Batch) -> (Column, Column) {
    let (mut gain, mut sum): (Column, Column) = Default::default();
    for _ in 0..BEAT.0 {
        for lane in 0..WIDTH {
            let faded = ((gain[lane] >> 10) * batch.fade[lane]) >> 12;
            let next = gain[lane] + batch.acceleration[lane] - faded;
            gain[lane] = next.max(batch.least_gain[lane]).min(batch.most_gain[lane]);
            sum[lane] += gain[lane];
        }
    }
    (gain, sum)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn run_beat_avx2(batch: &Batch) -> (Column, Column) {
    run_beat(batch)
}
