//! Population as colours.

use super::number;
use super::population::STEPS_PER_PERSON;

/// Colours for 10, 100, 1,000, 10,000 and 100,000 people to the square kilometre.
const RAMP: [[u8; 4]; 5] = [
    [255, 226, 110, 50],
    [255, 200, 70, 95],
    [250, 140, 45, 135],
    [214, 45, 60, 165],
    [100, 10, 120, 195],
];

/// The alpha whose square, in people to the square kilometre, is nearest to a peak density.
pub(super) fn peak_level(density: f64) -> u8 {
    density.sqrt().round().clamp(1.0, 254.0) as u8
}

/// The colour of a pixel of a population archive.
pub(crate) fn heat(pixel: [u8; 4]) -> [u8; 4] {
    let mean = f64::from(number(pixel).unwrap_or(0)) / STEPS_PER_PERSON;
    let peak = if pixel[3] == u8::MAX { 0.0 } else { f64::from(pixel[3]).powi(2) };
    let density = mean.max(peak);
    if density == 0.0 {
        // Smoothing blends this colour into its neighbours, however clear it is.
        let [red, green, blue, _] = RAMP[0];
        return [red, green, blue, 0];
    }
    let along = (density.log10() - 1.0).clamp(0.0, (RAMP.len() - 1) as f64);
    let (low, high) = (RAMP[along as usize], RAMP[along.ceil() as usize]);
    std::array::from_fn(|channel| {
        let [low, high] = [low[channel], high[channel]].map(f64::from);
        (low + (high - low) * along.fract()).round() as u8
    })
}
