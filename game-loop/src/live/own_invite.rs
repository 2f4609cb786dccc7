//! Keeping this peer's invite true when its addresses change.

use super::Live;
use crate::session::Reachability;

impl Live<'_> {
    pub(super) fn follow_reachability(&mut self) {
        let Some(latest) = self.reachability_changes.try_iter().last() else { return };
        let before = std::mem::replace(&mut self.reachability, latest);
        let Reachability { addresses, verdict, .. } = &self.reachability;
        let mut notice = verdict.clone();
        if before.addresses != *addresses {
            // With no status before it, the next does not look like a revocation.
            self.status = None;
            self.peer.invite(addresses).iter().for_each(|it| self.watcher.invite(&it.to_string()));
            notice = format!("the invite has new addresses, so give it out afresh; {verdict}");
        }
        if self.expects_guests {
            self.watcher.notice(&notice);
        }
    }
}
