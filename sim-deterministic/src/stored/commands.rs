//! The stored form of frames, their commands, and the edits that can be undone.

use super::convert::{Stored, stored};
use super::design::{CompanyV1, KindV1, PositionV1, ScheduleSlotV1, StoredObject};
use crate::commands::{Change, Command, Frame, Step};
use crate::design::ObjectId;

stored! {
    struct FrameV1 for Frame { commands: Vec<(u16, CommandV1)>, ticks: i64 }
    enum CommandV1 for Command {
        Build(objects: Vec<StoredObject>), Replace(objects: Vec<StoredObject>),
        Remove(ids: Vec<ObjectIdV1>), Rename(id: ObjectIdV1, name: String),
        MoveNode(node: u64, position: PositionV1), SetLimit(piece: u64, limit: u16),
        SetSchedule(train: u64, schedule: Vec<ScheduleSlotV1>),
        Spread { trains: Vec<u64>, schedule: Vec<ScheduleSlotV1>, headway: u32 },
        Hold(train: u64, until: i64), SetClosed(piece: u64, is_closed: bool),
        SetCompany(company: CompanyV1),
        Edit { build: Vec<StoredObject>, replace: Vec<StoredObject>, remove: Vec<ObjectIdV1> },
        Undo, Redo,
    }
    struct ObjectIdV1 for ObjectId { kind: KindV1, key: u64 }
    struct StepV1 for Step { changes: Vec<ChangeV1>, is_undone: bool }
    struct ChangeV1 for Change { before: Option<StoredObject>, after: Option<StoredObject> }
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
