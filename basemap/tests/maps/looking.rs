//! What a renderer would show, one pixel at a time.

use basemap::{Color, Scene, TileId, View};

pub(crate) const RED: Color = [255, 0, 0, 255];
pub(crate) const BLUE: Color = [0, 0, 255, 255];
pub(crate) const BLUE_WATER: &str = "[StyleMesh]\nsource_layer = water\ncolor = blue\n";

/// A view 512 pixels square on the middle of a tile, which at the tile's zoom it just fills.
pub(crate) fn view(tile: TileId, zoom: f64) -> View {
    View { center: tile.point([0.5; 2]), zoom, size: [512.0; 2] }
}

/// The colour of the top triangle at a pixel, placed as a vertex shader would.
pub(crate) fn color_at(scene: &Scene, [x, y]: [f32; 2]) -> Option<Color> {
    scene.batches().into_iter().rev().find_map(|(tile, batch)| {
        let (clip, mesh) = (tile.clip, &tile.mesh);
        if !(clip.min[0]..clip.max[0]).contains(&x) || !(clip.min[1]..clip.max[1]).contains(&y) {
            return None;
        }
        let offset = |index: u32| {
            let vertex = mesh.vertices[index as usize];
            let half = vertex.half_metres * tile.pixels_per_metre + vertex.half_pixels;
            let on = |i: usize| {
                tile.origin[i] + vertex.position[i] * tile.side + vertex.extrude[i] * half
            };
            [f64::from(on(0)) - f64::from(x), f64::from(on(1)) - f64::from(y)]
        };
        let covers = |triangle: &&[u32; 3]| {
            let [a, b, c] = triangle.map(offset);
            let turns = [(a, b), (b, c), (c, a)].map(|(p, q)| p[0] * q[1] - p[1] * q[0]);
            turns.iter().any(|turn| *turn > 0.0) != turns.iter().any(|turn| *turn < 0.0)
        };
        let indices = &mesh.indices[batch.indices.start as usize..batch.indices.end as usize];
        indices.as_chunks().0.iter().find(covers).map(|[a, ..]| mesh.vertices[*a as usize].color)
    })
}

/// Letters half as wide as they are high.
pub(crate) fn measure(text: &str, size: f32) -> [f32; 2] {
    let widest = text.lines().map(|line| line.chars().count()).max().unwrap();
    [widest as f32 * size / 2.0, text.lines().count() as f32 * size]
}
