//! What the pointer says of a tool's edit.

use sim_deterministic::World;
use sim_deterministic::design::Station;

use crate::plan::Plan;

/// More new pieces than this are a pasted layout, which has no one length.
const MOST_PIECES: usize = 8;

/// The length, tightest radius, steepest gradient and speed of the first new track.
fn track(plan: &Plan<'_>, scratch: &World) -> Option<String> {
    let (site, &first) = (plan.site(), plan.laid.first()?);
    let strides = || plan.offcuts.iter().filter(|(_, whole)| plan.laid.contains(whole));
    (plan.laid.len() - strides().count() <= MOST_PIECES).then_some(())?;
    let (mut length, mut radius, mut gradient, mut speed) = (0, f64::INFINITY, 0.0_f64, u16::MAX);
    for piece in strides().filter(|it| it.1 == first).map(|it| it.0).chain([first]) {
        let [from, to] = site.get(piece)?.ends.map(|end| site.get(end.node));
        let own = scratch.query().piece_length(piece)?.0;
        let slope = 100.0 * f64::from(to?.height.0 - from?.height.0) / f64::from(own);
        length += i64::from(own);
        radius = radius.min(site.curve(piece)?.radius());
        gradient = if slope.abs() > gradient.abs() { slope } else { gradient };
        speed = speed.min(scratch.query().piece_speed(piece)?.0);
    }
    let shape = if radius < 50_000.0 {
        format!("radius {}", plan.units.length(radius))
    } else {
        "straight".into()
    };
    let slope = match gradient {
        0.05.. => format!(" · {gradient:.1}% up"),
        ..=-0.05 => format!(" · {:.1}% down", -gradient),
        _ => String::new(),
    };
    let (length, speed) =
        (plan.units.length(length as f64 / 1000.0), plan.units.speed(speed.into()));
    Some(format!("{length} · {shape}{slope} · {speed}"))
}

/// The name of a new station, and who lives around it.
fn station(plan: &Plan<'_>) -> Option<String> {
    let stations = plan.changes.objects.values().filter_map(|it| it.as_ref()?.record::<Station>());
    let [station] = stations.collect::<Vec<_>>()[..] else { return None };
    let Some(catchment) = &station.catchment else { return Some(station.name.clone()) };
    let people: u32 = catchment.iter().map(|it| it.people.0).sum();
    Some(format!("{}: {people} people live within reach", station.name))
}

/// `remark` is what the tool has to say, in place of the figures of its track.
pub(crate) fn of(plan: &Plan<'_>, scratch: &World, remark: Option<String>) -> Option<String> {
    let lines = [remark.or_else(|| track(plan, scratch)), station(plan)];
    lines.into_iter().flatten().reduce(|a, b| format!("{a}\n{b}"))
}
