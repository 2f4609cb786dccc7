//! The same rings for Eclipse SUMO, whose `sumo` and `netconvert` must be on the path.

use std::f64::consts::TAU;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::Outcome;
use crate::programs::used_by;

/// In a ring, each 1 km long from one rail signal to the next. Every second has a station.
const BLOCKS: u32 = 40;
/// Three times from station to station, so that trains which set off together see every phase.
const SECONDS: u32 = 375;

fn write(folder: &Path, root: &str, body: String) -> std::io::Result<()> {
    fs::write(folder.join(format!("{root}.xml")), format!("<{root}>{body}</{root}>"))
}

fn lay_out(folder: &Path, rings: u32) -> std::io::Result<()> {
    let [mut nodes, mut edges, mut stops] = [const { String::new() }; 3];
    let mut trains = String::from(
        "<vType id='unit' vClass='rail_electric' carFollowModel='Rail' trainType='RB425' \
         length='100' speedDev='0'/>",
    );
    for (ring, block) in (0..rings).flat_map(|ring| (0..BLOCKS).map(move |block| (ring, block))) {
        let id = |playback: u32| format!("b{ring}_{}", (block + playback) % BLOCKS);
        let (here, next, angle) = (id(0), id(1), TAU * f64::from(block) / f64::from(BLOCKS));
        let [east, north] = [ring % 10, ring / 10].map(|cell| 15_000.0 * f64::from(cell));
        let (x, y) = (east + 6370.0 * angle.cos(), north + 6370.0 * angle.sin());
        nodes += &format!("<node id='{here}' x='{x:.1}' y='{y:.1}' type='rail_signal'/>");
        edges += &format!(
            "<edge id='{here}' from='{here}' to='{next}' length='1000' speed='33.33' \
             allow='rail_electric'/>"
        );
        if block % 2 == 0 {
            stops +=
                &format!("<trainStop id='{here}' lane='{here}_0' startPos='400' endPos='550'/>");
        }
        if block % 4 == 0 {
            let route = (0..BLOCKS).map(id).collect::<Vec<_>>().join(" ");
            trains += &format!("<vehicle id='{here}' type='unit' depart='0' departPos='550'>");
            trains += &format!("<route edges='{route}'/>");
            for stop in (0..BLOCKS).step_by(2).map(id) {
                trains += &format!("<stop trainStop='{stop}' duration='30'/>");
            }
            trains += "</vehicle>";
        }
    }
    write(folder, "nodes", nodes)?;
    write(folder, "edges", edges)?;
    write(folder, "additional", stops)?;
    write(folder, "routes", trains)
}

/// The CPU seconds of one train-second, with the time to load taken off.
pub(crate) fn cost(trains: u32) -> Outcome<f64> {
    let folder = tempfile::tempdir()?;
    lay_out(folder.path(), trains / 10)?;
    let cpu = |program: &str, arguments: &str| {
        let mut command = Command::new(program);
        command.current_dir(folder.path()).args(["--xml-validation", "never"]);
        used_by(command.args(arguments.split(' '))).map(|used| used.cpu_seconds)
    };
    cpu("netconvert", "--no-internal-links -n nodes.xml -e edges.xml -o net.xml")?;
    let until = |end: u32| {
        let files = "-n net.xml -a additional.xml -r routes.xml --stop-output calls.xml";
        cpu("sumo", &format!("{files} --no-step-log --step-length 1 --end {end}"))
    };
    let (loading, whole) = (until(1)?, until(1 + SECONDS)?);
    let calls = fs::read_to_string(folder.path().join("calls.xml"))?.matches("<stopinfo").count();
    if calls < 3 * trains as usize {
        return Err(format!("SUMO's {trains} trains made only {calls} calls").into());
    }
    Ok((whole - loading) / f64::from(trains * SECONDS))
}
