//! Prints the simulation's figures for `docs/developers/performance.md`. `scripts/benchmark` runs it.
//!
//! Its arguments name the parts to run, and with none it runs them all.

mod programs;
mod real;
mod rings;
mod single_track;
mod sumo;
mod timing;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Part = (&'static str, fn() -> Outcome);

const PARTS: [Part; 8] = [
    ("new-york", real::new_york),
    ("passengers", real::passengers),
    ("frames", real::frames),
    ("mapped", real::mapped),
    ("rings", rings::a_hundred_thousand),
    ("million", rings::a_million),
    ("single-track", single_track::scaling),
    ("sumo", rings::against_sumo),
];

fn times(ratio: f64, figures: &str) -> String {
    format!("{ratio:.2}×: {figures}")
}

/// How many times faster a cost is than the one before it.
fn faster(before: f64, after: f64, unit: &str) -> String {
    times(before / after, &format!("{after:.1} {unit} against {before:.1}"))
}

fn row(measure: &str, target: &str, figure: &str) {
    println!("| {measure} | {target} | {figure} |");
}

fn main() -> Outcome {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    if let Some(unknown) = wanted.iter().find(|name| PARTS.iter().all(|part| part.0 != *name)) {
        return Err(format!("{unknown} is not one of {:?}", PARTS.map(|part| part.0)).into());
    }
    println!("kernel: {}\n", sim_deterministic::Kernel::Auto.name());
    println!("| measure | target | figure |\n|---|---|---|");
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|it| it == name);
    PARTS.iter().filter(|(name, _)| is_wanted(name)).try_for_each(|(_, run)| run())
}
