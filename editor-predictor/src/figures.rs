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
    let shape = if radius < 50_000.0 { format!("radius {radius:.0} m") } else { "straight".into() };
    let slope = match gradient {
        0.05.. => format!(" · {gradient:.1}% up"),
        ..=-0.05 => format!(" · {:.1}% down", -gradient),
        _ => String::new(),
    };
    Some(format!("{} m · {shape}{slope} · {speed} km/h", (length + 500) / 1000))
}

fn people(plan: &Plan<'_>) -> Option<String> {
    let station: &Station = plan.changes.objects.values().find_map(|it| it.as_ref()?.record())?;
    let people: u32 = station.catchment.as_ref()?.iter().map(|it| it.people.0).sum();
    Some(format!("{people} people live within reach"))
}

pub(crate) fn of(plan: &Plan<'_>, scratch: &World) -> Option<String> {
    [track(plan, scratch), people(plan)].into_iter().flatten().reduce(|a, b| format!("{a}\n{b}"))
}
