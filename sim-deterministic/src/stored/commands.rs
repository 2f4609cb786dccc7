//! The stored form of frames, their commands, and the edits that can be undone.

use serde::{Deserialize, Serialize};

use super::convert::{Stored, stored};
use super::design::{CompanyV2, KindV1, PositionV1, ScheduleSlotV1, StoredObject};
use super::version_1::CompanyV1;
use crate::commands::{Change, Command, Frame, Instruction, Step, WriteOff};
use crate::design::ObjectId;

stored! {
    struct FrameV1 for Frame { commands: Vec<(u16, StoredCommand)>, ticks: i64 }
    struct ObjectIdV1 for ObjectId { kind: KindV1, key: u64 }
    struct StepV2 for Step {
        changes: Vec<ChangeV1>, is_undone: bool, instruction: Option<(u64, InstructionV1)>,
        sale: Option<(u32, WriteOffV1)>,
    }
    struct WriteOffV1 for WriteOff { worn: i64, unrefunded: i64 }
    enum InstructionV1 for Instruction { SendToDepot, Reverse, SkipStop, ResetLateness }
    struct ChangeV1 for Change { before: Option<StoredObject>, after: Option<StoredObject> }
}

/// A variant's place in this list is its tag in files, so new ones go at the end.
#[derive(Serialize, Deserialize)]
pub(super) enum StoredCommand {
    Build(Vec<StoredObject>),
    Replace(Vec<StoredObject>),
    Remove(Vec<ObjectIdV1>),
    Rename(ObjectIdV1, String),
    MoveNode(u64, PositionV1),
    SetLimit(u64, u16),
    SetSchedule(u64, Vec<ScheduleSlotV1>),
    Spread { trains: Vec<u64>, schedule: Vec<ScheduleSlotV1>, headway: u32 },
    Hold(u64, i64),
    SetClosed(u64, bool),
    SetCompanyV1(CompanyV1),
    Edit { build: Vec<StoredObject>, replace: Vec<StoredObject>, remove: Vec<ObjectIdV1> },
    Undo,
    Redo,
    SetCompany(CompanyV2),
    Instruct(u64, InstructionV1),
}

impl Stored<Command> for StoredCommand {
    fn of(command: &Command) -> Self {
        match command {
            Command::Build(objects) => Self::Build(Stored::of(objects)),
            Command::Replace(objects) => Self::Replace(Stored::of(objects)),
            Command::Remove(ids) => Self::Remove(Stored::of(ids)),
            Command::Rename(id, name) => Self::Rename(Stored::of(id), Stored::of(name)),
            Command::MoveNode(node, to) => Self::MoveNode(Stored::of(node), Stored::of(to)),
            Command::SetLimit(piece, limit) => Self::SetLimit(Stored::of(piece), Stored::of(limit)),
            Command::SetSchedule(train, slots) => {
                Self::SetSchedule(Stored::of(train), Stored::of(slots))
            }
            Command::Spread { trains, schedule, headway } => Self::Spread {
                trains: Stored::of(trains),
                schedule: Stored::of(schedule),
                headway: Stored::of(headway),
            },
            Command::Hold(train, until) => Self::Hold(Stored::of(train), Stored::of(until)),
            Command::SetClosed(piece, is_closed) => {
                Self::SetClosed(Stored::of(piece), Stored::of(is_closed))
            }
            Command::SetCompany(company) => Self::SetCompany(Stored::of(company)),
            Command::Edit { build, replace, remove } => Self::Edit {
                build: Stored::of(build),
                replace: Stored::of(replace),
                remove: Stored::of(remove),
            },
            Command::Undo => Self::Undo,
            Command::Redo => Self::Redo,
            Command::Instruct(train, it) => Self::Instruct(Stored::of(train), Stored::of(it)),
        }
    }

    fn live(self) -> Command {
        match self {
            Self::Build(objects) => Command::Build(objects.live()),
            Self::Replace(objects) => Command::Replace(objects.live()),
            Self::Remove(ids) => Command::Remove(ids.live()),
            Self::Rename(id, name) => Command::Rename(id.live(), name.live()),
            Self::MoveNode(node, to) => Command::MoveNode(node.live(), to.live()),
            Self::SetLimit(piece, limit) => Command::SetLimit(piece.live(), limit.live()),
            Self::SetSchedule(train, slots) => Command::SetSchedule(train.live(), slots.live()),
            Self::Spread { trains, schedule, headway } => Command::Spread {
                trains: trains.live(),
                schedule: schedule.live(),
                headway: headway.live(),
            },
            Self::Hold(train, until) => Command::Hold(train.live(), until.live()),
            Self::SetClosed(piece, is_closed) => Command::SetClosed(piece.live(), is_closed.live()),
            Self::SetCompany(company) => Command::SetCompany(company.live()),
            Self::Edit { build, replace, remove } => Command::Edit {
                build: build.live(),
                replace: replace.live(),
                remove: remove.live(),
            },
            Self::Undo => Command::Undo,
            Self::Redo => Command::Redo,
            Self::Instruct(train, it) => Command::Instruct(train.live(), it.live()),
            Self::SetCompanyV1(company) => Self::SetCompany(company.into()).live(),
        }
    }
}

/// For `#[serde(with)]` on a list of frames in a file.
pub mod frames {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::{Frame, FrameV1, Stored};

    /// Writes the stored form.
    pub fn serialize<S: Serializer>(frames: &[Frame], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(frames.iter().map(FrameV1::of))
    }

    /// Reads the stored form.
    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<Frame>, D::Error> {
        Ok(Vec::<FrameV1>::deserialize(deserializer)?.live())
    }
}
