//! The one place where events become previews and commands.

use std::sync::Arc;

use sim_deterministic::design::Stock;
use sim_deterministic::units::Money;
use sim_deterministic::{Author, Command, Key, Refusal, World};

use crate::changes::Changes;
use crate::design_view::DesignView;
use crate::dry_run::{ScratchWorld, explain};
use crate::pending_edits::PendingEdits;
use crate::plan::{Keys, Plan};
use crate::tools::{self, Reply, Tool, ToolState};
use crate::{
    Event, Gesture, IndexedWorld, Land, Pointer, Settings, Sketch, ToolKind, costly, figures,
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
    outbox: Vec<Command>,
    complaints: Vec<String>,
}

impl Editor {
    /// An editor with no tool in hand.
    pub fn new(survey: Arc<IndexedWorld>, author: Author) -> Self {
        Self {
            keys: Keys { author, last: survey.world().query().last_counter(author) },
            survey,
            state: ToolState::default(),
            kind: ToolKind::Look,
            tool: ToolKind::Look.tool(),
            pointer: None,
            scratch: ScratchWorld::default(),
            preview: Preview::default(),
            pending_edits: PendingEdits::default(),
            outbox: Vec::new(),
            complaints: Vec::new(),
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
        self.survey = Arc::clone(survey);
        self.keys =
            Keys { author, last: self.keys.last.max(survey.world().query().last_counter(author)) };
        for (command, refusal) in tried {
            self.pending_edits.land(command);
            let Some(refusal) = refusal else { continue };
            let what = match command {
                Command::Undo => "Not undone",
                Command::Redo => "Not redone",
                _ => "Refused",
            };
            let mut own = Changes::default();
            own.add(command);
            own.objects.retain(|_, object| object.is_some());
            let complaint = format!("{what}: {}", explain(refusal, DesignView::new(survey, &own)));
            self.complaints.push(complaint);
        }
        self.review();
    }

    /// Gives up a command that could not be sent.
    pub fn unsent(&mut self, command: &Command, why: &str) {
        self.pending_edits.land(command);
        self.complaints.push(format!("Not sent: {why}"));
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

    /// Sends a command, and keeps it in flight until [`Self::update`] hears of it.
    pub fn send(&mut self, command: Command) {
        self.outbox.push(command.clone());
        self.pending_edits.launch(command);
        self.review();
    }

    /// The commands to pass on to the game, in order.
    pub fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.outbox)
    }

    /// What the player is to be told went wrong.
    pub fn take_complaints(&mut self) -> Vec<String> {
        std::mem::take(&mut self.complaints)
    }

    fn site(&self) -> DesignView<'_> {
        DesignView::new(&self.survey, &self.pending_edits.changes)
    }

    /// Drops the edit in progress, and takes up another tool.
    pub fn choose(&mut self, kind: ToolKind) {
        if !matches!(kind, ToolKind::Select | ToolKind::Move) {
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
            Event::Copy => return self.state.clipboard.copy(site, &self.state.selection),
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
        let mut plan =
            Plan::new(DesignView::new(&self.survey, &self.pending_edits.changes), self.keys);
        tools::demolish(&mut plan, &self.state.selection);
        let Some(command) = plan.command() else { return false };
        match self.scratch.dry_run(plan.before, self.keys.author, &command) {
            Ok(_) => self.send(command),
            Err(refusal) => {
                self.complaints.push(format!("Not deleted: {}", explain(&refusal, plan.before)))
            }
        }
        true
    }

    /// Works out the preview, and sends its command if it is confirmed and passes every check.
    fn step(&mut self, is_confirmed: bool) {
        self.preview = Preview::default();
        let Some(pointer) = self.pointer else { return };
        let site = DesignView::new(&self.survey, &self.pending_edits.changes);
        let mut plan = Plan::new(site, self.keys);
        let ToolState { land, settings, .. } = &self.state;
        let planned = self.tool.plan(&self.state.cx(site, pointer), &mut plan);
        if !self.tool.is_automatic() {
            land.settle(&mut plan);
        }
        match plan.remark.take() {
            Some(Err(fault)) => self.preview.fault = Some(fault),
            remark => self.preview.figures = remark.and_then(Result::ok),
        }
        let Some(command) = planned.and_then(|()| plan.command()) else { return };
        self.preview.sketch = Sketch::of(site, &plan.changes);
        match self.scratch.dry_run(site, self.keys.author, &command) {
            Ok(scratch) => {
                self.preview.figures =
                    self.preview.figures.take().or_else(|| figures::of(&plan, &scratch));
                self.preview.cost = self.scratch.cost(&scratch);
                self.preview.scratch = Some(scratch);
                if is_confirmed || settings.checks_live {
                    self.preview.fault = costly::check(&plan, land).err();
                }
            }
            Err(refusal) => self.preview.fault = Some(explain(&refusal, site)),
        }
        match &self.preview.fault {
            _ if !is_confirmed => {}
            Some(fault) => self.complaints.push(format!("Not done: {fault}")),
            None => {
                self.keys = plan.keys;
                self.tool.confirmed(plan.sequel);
                self.send(command);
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
        &self.pending_edits.sketch
    }

    /// How many commands have been sent and not heard of.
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
