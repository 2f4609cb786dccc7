//! Generates a region and says how long that took: `generate SEED FOLDER`.

use std::error::Error;
use std::time::Instant;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [seed, folder] = &arguments[..] else { return Err("usage: generate SEED FOLDER".into()) };
    let start = Instant::now();
    let region = region::generate(seed.parse()?, folder.as_ref())?;
    let seconds = start.elapsed().as_secs_f64();
    println!("{} people and {} buildings in {seconds:.1} s", region.population, region.buildings);
    for town in region.towns {
        let (latitude, longitude) = town.centre.degrees();
        println!("{latitude:.4},{longitude:.4} {:>7} {}", town.population, town.name);
    }
    Ok(())
}
