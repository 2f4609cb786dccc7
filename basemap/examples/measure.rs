//! Times the basemap: `measure [ARCHIVE LATITUDE LONGITUDE ZOOM]`.
//!
//! With no arguments it writes a sparse archive of 40 GB to a temporary folder, and uses that.

#[path = "../tests/maps/planet.rs"]
mod planet;

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use basemap::{Archive, Basemap, Colliders, Labeller, Mercator, Style, Theme, View};

fn main() -> Result<(), Box<dyn Error>> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => {
            let folder = tempfile::tempdir()?;
            let path = folder.path().join("planet.pmtiles");
            let layer = mlt_core::TileLayer::new("water", 4096)?;
            planet::write(&path, &mlt_core::mvt::tile_layers_to_mvt(vec![layer])?);
            println!("a sparse archive of {} GB", planet::BYTES / 1_000_000_000);
            measure(&path, Mercator::from_degrees(35.68, 139.77), 14.0)
        }
        [path, latitude, longitude, zoom] => {
            let center = Mercator::from_degrees(latitude.parse()?, longitude.parse()?);
            measure(path.as_ref(), center, zoom.parse()?)
        }
        _ => Err("usage: measure [ARCHIVE LATITUDE LONGITUDE ZOOM]".into()),
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (black_box(work()), start.elapsed())
}

fn median(mut work: impl FnMut()) -> Duration {
    let mut times: Vec<_> = (0..201).map(|_| timed(&mut work).1).collect();
    times.sort();
    times[times.len() / 2]
}

fn measure(path: &Path, center: Mercator, zoom: f64) -> Result<(), Box<dyn Error>> {
    let (archive, time) = timed(|| Archive::open(path));
    let archive = archive?;
    println!("open: {time:.2?}");
    let (style, time) = timed(|| Style::for_archive(&archive, Theme::Light));
    println!("choose a style: {time:.2?}");

    let mut map = Basemap::new(archive.clone(), style.clone(), Basemap::CACHE_BYTES, || {});
    let mut view = View { center, zoom, size: [1920.0, 1080.0] };
    let (scene, time) = timed(|| map.complete_scene(view));
    let triangles: usize = scene.batches().iter().map(|(_, batch)| batch.indices.len() / 3).sum();
    println!("first view: {time:.2?}, {triangles} triangles, {} MiB", map.cached_bytes() >> 20);

    let mut labeller = Labeller::default();
    let frame = median(|| {
        view.center = view.point([960.5, 540.0]);
        let scene = map.scene(view);
        black_box(scene.batches());
        black_box(labeller.place(&scene, &[], |text, size| [text.len() as f32 * size / 2.0, size]));
    });
    println!("a frame while panning, with labels: {frame:.2?}");

    let mut colliders = Colliders::new(archive, style);
    let kilometre = 1000.0 / center.metres_per_unit();
    let path = [center, Mercator { x: center.x + kilometre, ..center }];
    let (crossings, cold) = timed(|| colliders.crossings(&path, 0));
    let warm = median(|| drop(black_box(colliders.crossings(&path, 0))));
    println!("1 km of track meets {} things: {cold:.2?}, then {warm:.2?}", crossings?.len());
    Ok(())
}
