//! The inspector's fields for track: its speed limit, its level and its signalling.

use editor_predictor::{Alteration, Extent};
use egui::{ComboBox, DragValue, Grid, Id, RichText, Ui};
use sim_deterministic::design::{Piece, Signalling, System};
use sim_deterministic::units::KmPerHour;
use sim_deterministic::{Key, limits};

use crate::panels::PanelContext;
use crate::panels::measures::speed_field;
use crate::panels::phrases::{distance, sentence, speed};
use crate::panels::theme::{BAD, MUTED, TEXT};
use crate::panels::toolbar::{level_buttons, level_name};
use crate::panels::widgets::{callout, fact};

/// What is kept from frame to frame.
#[derive(Clone, Default)]
struct Form {
    piece: Option<Key<Piece>>,
    extent: Extent,
    /// The limit while it is being dragged. It is sent when that ends.
    limit: Option<KmPerHour>,
    /// Why the last change could not be made.
    fault: Option<String>,
}

fn signalling_name(own: Option<Signalling>, company: Signalling) -> String {
    let name = |it: Signalling| it.system.name().replace('-', " ");
    own.map_or_else(|| format!("The company's: {}", name(company)), |own| sentence(&name(own)))
}

impl Form {
    fn limit(&mut self, ui: &mut Ui, piece: &Piece) -> Option<Alteration> {
        let mut limit = self.limit.unwrap_or(piece.limit);
        let range = limits::SPEED.start().0..=limits::SPEED.end().0;
        let field = speed_field(DragValue::new(&mut limit.0).range(range));
        let field = ui.add(field.update_while_editing(false));
        self.limit = field.dragged().then_some(limit);
        (self.limit.is_none() && limit != piece.limit).then_some(Alteration::Limit(limit))
    }

    fn fields(&mut self, ui: &mut Ui, piece: &Piece, company: Signalling) -> Option<Alteration> {
        let caption = |ui: &mut Ui, text| ui.label(RichText::new(text).color(MUTED));
        caption(ui, "Limit");
        let mut change = self.limit(ui, piece);
        ui.end_row();
        caption(ui, "Level");
        let depth = ui.horizontal(|ui| level_buttons(ui, piece.depth, ["Lower", "Higher"])).inner;
        change = change.or((depth != piece.depth).then_some(Alteration::Level(depth)));
        ui.end_row();
        caption(ui, "Signalling");
        let list = ComboBox::from_id_salt("signalling").width(190.0).height(420.0).truncate();
        list.selected_text(signalling_name(piece.signalling, company)).show_ui(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for own in [None].into_iter().chain(System::ALL.map(|it| Some(it.usual()))) {
                if ui
                    .selectable_label(own == piece.signalling, signalling_name(own, company))
                    .clicked()
                {
                    change = Some(Alteration::Signalling(own));
                }
            }
        });
        ui.end_row();
        change
    }
}

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, key: Key<Piece>) -> Option<()> {
    let (company, editor) =
        (cx.snapshot.railway.design().company().signalling, &mut cx.building.editor);
    let piece = editor.piece(key)?.clone();
    if !cx.building.may_build {
        fact(ui, "Limit", &speed(piece.limit), TEXT);
        fact(ui, "Level", &level_name(piece.depth), TEXT);
        fact(ui, "Signalling", &signalling_name(piece.signalling, company), TEXT);
        return Some(());
    }
    let id = Id::new("track form");
    let mut form: Form = ui.data_mut(|data| data.get_temp(id)).unwrap_or_default();
    if form.piece != Some(key) {
        form = Form { piece: Some(key), extent: form.extent, ..Form::default() };
    }
    ui.horizontal(|ui| {
        let line = format!("The line here, {}", distance(editor.extent_metres(key, Extent::Line)));
        ui.selectable_value(&mut form.extent, Extent::Piece, "This piece");
        ui.selectable_value(&mut form.extent, Extent::Line, line)
            .on_hover_text("Both tracks, as far as the next platform or points each way");
    });
    let grid = Grid::new(key.to_string()).spacing([12.0, 8.0]);
    if let Some(change) = grid.show(ui, |ui| form.fields(ui, &piece, company)).inner {
        form.fault = editor.alter(key, form.extent, change).err();
    }
    if let Some(fault) = &form.fault {
        callout(ui, &format!("{}.", sentence(fault)), BAD);
    }
    ui.data_mut(|data| data.insert_temp(id, form));
    Some(())
}
