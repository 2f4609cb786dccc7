//! One beat of full effort for many trains at once, in 32-bit SIMD lanes.
//!
//! A lane holds the speed gained in the beat and the sum of those gains, which fit in 32 bits
//! where speed and position would not. The loop is written once and compiled for each instruction
//! set, with enough vectors side by side to hide the latency of the multiplication.
#![allow(unsafe_code)]

use super::dynamics::Effort;
use crate::units::{BEAT, Speed};

/// Trains in a batch.
pub(super) const WIDTH: usize = 64;

type Column = [i32; WIDTH];

#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Batch {
    acceleration: Column,
    fade: Column,
    least_gain: Column,
    most_gain: Column,
    /// After a beat, the speed that each lane has gained, and the sum of its gains at every tick.
    pub(super) gain: Column,
    pub(super) sum: Column,
}

impl Batch {
    pub(super) fn new() -> Self {
        let [acceleration, fade, least_gain, most_gain, gain, sum] = [[0; WIDTH]; 6];
        Self { acceleration, fade, least_gain, most_gain, gain, sum }
    }

    #[inline]
    pub(super) fn load(&mut self, lane: usize, speed: Speed, effort: Effort, ceiling: Speed) {
        self.acceleration[lane] = effort.acceleration.bits();
        self.fade[lane] = effort.fade.into();
        self.least_gain[lane] = -speed.bits();
        self.most_gain[lane] = (ceiling - speed).bits();
    }
}

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanes(InstructionSet);

#[derive(Clone, Copy, Debug)]
enum InstructionSet {
    /// What the target is compiled for, which on aarch64 is NEON.
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Lanes {
    pub(crate) fn portable() -> Self {
        Self(InstructionSet::Portable)
    }

    /// Each that this processor has, the best last.
    pub(crate) fn available() -> impl Iterator<Item = Self> {
        let sets = [
            (InstructionSet::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (InstructionSet::Avx2, is_x86_feature_detected!("avx2")),
            #[cfg(target_arch = "x86_64")]
            (InstructionSet::Avx512, is_x86_feature_detected!("avx512f")),
        ];
        sets.into_iter().filter_map(|(set, is_there)| is_there.then_some(Self(set)))
    }

    pub(crate) fn best() -> Self {
        Self::available().last().unwrap_or(Self::portable())
    }

    pub(crate) fn name(self) -> &'static str {
        match self.0 {
            InstructionSet::Portable if cfg!(target_arch = "aarch64") => "neon",
            InstructionSet::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => "avx512",
        }
    }

    /// Takes at least the first `count` lanes through a beat.
    pub(super) fn run_beat(self, batch: &mut Batch, count: usize) {
        match self.0 {
            InstructionSet::Portable => run_beat::<16>(batch, count),
            // SAFETY: only `available` makes this variant, and only after detecting AVX2.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { run_beat_avx2(batch, count) },
            // SAFETY: only `available` makes this variant, and only after detecting AVX-512.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe { run_beat_avx512(batch, count) },
        }
    }
}

#[inline(always)]
fn run_beat<const AT_ONCE: usize>(batch: &mut Batch, count: usize) {
    for part in 0..count.div_ceil(AT_ONCE) {
        let [acceleration, fade, least, most] =
            [&batch.acceleration, &batch.fade, &batch.least_gain, &batch.most_gain]
                .map(|column| &column.as_chunks::<AT_ONCE>().0[part]);
        let (mut gain, mut sum) = ([0; AT_ONCE], [0; AT_ONCE]);
        for _ in 0..BEAT.0 {
            for lane in 0..AT_ONCE {
                let faded = ((gain[lane] >> 10) * fade[lane]) >> 12;
                let next = gain[lane] + acceleration[lane] - faded;
                gain[lane] = next.max(least[lane]).min(most[lane]);
                sum[lane] += gain[lane];
            }
        }
        batch.gain.as_chunks_mut().0[part] = gain;
        batch.sum.as_chunks_mut().0[part] = sum;
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn run_beat_avx2(batch: &mut Batch, count: usize) {
    run_beat::<32>(batch, count);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
fn run_beat_avx512(batch: &mut Batch, count: usize) {
    run_beat::<64>(batch, count);
}

/// Runs only the loop above, as if every train always used full effort and there were nothing else
/// to do. It is the ceiling that a benchmark compares the whole simulation with.
pub fn run_bare_kernel(train_seconds: u64) {
    let (lanes, mut batch) = (Lanes::best(), Batch::new());
    for _ in 0..train_seconds / WIDTH as u64 {
        lanes.run_beat(std::hint::black_box(&mut batch), WIDTH);
    }
}
