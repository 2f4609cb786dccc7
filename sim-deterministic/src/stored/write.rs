//! Writing a state in the present format.

use serde::ser::{SerializeSeq, SerializeTuple};
use serde::{Serialize, Serializer};

use super::commands::StepV2;
use super::convert::Stored;
use super::design::{PartV1, StoredObject};
use super::running::{
    CapitalV1, CrowdV2, HomesV1, HoursV1, LineBookV1, LoadV2, PatronageV1, StandingV1, TallyV1,
    TotalsV1, TrainRecordV2, TreasuryV1, VisitorsV1,
};
use super::{DESIGN, DESIGN_PATCH, RUNNING};
use crate::passengers::Records;
use crate::snapshot::{Frozen, Patch, RunningState, Snapshot};

/// A state that serialises as its table of sections and their contents.
#[derive(Clone, Copy)]
pub enum State<'a> {
    /// All of a frozen world.
    Frozen(&'a Frozen),
    /// All of a snapshot.
    Snapshot(&'a Snapshot),
    /// A state in terms of an earlier one.
    Patch(&'a Patch),
}

/// This many items, which are converted one at a time as they are written.
struct List<F>(usize, F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for List<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.0))?;
        self.1().try_for_each(|item| list.serialize_element(&item))?;
        list.end()
    }
}

fn list<S: Stored<L> + Serialize, L>(items: &[L]) -> impl Serialize {
    List(items.len(), || items.iter().map(S::of))
}

fn write_running<T: SerializeTuple>(
    running: &RunningState,
    sections: &mut T,
) -> Result<(), T::Error> {
    let RunningState { tick, outcome, authors, undo, capital, passengers, trains } = running;
    let Records {
        accounts,
        crowd,
        line_figures,
        load,
        station_figures,
        goal,
        homes,
        line_book,
        patronage,
        tally,
        treasury,
        visitors,
    } = passengers;
    sections.serialize_element(&(tick.0, outcome.bytes()))?;
    sections.serialize_element(&list::<(u16, u64), _>(authors))?;
    sections.serialize_element(&list::<(u64, StepV2), _>(undo))?;
    sections.serialize_element(&CapitalV1::of(capital))?;
    sections.serialize_element(&list::<(u64, TotalsV1), _>(accounts))?;
    sections.serialize_element(&list::<(u64, CrowdV2), _>(crowd))?;
    sections.serialize_element(&list::<(u64, HoursV1), _>(line_figures))?;
    sections.serialize_element(&list::<(u64, LoadV2), _>(load))?;
    sections.serialize_element(&list::<(u64, HoursV1), _>(station_figures))?;
    sections.serialize_element(&list::<(u64, StandingV1), _>(goal))?;
    sections.serialize_element(&list::<(u64, HomesV1), _>(homes))?;
    sections.serialize_element(&list::<(u64, LineBookV1), _>(line_book))?;
    sections.serialize_element(&list::<(u64, PatronageV1), _>(patronage))?;
    sections.serialize_element(&list::<(u64, TallyV1), _>(tally))?;
    sections.serialize_element(&list::<(u64, TreasuryV1), _>(treasury))?;
    sections.serialize_element(&list::<(u64, VisitorsV1), _>(visitors))?;
    sections.serialize_element(&list::<TrainRecordV2, _>(trains))
}

impl Serialize for State<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A frozen world's trains are gathered first, so that the world seldom has to copy a page.
        let (design, running) = match self {
            Self::Frozen(frozen) => (DESIGN, &*frozen.running),
            Self::Snapshot(snapshot) => (DESIGN, &snapshot.running),
            Self::Patch(patch) => (DESIGN_PATCH, &patch.running),
        };
        let mut sections = serializer.serialize_tuple(2 + RUNNING.len())?;
        sections.serialize_element(&[&[design][..], &RUNNING].concat())?;
        match self {
            Self::Frozen(Frozen { design, .. }) => sections
                .serialize_element(&List(design.count, || design.iter().map(StoredObject::of_ref))),
            Self::Snapshot(snapshot) => {
                sections.serialize_element(&list::<StoredObject, _>(&snapshot.design))
            }
            Self::Patch(patch) => sections.serialize_element(&list::<PartV1, _>(&patch.design)),
        }?;
        write_running(running, &mut sections)?;
        sections.end()
    }
}
