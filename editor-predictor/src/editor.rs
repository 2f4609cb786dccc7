//! The one place where events become previews and commands.

use std::sync::Arc;

use sim_deterministic::design::{Piece, Stock};
use sim_deterministic::units::{Money, Tick};
use sim_deterministic::{Author, Command, Key, Refusal, World};

use crate::changes::Changes;
use crate::design_view::DesignView;
use crate::dry_run::{ScratchWorld, explain};
use crate::pending_edits::PendingEdits;
use crate::plan::{Keys, Plan};
use crate::tools::{self, Clipboard, Reply, Tool, ToolState};
use crate::{
    Alteration, Event, Extent, Gesture, IndexedWorld, Land, Obstruction, Pointer, Settings, Sketch,
    ToolKind, alteration, checks, figures,
};

/// What would happen if the edit in progress were confirmed.
#[derive(Default)]
pub struct Preview {
    /// What to draw.
    pub sketch: Sketch,
    /// Why it cannot be done.
    pub fault: Option<String>,
    /// Its main figures, such as the length, radius, gradient and speed of new track.
    pub figures: Option<String>,
    /// What it costs, which is less than nothing if it sells more than it builds.
    pub cost: Money,
    /// The scratch world after the command, unless that was refused there.
    pub scratch: Option<World>,
}

/// One player's tools, edit in progress and edits in flight.
pub struct Editor {
    survey: Arc<IndexedWorld>,
    keys: Keys,
    state: ToolState,
    kind: ToolKind,
    tool: Box<dyn Tool>,
    pointer: Option<Pointer>,
    scratch: ScratchWorld,
    preview: Preview,
    pending_edits: PendingEdits,
    /// The company's money, as it was last heard of.
    balance: Money,
}

impl Editor {
    /// An editor with no tool in hand.
    pub fn new(survey: Arc<IndexedWorld>, author: Author) -> Self {
        Self {
            keys: Keys { author, last: survey.world().query().last_counter(author) },
            balance: survey.balance,
            survey,
            state: ToolState::default(),
            kind: ToolKind::Look,
            tool: ToolKind::Look.tool(),
            pointer: None,
            scratch: ScratchWorld::default(),
            preview: Preview::default(),
            pending_edits: PendingEdits::default(),
        }
    }

    /// Takes up the world as it is now, with the fate of each of this player's commands that has
    /// been run since the last time.
    pub fn update(
        &mut self,
        survey: &Arc<IndexedWorld>,
        author: Author,
        tried: &[(Command, Option<Refusal>)],
    ) {
        if Arc::ptr_eq(survey, &self.survey) && author == self.keys.author && tried.is_empty() {
            return;
        }
        if !Arc::ptr_eq(survey, &self.survey) {
            (self.survey, self.balance) = (Arc::clone(survey), survey.balance);
            self.pending_edits.design_changed();
        }
        self.keys =
            Keys { author, last: self.keys.last.max(survey.world().query().last_counter(author)) };
        for (command, refusal) in tried {
            let is_over = self.pending_edits.land(command, refusal.as_ref());
            let Some(refusal) = refusal.as_ref().filter(|_| is_over) else { continue };
            let what = match command {
                Command::Undo => "Not undone",
                Command::Redo => "Not redone",
                _ => "Refused",
            };
            let mut own = Changes::default();
            own.add(command);
            own.objects.retain(|_, object| object.is_some());
            let complaint = format!("{what}: {}", explain(refusal, DesignView::new(survey, &own)));
            self.pending_edits.complaints.push(complaint);
        }
        self.review();
    }

    /// Takes up what changes while the design does not: the time, the company's money, and whether
    /// a train that an edit waits for may have gone. If it may, that edit is sent again.
    pub fn keep_up(
        &mut self,
        now: Tick,
        balance: Money,
        may_be_clear: impl Fn(Obstruction) -> bool,
    ) {
        let could_pay = self.afford(self.preview.cost).is_ok();
        self.balance = balance;
        if self.pending_edits.retry(now, may_be_clear) {
            self.review();
        } else if self.afford(self.preview.cost).is_ok() != could_pay {
            self.step(false);
        }
    }

    /// Gives up a command that could not be sent.
    pub fn unsent(&mut self, command: &Command, why: &str) {
        self.pending_edits.forget(command);
        self.pending_edits.complaints.push(format!("Not sent: {why}"));
        self.review();
    }

    fn review(&mut self) {
        self.pending_edits.review(&self.survey);
        let site = DesignView::new(&self.survey, &self.pending_edits.changes);
        self.state.selection.retain(|&id| site.object(id).is_some());
        self.step(false);
    }

    /// A key that nothing has, even among edits in flight.
    pub fn fresh_key<T>(&mut self) -> Key<T> {
        self.keys.next()
    }

    /// Sends a command, and keeps it in flight until [`Self::update`] hears of it. If a train is in
    /// its way it waits, and [`Self::keep_up`] sends it again.
    pub fn send(&mut self, command: Command) {
        self.launch(command, Money(0));
    }

    fn launch(&mut self, command: Command, cost: Money) {
        self.pending_edits.launch(&self.survey, command, cost);
        self.review();
    }

    /// Why each edit that a train holds up is waiting.
    pub fn waits(&self) -> Vec<String> {
        self.pending_edits.reasons(DesignView::new(&self.survey, &Changes::default()))
    }

    /// Drops an edit by its place among the [`Self::waits`], and with it what was built on it.
    pub fn cancel_wait(&mut self, place: usize) {
        self.pending_edits.cancel(place);
        self.review();
    }

    /// The commands to pass on to the game, in order.
    pub fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.pending_edits.outbox)
    }

    /// What the player is to be told went wrong.
    pub fn take_complaints(&mut self) -> Vec<String> {
        std::mem::take(&mut self.pending_edits.complaints)
    }

    fn site(&self) -> DesignView<'_> {
        DesignView::new(&self.survey, &self.pending_edits.changes)
    }

    /// Drops the edit in progress, and takes up another tool.
    pub fn choose(&mut self, kind: ToolKind) {
        if !matches!(kind, ToolKind::Select | ToolKind::Blueprint | ToolKind::Move) {
            self.state.selection.clear();
        }
        (self.kind, self.tool) = (kind, kind.tool());
        self.step(false);
    }

    /// Changes the settings, for the edit in progress too.
    pub fn configure(&mut self, settings: Settings) {
        if std::mem::replace(&mut self.state.settings, settings) != settings {
            self.step(false);
        }
    }

    /// Sets the map's layers, which edits are checked against and take their facts from.
    pub fn set_land(&mut self, land: Land) {
        self.state.land = Arc::new(land);
    }

    /// Sets the type of train that the automatic builder buys. It builds nothing without one.
    pub fn set_stock(&mut self, stock: Stock) {
        self.state.stock = Some(stock);
    }

    /// Takes in a survey that has finished on another thread. It says whether one is still going
    /// on, and so whether to call again.
    pub fn poll(&mut self) -> bool {
        if self.tool.collect() {
            self.step(false);
        }
        self.tool.is_working()
    }

    /// Moves the pointer, unless it is there already.
    pub fn point(&mut self, pointer: Option<Pointer>) {
        if pointer != self.pointer {
            self.handle(Event::Point(pointer));
        }
    }

    /// Acts on one event. It says whether the event was of any use.
    pub fn handle(&mut self, event: Event) -> bool {
        let site = DesignView::new(&self.survey, &self.pending_edits.changes);
        match event {
            // Its preview is slow to make, and stays in sight while the pointer is elsewhere.
            Event::Point(pointer) if self.tool.is_automatic() => {
                self.pointer = pointer.filter(Pointer::is_valid).or(self.pointer);
                return true;
            }
            Event::Point(pointer) => self.pointer = pointer.filter(Pointer::is_valid),
            Event::Copy => {
                // It keeps what it has if the selection holds no track.
                let copy = Clipboard::of(site, &self.state.selection);
                return copy.map(|copy| self.state.clipboard = copy).is_some();
            }
            Event::Paste if self.state.clipboard.is_empty() => return false,
            Event::Paste => self.choose(ToolKind::Paste),
            Event::Delete => return self.delete(),
            Event::Cancel => return self.cancel(),
            Event::Press | Event::Release | Event::Turn(_) => {}
        }
        let reply = self.pointer.map(|pointer| {
            self.tool.handle(
                event,
                &self.state.cx(DesignView::new(&self.survey, &self.pending_edits.changes), pointer),
            )
        });
        let is_confirmed = matches!(reply, Some(Reply::Confirm));
        if let Some(Reply::Select(selection)) = reply {
            self.state.selection = selection;
        }
        self.step(is_confirmed);
        if event == Event::Release {
            self.tool.let_go();
        }
        true
    }

    fn cancel(&mut self) -> bool {
        let was_busy = self.tool.is_busy() || !std::mem::take(&mut self.state.selection).is_empty();
        let was_in_hand = self.kind != ToolKind::Look;
        self.choose(if was_busy { self.kind } else { ToolKind::Look });
        was_in_hand
    }

    fn delete(&mut self) -> bool {
        let selection = self.state.selection.clone();
        let outcome = self.carry_out(|plan| {
            tools::demolish(plan, &selection);
            Some(())
        });
        let complain = |why| self.pending_edits.complaints.push(format!("Not deleted: {why}"));
        outcome.map_err(complain).unwrap_or(true)
    }

    /// A piece as it will be once the pending edits have been made.
    pub fn piece(&self, key: Key<Piece>) -> Option<&Piece> {
        self.site().get(key)
    }

    /// How many metres of track an alteration of a piece would be for.
    pub fn extent_metres(&self, piece: Key<Piece>, extent: Extent) -> f64 {
        alteration::stretches(self.site(), piece, extent).iter().map(|it| it.metres()).sum()
    }

    /// Sends one command that alters some track, or says why it cannot be done.
    pub fn alter(
        &mut self,
        piece: Key<Piece>,
        extent: Extent,
        change: Alteration,
    ) -> Result<(), String> {
        let stretches = alteration::stretches(self.site(), piece, extent);
        self.carry_out(|plan| alteration::plan(plan, &stretches, change)).map(drop)
    }

    /// The selected track with all that stands on it, as a world of its own to keep.
    pub fn blueprint(&self) -> Option<World> {
        Clipboard::of(self.site(), &self.state.selection)?.into_blueprint()
    }

    /// Takes up the track of a world, to be placed as a copy is. It says whether there was any.
    pub fn paste_blueprint(&mut self, blueprint: World) -> bool {
        let Some(clipboard) = Clipboard::of_blueprint(blueprint) else { return false };
        self.state.clipboard = clipboard;
        self.handle(Event::Paste)
    }

    fn new_plan(&self) -> Plan<'_> {
        Plan { units: self.state.settings.units, ..Plan::new(self.site(), self.keys) }
    }

    /// Whether the company can pay, once it has paid for the pending edits.
    fn afford(&self, cost: Money) -> Result<(), Refusal> {
        let balance = self.balance - self.pending_edits.cost();
        let is_limited = self.survey.world().design().company().capital.is_some();
        match is_limited && cost > balance.max(Money(0)) {
            true => Err(Refusal::TooDear { cost, balance }),
            false => Ok(()),
        }
    }

    /// Puts a plan through every check that can be made before it is sent.
    fn rehearse(
        &self,
        scratch: &mut ScratchWorld,
        mut plan: Plan<'_>,
        is_planned: bool,
    ) -> (Preview, Option<Command>) {
        let (site, remark) = (plan.before, plan.remark.take().transpose());
        let command = plan.command().filter(|_| is_planned || remark.is_err());
        let mut changes = Changes::default();
        command.iter().for_each(|command| changes.add(command));
        let mut preview = Preview { sketch: Sketch::of(site, &changes), ..Preview::default() };
        match (remark, &command) {
            (Err(fault), _) => preview.fault = Some(fault),
            (Ok(remark), None) => preview.figures = remark,
            (Ok(remark), Some(command)) => match scratch.dry_run(site, self.keys.author, command) {
                Ok(after) => {
                    preview.figures = match self.tool.is_automatic() {
                        true => remark,
                        false => figures::of(&plan, &after, remark),
                    };
                    preview.cost = scratch.cost(&after);
                    preview.scratch = Some(after);
                    preview.fault = (checks::check(&plan, &self.state.land).err())
                        .or_else(|| Some(self.afford(preview.cost).err()?.to_string()));
                }
                Err(refusal) => preview.fault = Some(explain(&refusal, site)),
            },
        }
        (preview, command)
    }

    /// Sends an edit that has no preview. It says whether that changes anything.
    fn carry_out(
        &mut self,
        edit: impl FnOnce(&mut Plan<'_>) -> Option<()>,
    ) -> Result<bool, String> {
        let mut plan = self.new_plan();
        let (is_planned, keys) = (edit(&mut plan).is_some(), plan.keys);
        match self.rehearse(&mut ScratchWorld::default(), plan, is_planned) {
            (Preview { fault: Some(fault), .. }, _) => Err(fault),
            (_, None) => Ok(false),
            (Preview { cost, .. }, Some(command)) => {
                self.keys = keys;
                self.launch(command, cost);
                Ok(true)
            }
        }
    }

    /// Works out the preview, and sends its command if it is confirmed and passes every check.
    fn step(&mut self, is_confirmed: bool) {
        self.preview = Preview::default();
        let Some(pointer) = self.pointer else { return };
        let (mut scratch, site) = (std::mem::take(&mut self.scratch), self.site());
        let mut plan = self.new_plan();
        let is_planned = self.tool.plan(&self.state.cx(site, pointer), &mut plan).is_some();
        if !self.tool.is_automatic() {
            self.state.land.settle(&mut plan);
        }
        let (keys, sequel) = (plan.keys, plan.sequel);
        let (preview, command) = self.rehearse(&mut scratch, plan, is_planned);
        (self.preview, self.scratch) = (preview, scratch);
        match (&self.preview.fault, command) {
            _ if !is_confirmed => {}
            (Some(fault), _) => self.pending_edits.complaints.push(format!("Not done: {fault}")),
            (None, None) => {}
            (None, Some(command)) => {
                self.keys = keys;
                self.tool.confirmed(sequel);
                self.launch(command, self.preview.cost);
            }
        }
    }

    /// The tool in hand.
    pub fn tool(&self) -> ToolKind {
        self.kind
    }

    /// What the player can do next.
    pub fn hint(&self) -> &'static str {
        self.tool.hint()
    }

    /// The settings in force.
    pub fn settings(&self) -> Settings {
        self.state.settings
    }

    /// The edit in progress.
    pub fn preview(&self) -> &Preview {
        &self.preview
    }

    /// What the edits in flight will do.
    pub fn flying(&self) -> &Sketch {
        &self.pending_edits.flying
    }

    /// What the edits that wait will do, and the track that they wait for.
    pub fn waiting(&self) -> &Sketch {
        &self.pending_edits.waiting
    }

    /// How many commands are in flight or waiting.
    pub fn in_flight(&self) -> usize {
        self.pending_edits.count()
    }

    /// What is selected, and the point that the tool has hold of or would take.
    pub fn highlights(&self) -> Sketch {
        let mut sketch = Sketch::default();
        let shown =
            self.state.selection.iter().filter(|id| !self.preview.sketch.hidden.contains(id));
        shown.for_each(|&id| _ = sketch.add(self.site(), id, false));
        if let Some(pointer) = self.pointer {
            self.tool.highlight(&self.state.cx(self.site(), pointer), &mut sketch);
        }
        sketch
    }

    /// What the other players are to see.
    pub fn gesture(&self) -> Option<Gesture> {
        let curves = self.preview.sketch.stretches.iter().map(|stretch| stretch.curve).collect();
        Some(Gesture { at: self.pointer?.at, curves })
    }
}
