//! Commands as what somebody did.

use std::collections::BTreeMap;

use sim_deterministic::design::{Kind, Object, ObjectId};
use sim_deterministic::units::Tick;
use sim_deterministic::{Command, Instruction, Refusal};

use super::{Describer, Tree};
use crate::diff::fields;

/// More objects than this are counted and not named.
const NAMED: usize = 3;

fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// A few objects by name, or many by kind.
fn several<T>(things: &[T], id: impl Fn(&T) -> ObjectId, name: impl Fn(&T) -> String) -> String {
    let mut parts: Vec<String> = match things.len() {
        0..=NAMED => things.iter().map(name).collect(),
        _ => {
            let mut counts = BTreeMap::<Kind, usize>::new();
            things.iter().for_each(|thing| *counts.entry(id(thing).kind()).or_default() += 1);
            counts.into_iter().map(|(kind, count)| counted(count, kind.name())).collect()
        }
    };
    match parts.pop() {
        None => "nothing".to_owned(),
        Some(last) if parts.is_empty() => last,
        Some(last) => format!("{} and {last}", parts.join(", ")),
    }
}

impl Describer<'_> {
    /// What a command of the tick `now` sets out to do, given the names from before it.
    pub(crate) fn command(self, command: &Command, now: Tick) -> String {
        let objects =
            |objects: &[Object]| several(objects, Object::id, |object| self.named(object));
        let ids = |ids: &[ObjectId]| several(ids, |&id| id, |&id| self.object(id));
        match command {
            Command::Build(built) => format!("built {}", objects(built)),
            Command::Replace(replaced) => {
                let changes = match &replaced[..] {
                    [after] => self.find(after.id()).map(|before| {
                        self.changes(&fields::record_of(&before), &fields::record_of(after))
                    }),
                    _ => None,
                };
                let known: Vec<_> = replaced.iter().map(Object::id).collect();
                format!("changed {}{}", ids(&known), changes.unwrap_or_default())
            }
            Command::Remove(removed) => format!("removed {}", ids(removed)),
            Command::Edit { build, replace, remove } => {
                let replaced: Vec<_> = replace.iter().map(Object::id).collect();
                let parts = [
                    (!build.is_empty()).then(|| format!("built {}", objects(build))),
                    (!replace.is_empty()).then(|| format!("changed {}", ids(&replaced))),
                    (!remove.is_empty()).then(|| format!("removed {}", ids(remove))),
                ];
                let parts =
                    parts.into_iter().flatten().reduce(|all, part| format!("{all}; {part}"));
                parts.unwrap_or_else(|| "edited nothing".to_owned())
            }
            Command::Undo => "undid their last edit".to_owned(),
            Command::Redo => "redid an edit".to_owned(),
            Command::Rename(id, name) => format!("renamed {} to {name:?}", self.object(*id)),
            Command::MoveNode(node, position) => {
                format!(
                    "moved {} to {}",
                    self.object((*node).into()),
                    self.value(&Tree::of(position))
                )
            }
            Command::SetLimit(piece, limit) => {
                format!("set the limit on {} to {limit}", self.object((*piece).into()))
            }
            Command::SetSchedule(train, schedule) => {
                let slots = counted(schedule.len(), "slot");
                format!("gave {} a schedule of {slots}", self.object((*train).into()))
            }
            Command::Spread { trains, headway, .. } => {
                let trains: Vec<_> = trains.iter().map(|&train| train.into()).collect();
                format!("spread {} over one schedule, {headway} apart", ids(&trains))
            }
            Command::Hold(train, until) if *until > now => {
                let length = self.value(&Tree::of(&until.since(now)));
                format!("held {} for {length}", self.object((*train).into()))
            }
            Command::Hold(train, _) => format!("let {} go", self.object((*train).into())),
            Command::Instruct(train, instruction) => {
                let what = match instruction {
                    Instruction::SendToDepot => "go to its depot",
                    Instruction::Reverse => "reverse",
                    Instruction::SkipStop => "skip a stop",
                    Instruction::ResetLateness => "reset its lateness",
                };
                format!("told {} to {what}", self.object((*train).into()))
            }
            Command::SetClosed(piece, is_closed) => {
                let verb = if *is_closed { "closed" } else { "opened" };
                format!("{verb} {}", self.object((*piece).into()))
            }
            Command::SetCompany(company) => {
                format!("set the company's settings to {}", self.value(&Tree::of(company)))
            }
        }
    }

    /// As in `: limit from 60 km/h to 40 km/h`.
    fn changes(self, before: &Tree, after: &Tree) -> String {
        let (mut listed, mut count) = (String::new(), 0);
        fields::compare([before, after], "", &mut |field, values| {
            count += 1;
            if count <= NAMED {
                let [from, to] = self.contrast(values);
                listed +=
                    &format!("{} {field} from {from} to {to}", if count == 1 { ":" } else { "," });
            }
        });
        if count > NAMED { format!("{listed}, and {} more", count - NAMED) } else { listed }
    }

    /// Why a command was refused, with the name of the object that it is about.
    pub(crate) fn refusal(self, refusal: &Refusal) -> String {
        match (refusal, refusal.object()) {
            (Refusal::InUse { object, train }, _) => {
                format!("{} is in use by {}", self.object(*object), self.object(*train))
            }
            (_, Some(id)) => refusal.to_string().replacen(&id.to_string(), &self.object(id), 1),
            (_, None) => refusal.to_string(),
        }
    }
}
