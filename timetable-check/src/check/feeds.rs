//! From a feed to the worlds that cover its period, all on the track that is kept beside its ledger.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use gtfs_import::{Date, Days, FeedError, Import, ImportError, Signalling};
use hashes::Hash;
use rayon::prelude::*;
use replay::{FileError, FileKind};
use sim_deterministic::design::{Piece, System, Train, Work};
use sim_deterministic::units::{Tick, Ticks, WEEK};
use sim_deterministic::{Service, World};

use super::loading::{Loaded, Part};
use super::{Fault, Job, bad_input, unreadable};
use crate::describe::{DAY, HOUR, counted, date_of, day_of};
use crate::findings::Finding;
use crate::ledger::{Fleet, Ledger, RunSettings, ServiceDay};

/// The most distinct days of service that are checked with no date.
const MOST_DAYS: usize = 60;

/// The track of a feed's ledger.
pub(super) struct Track {
    pub(super) hash: String,
    /// Its file, if that is yet to be written.
    pub(super) laid: Option<Vec<u8>>,
}

/// What is run of a feed.
#[derive(Default)]
pub(super) struct Coverage {
    /// The date at tick 0.
    pub(super) origin: Option<Date>,
    /// The distinct days, unless it is one period.
    pub(super) days: Vec<ServiceDay>,
    /// Each day of the ledger's, and the day now that it is to be compared with.
    pub(super) counterparts: Vec<[i64; 2]>,
    /// Each stretch of days, and how long it is run for unless that is until its last run ends.
    stretches: Vec<(Days, Option<Ticks>)>,
}

impl Coverage {
    /// Week after week. Each starts with the night before it.
    fn period(first: Date, length: Ticks) -> Self {
        let week = |day: i64| {
            let length = (length - Ticks(day * DAY.0)).min(WEEK.ticks());
            let count = ((length.0 + DAY.0 - 1) / DAY.0) as u8;
            Some((
                Days { first: date_of(first, day)?, count, has_night_before: true },
                Some(length),
            ))
        };
        let stretches = (0..(length.0 + DAY.0 - 1) / DAY.0).step_by(7).filter_map(week).collect();
        Self { origin: Some(first), stretches, ..Self::default() }
    }

    /// One date for each distinct day. Unless it is to be blessed, there is also one wherever a date has another
    /// service than it had, so that what changes there is reported.
    fn distinct(alike: &[Vec<Date>], before: Option<&Ledger>, is_blessed: bool) -> Self {
        let old = before.map_or(&[][..], |it| &it.days);
        let was: BTreeMap<Date, Date> =
            old.iter().flat_map(|day| day.dates.iter().map(|&it| (it, day.date))).collect();
        let is: BTreeMap<Date, usize> = alike
            .iter()
            .enumerate()
            .flat_map(|(kind, dates)| dates.iter().map(move |&it| (it, kind)))
            .collect();
        // For each service that was or is, the date that stands for it: the ledger's own if that still can.
        let mut chosen: BTreeMap<(Option<Date>, Option<usize>), Date> = BTreeMap::new();
        for &date in old.iter().map(|it| &it.date).chain(is.keys()).chain(was.keys()) {
            let kind = is.get(&date).copied();
            chosen
                .entry((was.get(&date).copied().filter(|_| !is_blessed || kind.is_none()), kind))
                .or_insert(date);
        }
        let origin = chosen.values().min().copied();
        let (first, then) =
            (origin.unwrap_or_default(), before.and_then(|it| it.origin).unwrap_or_default());
        let counterpart =
            |&date: &Date| Some([day_of(then, *was.get(&date)?), day_of(first, date)]);
        let day = |(&(_, kind), &date): (&(_, Option<usize>), &Date)| {
            Some(ServiceDay { date, dates: alike[kind?].clone() })
        };
        let mut days: Vec<ServiceDay> = chosen.iter().filter_map(day).collect();
        days.sort_by_key(|it| it.date);
        let alone =
            |day: &ServiceDay| (Days { first: day.date, count: 1, has_night_before: false }, None);
        Self {
            origin,
            counterparts: chosen.values().filter_map(counterpart).collect(),
            stretches: days.iter().map(alone).collect(),
            days,
        }
    }
}

/// An hour after the last call of a world's week, or the end of that.
fn end_of_service(world: &World) -> Ticks {
    let (timetable, week) = (world.query().timetable(), Tick(0) + WEEK.ticks());
    let trains = world.design().iter::<Train>();
    let workings = trains.flat_map(|(key, train)| timetable.workings(key, train.in_service..week));
    let last = |(service, start): (Service, Tick)| {
        Some(
            start
                + timetable.calls(service).filter(|it| !it.platforms.is_empty()).last()?.departure,
        )
    };
    (workings.filter_map(last).max().unwrap_or_default() + HOUR).min(week).since(Tick(0))
}

/// The trains of a world, each under the line of its first run with a call.
fn fleet(world: &World) -> Fleet {
    let (design, mut fleet) = (world.design(), Fleet::new());
    for (_, train) in design.iter::<Train>() {
        let lines = train.schedule.iter().filter(|it| matches!(it.work, Work::Run(_)));
        let mut lines = lines.filter_map(|it| design.get(it.work.line(design)?));
        let line = lines.find(|it| it.stops.iter().any(|it| !it.at.platforms().is_empty()));
        if let Some((line, stock)) = line.zip(design.get(train.stock)) {
            *fleet.entry((line.name.clone(), stock.name.clone())).or_default() += 1;
        }
    }
    fleet
}

impl Job<'_> {
    pub(super) fn track_path(&self) -> PathBuf {
        self.subject.ledger.with_extension("track")
    }

    fn refusal(&self, error: impl std::fmt::Display) -> Fault {
        bad_input(format!("cannot import {:?}: {error}", self.subject.path))
    }

    pub(super) fn distinct_days(&self) -> Result<&[Vec<Date>], Fault> {
        if let Some(alike) = self.alike.get() {
            return Ok(alike);
        }
        let alike =
            gtfs_import::distinct_days(&self.subject.path).map_err(|it| self.refusal(it))?;
        Ok(self.alike.get_or_init(|| alike))
    }

    fn coverage(&self, terms: RunSettings, before: Option<&Ledger>) -> Result<Coverage, Fault> {
        if let Some((date, length)) = terms.date.zip(terms.length) {
            return Ok(Coverage::period(date, length));
        }
        let alike = self.distinct_days()?;
        if alike.len() > MOST_DAYS {
            return Err(bad_input(format!(
                "{:?} has {} distinct days of service, and a check covers up to {MOST_DAYS}; choose a period with \
                 --date and --for",
                self.subject.path,
                alike.len()
            )));
        }
        Ok(Coverage::distinct(alike, before, self.options.bless))
    }

    /// Lays track for the first stretch that has any service, and for each other day that differs from its days.
    fn lay(&self, coverage: &Coverage) -> Result<(World, Track), Fault> {
        let stretches = coverage.stretches.iter().map(|it| it.0);
        let dates =
            |days: Days| (0..days.count.into()).filter_map(move |day| date_of(days.first, day));
        let (mut first, mut others) = (coverage.stretches[0].0, Vec::new());
        if coverage.stretches.len() > 1 {
            let alike = self.distinct_days()?;
            let kind = |date: Date| alike.iter().position(|it| it.binary_search(&date).is_ok());
            first = stretches
                .clone()
                .find(|&it| dates(it).any(|it| kind(it).is_some()))
                .unwrap_or(first);
            let mut seen: BTreeSet<usize> = dates(first).filter_map(kind).collect();
            others.extend(
                stretches.flat_map(dates).filter(|&it| kind(it).is_some_and(|it| seen.insert(it))),
            );
            others.truncate(MOST_DAYS - 3);
        }
        let railway = self.options.on.as_deref().cloned();
        let Import { mut world, .. } =
            gtfs_import::lay(&self.subject.path, (first, &others), railway)
                .map_err(|it| self.refusal(it))?;
        let bytes = replay::to_bytes(&mut world).map_err(|it| self.refusal(it))?;
        Ok((
            world,
            Track { hash: format!("{:.16}", Hash::of(&bytes).to_string()), laid: Some(bytes) },
        ))
    }

    fn kept(&self, terms: RunSettings) -> Result<(World, Track), Fault> {
        let path = self.track_path();
        if !path.is_file() {
            return Err(bad_input(format!(
                "the track that {:?} was blessed on, {path:?}, is missing; restore it, or lay it afresh with {}",
                self.subject.path,
                self.blessing(terms, " --relay")
            )));
        }
        let bytes = std::fs::read(&path).map_err(|it| unreadable(&path, it.into()))?;
        let world = replay::from_bytes(&bytes).map_err(|it| unreadable(&path, it))?;
        Ok((world, Track { hash: format!("{:.16}", Hash::of(&bytes).to_string()), laid: None }))
    }

    /// Says what laying track afresh does to any that is kept, and fails if that file is not one to replace.
    fn replacing(&self) -> Result<Option<String>, Fault> {
        let path = self.track_path();
        match FileKind::of(&path) {
            _ if !path.metadata().is_ok_and(|it| it.len() > 0) => Ok(None),
            Ok(FileKind::Save) => {
                let is_real =
                    |world: World| world.design().iter::<Piece>().any(|it| !it.1.is_sketch);
                let was_real =
                    replay::open(&path, &mut |_, _| {}).is_ok_and(|it| is_real(it.world));
                let words = "a sketch takes the place of the track that came from --on";
                Ok((was_real && self.options.on.is_none()).then(|| words.to_owned()))
            }
            Err(error @ FileError::Version { .. }) => Err(unreadable(&path, error)),
            _ => Err(bad_input(format!(
                "{path:?} is not a feed's track, and --bless leaves it as it is; move it"
            ))),
        }
    }

    /// A ledger of format 1 is of one day's service, on a sketch that is drawn for each check.
    pub(super) fn load_as_format_1(
        &self,
        (terms, rules): (RunSettings, u32),
        notes: &mut Vec<String>,
    ) -> Result<Loaded, Fault> {
        let signalling =
            if rules == 1 { Signalling::All(System::Ideal) } else { Signalling::ByMode };
        let date = terms.date.ok_or_else(|| self.refusal("its ledger has no date"))?;
        let import =
            gtfs_import::import(&self.subject.path, (date, 1), (signalling, None), &mut |_, _| {})
                .map_err(|it| self.refusal(it))?;
        notes.push(format!(
            "the ledger is of {date} alone and keeps no track; --bless brings it up to date"
        ));
        let findings = import.dropped.iter().filter_map(Finding::of_import).collect();
        let coverage = Coverage { origin: Some(date), ..Coverage::default() };
        Ok(Loaded {
            findings,
            coverage,
            ..Loaded::of(import.world, terms.length.unwrap_or_default())
        })
    }

    /// `has_track` says whether there is a ledger that was blessed on some.
    pub(super) fn load_feed(
        &self,
        (terms, before): (RunSettings, Option<&Ledger>),
        has_track: bool,
        notes: &mut Vec<String>,
    ) -> Result<Loaded, Fault> {
        let (coverage, options) = (self.coverage(terms, before)?, self.options);
        let (kept, track) = if has_track && !options.relay {
            let unused = "the kept track is used, and not that of --on; --bless --relay changes it";
            notes.extend(options.on.as_ref().map(|_| unused.to_owned()));
            self.kept(terms)?
        } else {
            notes.extend(options.bless.then(|| self.replacing()).transpose()?.flatten());
            self.lay(&coverage)?
        };
        let import = |&(days, length): &(Days, Option<Ticks>)| {
            let Import { world, inferred, dropped } =
                gtfs_import::import_on_kept(&self.subject.path, days, &kept)?;
            let sidings: Vec<String> =
                inferred.into_iter().filter(|it| it.what == "sidings").map(|it| it.why).collect();
            let findings: Vec<Finding> = dropped.iter().filter_map(Finding::of_import).collect();
            let (day, length) = (
                day_of(coverage.origin.unwrap_or_default(), days.first),
                length.unwrap_or_else(|| end_of_service(&world)),
            );
            Ok((Part { world, day, length }, findings, sidings))
        };
        let imports: Vec<Result<_, ImportError>> =
            coverage.stretches.par_iter().map(import).collect();
        let (mut loaded, mut sidings, mut idle) = (Loaded::default(), BTreeSet::new(), None);
        for import in imports {
            match import {
                Ok((part, findings, assumed)) => {
                    let total = |fleet: &Fleet| fleet.values().sum::<u32>();
                    loaded.fleet = [fleet(&part.world), loaded.fleet]
                        .into_iter()
                        .max_by_key(total)
                        .unwrap_or_default();
                    loaded.parts.push(part);
                    loaded.findings.extend(findings);
                    sidings.extend(assumed);
                }
                Err(error @ ImportError::Feed(FeedError::NoService { .. })) => {
                    idle = idle.or(Some(error))
                }
                Err(error) => return Err(self.refusal(error)),
            }
        }
        if let Some(error) = idle.filter(|_| loaded.parts.is_empty()) {
            return Err(self.refusal(error));
        }
        let count = counted(sidings.len(), "more place");
        notes.extend(sidings.first().map(|why| {
            format!("sidings are assumed at {count} than the kept track has; for one, {why}")
        }));
        Ok(Loaded { coverage, track: Some(track), ..loaded })
    }
}
