//! Other people's archives, which are not in the repository. `INTERLOCK_TEST_DATA` names the folder
//! that holds them, under `maps/`.

use std::collections::BTreeSet;

use basemap::{
    Archive, ArchiveError, Basemap, Colliders, Labeller, Mercator, Scene, Style, Theme, View,
};

use crate::looking::*;

fn open(name: &str) -> Result<Archive, ArchiveError> {
    let data = std::env::var_os("INTERLOCK_TEST_DATA").expect("INTERLOCK_TEST_DATA is set");
    Archive::open(std::path::Path::new(&data).join(format!("maps/{name}.pmtiles")))
}

fn scene(archive: &Archive, center: Mercator, zoom: f64) -> Scene {
    let mut map =
        Basemap::new(archive.clone(), Style::for_archive(archive, Theme::Light), 0, || {});
    let scene = map.complete_scene(View { center, zoom, size: [1280.0, 720.0] });
    assert_eq!(map.take_warnings(), [""; 0]);
    scene
}

fn names(scene: &Scene) -> Vec<String> {
    let placed = Labeller::default().place(scene, &[], measure);
    placed.iter().map(|placed| placed.label.text.to_string()).collect()
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn each_vector_archive_draws_in_its_own_style_with_its_names() {
    for (name, latitude, longitude, zoom, landmark, least_steps) in [
        ("paris-omt-mlt", 48.875, 2.335, 14.0, "Bd Haussmann", 20),
        ("paris-omt-mvt", 48.875, 2.335, 9.0, "Paris", 3),
        ("dortmund-omt-mlt", 51.51, 7.465, 12.0, "Dortmund", 20),
        ("world-omt-z1", 30.0, 10.0, 1.5, "Brazil", 3),
        ("berlin-shortbread", 52.476, 13.436, 15.0, "Werbellinstraße", 15),
        ("firenze-protomaps", 43.772, 11.255, 14.0, "Fiume Arno", 20),
    ] {
        let archive = open(name).unwrap();
        assert!(archive.attribution().contains("© OpenStreetMap"), "{name}");
        let scene = scene(&archive, Mercator::from_degrees(latitude, longitude), zoom);
        let steps: BTreeSet<_> = scene.batches().iter().map(|(_, batch)| batch.step).collect();
        assert!(steps.len() >= least_steps, "{name} draws {} steps", steps.len());
        assert!(names(&scene).contains(&landmark.into()), "{name}: {:?}", names(&scene));
    }
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn each_raster_archive_draws_at_all_of_its_zooms() {
    for name in ["stamen-toner-raster", "leaf-dirs-raster"] {
        let archive = open(name).unwrap();
        let (coarsest, finest) = archive.zooms();
        for z in coarsest..=finest {
            // Their tiles are 256 pixels wide, so each zoom shows at one less.
            let scene = scene(&archive, archive.start().0, f64::from(z) - 1.0);
            assert!(
                scene.tiles.iter().any(|t| t.tile.z == z && t.mesh.image.is_some()),
                "{name} {z}"
            );
        }
    }
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn the_fixtures_of_the_format_draw_or_are_refused() {
    for name in ["empty", "invalid", "invalid_v4"] {
        let opened = open(&format!("spec/{name}"));
        assert!(opened.unwrap_err().to_string().contains(&format!("{name}.pmtiles: it is")));
    }
    // The last has a header and metadata, and no tile.
    for (name, drawn) in [("1", true), ("2", true), ("mlt", false)] {
        let archive = open(&format!("spec/test_fixture_{name}")).unwrap();
        let scene = scene(&archive, Mercator::from_degrees(0.3, 0.6), 6.0);
        assert_eq!(color_at(&scene, [640.0, 360.0]).is_some(), drawn, "{name}");
    }
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn paris_has_the_same_triangles_and_labels_as_mlt_and_as_mvt() {
    let archives = ["paris-omt-mlt", "paris-omt-mvt"].map(|name| open(name).unwrap());
    let center = Mercator::from_degrees(48.879, 2.34);
    for zoom in [0.0, 2.0, 4.0, 5.0, 6.0, 11.0, 14.0, 16.0] {
        let [a, b] = archives.each_ref().map(|archive| scene(archive, center, zoom));
        assert_eq!(a.tiles.len(), b.tiles.len());
        for (a, b) in a.tiles.iter().zip(&b.tiles) {
            assert_eq!((a.tile, a.clip, &a.mesh.batches), (b.tile, b.clip, &b.mesh.batches));
            assert!(a.mesh.vertices == b.mesh.vertices && a.mesh.indices == b.mesh.indices);
        }
        let [a, b] = [a, b].map(|scene| Labeller::default().place(&scene, &[], measure));
        assert!(a == b && !a.is_empty(), "zoom {zoom}");
    }
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn in_florence_track_on_the_ground_meets_the_arno_and_a_tunnel_does_not() {
    let archive = open("firenze-protomaps").unwrap();
    let mut colliders = Colliders::new(archive.clone(), Style::for_archive(&archive, Theme::Light));
    let path = [43.7640, 43.7690].map(|latitude| Mercator::from_degrees(latitude, 11.2565));
    let crossings = colliders.crossings(&path, 0).unwrap();
    let kinds: BTreeSet<_> = crossings.iter().map(|crossing| &*crossing.kind).collect();
    assert_eq!(kinds, ["building", "road", "water"].into());
    assert_eq!(colliders.crossings(&path, -1).unwrap(), []);
}
