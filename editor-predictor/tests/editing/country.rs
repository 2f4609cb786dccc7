//! An invented country: hills, a river, a road, and towns of houses.

use basemap::{Mercator, TileId, Town, TownKind};
use editor_predictor::geometry::Bounds;
use editor_predictor::{Census, Gazetteer, Land, Obstacles, Relief};
use fastrand::Rng;
use sim_deterministic::World;
use sim_deterministic::design::{Piece, Resistance, Stock};
use sim_deterministic::units::{
    Kilograms, KmPerHour, Millimetres, MmPerS2, Newtons, People, Permille,
};

use crate::player::place;

const TOWN_METRES: f64 = 450.0;

/// The inverse of [`place`].
pub(crate) fn offset(at: Mercator) -> [f64; 2] {
    let origin = place([0.0; 2]);
    [at.x - origin.x, origin.y - at.y].map(|units| units * origin.metres_per_unit())
}

pub(crate) fn apart(a: [f64; 2], b: [f64; 2]) -> f64 {
    libm::hypot(a[0] - b[0], a[1] - b[1])
}

/// Ground whose height is a function of metres east and north.
pub(crate) struct Ground<F>(pub(crate) F);

impl<F: Fn([f64; 2]) -> f64 + Send> Relief for Ground<F> {
    fn height(&mut self, at: Mercator) -> Option<f64> {
        Some(self.0(offset(at)))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Country {
    /// Each has a place, a radius and a height.
    pub(crate) hills: Vec<([f64; 2], f64, f64)>,
    pub(crate) towns: Vec<(String, [f64; 2])>,
}

impl Country {
    pub(crate) fn of(towns: &[(&str, [f64; 2])]) -> Self {
        Self {
            hills: Vec::new(),
            towns: towns.iter().map(|&(name, at)| (name.into(), at)).collect(),
        }
    }

    /// Five towns, round one in the middle.
    pub(crate) fn seeded(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut any = |most: f64| most * (2.0 * rng.f64() - 1.0);
        let hill = |_| ([any(12e3), any(12e3)], 1300.0 + any(700.0), 70.0 + any(60.0));
        let hills = (0..30).map(hill).collect();
        let spots = [[0.0, 0.0], [9e3, 0.0], [-6e3, 5e3], [0.0, -5e3], [-9e3, -9e3]];
        let town = |(name, [east, north]): (char, [f64; 2])| {
            (name.to_string(), [east + any(1500.0), north + any(1500.0)])
        };
        Self { hills, towns: ('A'..).zip(spots).map(town).collect() }
    }

    fn height(&self, at: [f64; 2]) -> f64 {
        let bump = |&(top, radius, height): &([f64; 2], f64, f64)| {
            let share = apart(at, top) / radius;
            height * libm::exp(-share * share)
        };
        20.0 + self.hills.iter().map(bump).sum::<f64>()
    }

    fn is_built_up(&self, at: [f64; 2]) -> bool {
        self.towns.iter().any(|town| apart(at, town.1) < TOWN_METRES)
    }

    pub(crate) fn land(&self) -> Land {
        let (own, land) = (self.clone(), Land::default().with_obstacles(self.clone()));
        let land = land.with_relief(Ground(move |at| own.height(at)));
        land.with_census(self.clone()).with_gazetteer(self.clone())
    }
}

/// The river runs north, 3 km east, and the road runs east, 2 km south.
impl Obstacles for Country {
    fn met(&mut self, path: &[Mercator], depth: i8) -> Result<Vec<String>, String> {
        let points: Vec<_> = path.iter().map(|&at| offset(at)).collect();
        let meets = |axis: usize, middle: f64, half: f64| {
            points.iter().any(|at| at[axis] > middle - half)
                && points.iter().any(|at| at[axis] < middle + half)
        };
        let kinds = [
            ("water", meets(0, 3000.0, 60.0)),
            ("road", meets(1, -2000.0, 5.0)),
            ("building", points.iter().any(|&at| self.is_built_up(at))),
        ];
        Ok(kinds.iter().filter(|it| it.1 && depth == 0).map(|it| it.0.to_owned()).collect())
    }
}

impl Census for Country {
    fn people(&mut self, tile: TileId) -> f64 {
        if self.is_built_up(offset(tile.point([0.5; 2]))) { 700.0 } else { 0.0 }
    }
}

impl Gazetteer for Country {
    fn towns(&mut self, region: Bounds) -> Vec<Town> {
        let town = |(name, at): &(String, [f64; 2])| Town {
            name: name.clone(),
            centre: place(*at),
            kind: TownKind::Town,
            population: 0,
            rank: 0,
        };
        self.towns.iter().map(town).filter(|it| region.meets(Bounds::at(it.centre))).collect()
    }
}

pub(crate) fn unit() -> Stock {
    Stock {
        name: "Unit".to_owned(),
        length: Millimetres(100_000),
        mass: Kilograms(200_000),
        load: Kilograms(0),
        rotating_mass: Permille(1080),
        top_speed: KmPerHour(130),
        effort: vec![(KmPerHour(70), Newtons(230_000)), (KmPerHour(130), Newtons(130_000))],
        resistance: Resistance {
            constant: Newtons(2000),
            linear: Newtons(1200),
            quadratic: Newtons(3200),
        },
        braking: MmPerS2(1000),
        capacity: People(600),
        reversal: sim_deterministic::units::Seconds(70),
        units: 1,
        is_point_mass: false,
    }
}

/// The heights of a piece's ends, in metres.
pub(crate) fn heights(world: &World, piece: &Piece) -> [f64; 2] {
    piece.ends.map(|end| f64::from(world.design().get(end.node).unwrap().height.0) / 1000.0)
}

/// The steepest piece, in percent.
pub(crate) fn steepest(world: &World) -> f64 {
    let gradient = |(key, piece)| {
        let [from, to] = heights(world, piece);
        1e5 * (to - from).abs() / f64::from(world.query().piece_length(key).unwrap().0)
    };
    world.design().iter::<Piece>().map(gradient).fold(0.0, f64::max)
}

pub(crate) fn assert_level_platforms(world: &World) {
    for (_, platform) in world.design().iter::<sim_deterministic::design::Platform>() {
        let [from, to] = heights(world, world.design().get(platform.piece()).unwrap());
        assert_eq!(from, to);
    }
}
