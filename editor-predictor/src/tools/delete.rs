//! Deleting things, with what cannot stand without them. Lines and trains are never taken along.

use std::collections::BTreeSet;

use sim_deterministic::design::{Depot, Kind, Object, ObjectId, Piece, Platform};

use super::select::SelectionBox;
use super::{Event, Reply, Tool, ToolContext};
use crate::Sketch;
use crate::plan::Plan;

pub(crate) fn demolish(plan: &mut Plan<'_>, doomed: &BTreeSet<ObjectId>) {
    let mut doomed: Vec<ObjectId> = doomed.iter().copied().collect();
    while let Some(id) = doomed.pop() {
        let Some(object) = plan.site().object(id) else { continue };
        plan.changes.remove(id);
        for user in plan.site().referrers(id) {
            match user.key::<Depot>().and_then(|key| Some((key, plan.site().get(key)?.doors.len())))
            {
                Some((depot, 2..)) => {
                    _ = plan.edit(depot, |it| it.doors.retain(|&door| id != door.into()))
                }
                _ if matches!(user.kind(), Kind::Line | Kind::Run | Kind::Train) => {}
                _ => doomed.push(user),
            }
        }
        let site = plan.site();
        match object {
            Object::Piece(_, piece) => {
                let nodes = piece.ends.into_iter().map(|end| end.node);
                doomed.extend(
                    nodes.filter(|&it| site.users::<Piece>(it).is_empty()).map(ObjectId::from),
                );
            }
            Object::Platform(_, it) if site.users::<Platform>(it.station).is_empty() => {
                doomed.push(it.station.into());
            }
            Object::Company(..)
            | Object::Node(..)
            | Object::Signal(..)
            | Object::Station(..)
            | Object::Walk(..)
            | Object::Platform(..)
            | Object::Depot(..)
            | Object::Stock(..)
            | Object::Line(..)
            | Object::Run(..)
            | Object::Train(..)
            | Object::Transfer(..)
            | Object::Coupling(..) => {}
        }
    }
}

#[derive(Default)]
pub(super) struct Delete(SelectionBox);

impl Tool for Delete {
    fn handle(&mut self, event: Event, cx: &ToolContext<'_>) -> Reply {
        if event == Event::Press {
            self.0 = SelectionBox(Some(cx.pointer.at));
        }
        Reply::confirm_if(event == Event::Release && self.is_busy())
    }

    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        demolish(plan, &self.0.caught(cx));
        Some(())
    }

    fn let_go(&mut self) {
        self.0 = SelectionBox(None);
    }

    fn is_busy(&self) -> bool {
        self.0.0.is_some()
    }

    fn highlight(&self, cx: &ToolContext<'_>, sketch: &mut Sketch) {
        self.0.outline(cx, sketch);
    }

    fn hint(&self) -> &'static str {
        "Click a thing to delete it, or drag a box round track."
    }
}
