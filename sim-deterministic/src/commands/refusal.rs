//! Why a command was refused.

use crate::design::{Kind, ObjectId};
use crate::limits;
use crate::units::Money;

/// The reason that a command changed nothing. It is the same on every peer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// The command names no object.
    #[error("the command names no object")]
    Empty,
    /// The command names this many objects.
    #[error("the command names {0} objects, and the limit is {limit}", limit = limits::COMMAND_OBJECTS)]
    TooLarge(usize),
    /// The world holds all it can of one kind.
    #[error("a world holds at most {limit} of each kind of object, {kind}s included", limit = limits::OBJECTS, kind = .0.name())]
    Full(Kind),
    /// The command names an object twice.
    #[error("the command names {0} twice")]
    Repeated(ObjectId),
    /// A new object has another author's key.
    #[error("{0} has another author's key")]
    ForeignKey(ObjectId),
    /// A new object has a key that is in use.
    #[error("{0} exists already")]
    Exists(ObjectId),
    /// The command names or refers to an object that is not there.
    #[error("{0} does not exist")]
    Missing(ObjectId),
    /// Another object refers to the one to be removed.
    #[error("{0} is still needed by another object")]
    Needed(ObjectId),
    /// The object to be renamed has no name.
    #[error("{0} has no name")]
    Nameless(ObjectId),
    /// An object breaks a rule, given in words.
    #[error("{0}: {1}")]
    Invalid(ObjectId, String),
    /// The author has no edit left to undo.
    #[error("there is nothing to undo")]
    NothingToUndo,
    /// The author has undone all the edits that are kept.
    #[error("there is nothing more to undo: only the last {limit} edits are kept", limit = limits::UNDO_STEPS)]
    UndoLimit,
    /// The author has undone nothing since their last edit.
    #[error("there is nothing to redo")]
    NothingToRedo,
    /// An object is no longer as the edit to be undone or redone found or left it.
    #[error("{0} has been changed by another player since")]
    ChangedSince(ObjectId),
    /// The company has not the money.
    #[error("it costs {cost:#}, and the company has {balance:#}")]
    TooDear {
        /// What the command would cost.
        cost: Money,
        /// What there is.
        balance: Money,
    },
    /// A train is using the object.
    #[error("{object} is in use by {train}")]
    InUse {
        /// What was to be changed.
        object: ObjectId,
        /// The train in the way.
        train: ObjectId,
    },
}

impl Refusal {
    /// The object that the refusal is about, if it is about one.
    pub fn object(&self) -> Option<ObjectId> {
        match *self {
            Self::Empty | Self::TooLarge(_) | Self::Full(_) | Self::UndoLimit => None,
            Self::NothingToUndo | Self::NothingToRedo | Self::TooDear { .. } => None,
            Self::Repeated(id)
            | Self::ForeignKey(id)
            | Self::Exists(id)
            | Self::Missing(id)
            | Self::Needed(id)
            | Self::Nameless(id)
            | Self::ChangedSince(id)
            | Self::Invalid(id, _)
            | Self::InUse { object: id, .. } => Some(id),
        }
    }
}
