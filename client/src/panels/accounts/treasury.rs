//! What the company has and owes, and the buttons that change that.

use egui::{Button, Label, RichText, Ui};
use sim_deterministic::Command;
use sim_deterministic::design::Company;
use sim_deterministic::units::Money;

use crate::panels::PanelContext;
use crate::panels::phrases::money;
use crate::panels::theme::{BAD, MUTED, TEXT, WARNING};
use crate::panels::widgets::fact;

/// A click borrows or repays one part in so many of the most that can be borrowed.
const INSTALMENTS: i64 = 8;

fn loan_buttons(ui: &mut Ui, cx: &mut PanelContext<'_>, company: &Company) {
    let (loan, limit) = (company.loan, company.economy.loan_limit);
    let step = Money(limit.0 / INSTALMENTS).max(Money::whole(1));
    let (borrowed, repaid) = (step.min(limit - loan), step.min(loan));
    let can_pay = company.capital.is_none() || cx.snapshot.finance.balance >= repaid;
    let offers = [
        ("Borrow", borrowed, loan + borrowed, company.capital.is_some(), "No more can be borrowed"),
        ("Repay", repaid, loan - repaid, can_pay, "There is no loan, or too little money"),
    ];
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        for (verb, amount, loan, is_possible, why_not) in offers {
            let words =
                if amount.0 > 0 { format!("{verb} {}", money(amount)) } else { verb.into() };
            let button = Button::new(words).wrap_mode(egui::TextWrapMode::Extend);
            let button = ui.add_enabled(is_possible && amount.0 > 0, button);
            if button.on_disabled_hover_text(why_not).clicked() {
                cx.send(Command::SetCompany(Company { loan, ..company.clone() }));
            }
        }
    });
}

fn sandbox_button(ui: &mut Ui, cx: &mut PanelContext<'_>, company: &Company) {
    if ui.button("Switch to sandbox").clicked() {
        cx.send(Command::SetCompany(Company { capital: None, goal: None, ..company.clone() }));
    }
    let (words, ink) = match cx.snapshot.finance.has_open_goal() {
        true => ("Money has no limit there. It abandons the goal for good.", WARNING),
        false => ("Money has no limit there.", MUTED),
    };
    ui.add(Label::new(RichText::new(words).small().color(ink)).wrap());
}

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, book_value: Money) {
    let (company, balance) = (cx.snapshot.railway.design().company(), cx.snapshot.finance.balance);
    let economy = company.economy;
    match company.capital {
        Some(_) => fact(ui, "In hand", &money(balance), if balance.0 < 0 { BAD } else { TEXT }),
        None => fact(ui, "In hand", "no limit", TEXT),
    }
    fact(ui, "Book value", &money(book_value), TEXT);
    let lends = economy.loan_limit.0 > 0 && (company.capital.is_some() || company.loan.0 > 0);
    if lends {
        fact(
            ui,
            "Loan",
            &format!("{} of {}", money(company.loan), money(economy.loan_limit)),
            TEXT,
        );
        fact(ui, "Its rate", &format!("{}% a year", f64::from(economy.interest.0) / 10.0), TEXT);
    } else if company.capital.is_some() {
        fact(ui, "Loan", "none on offer", MUTED);
    }
    if lends && cx.may_edit() {
        loan_buttons(ui, cx, company);
    }
    if cx.may_edit() && (company.capital.is_some() || company.goal.is_some()) {
        ui.add_space(4.0);
        sandbox_button(ui, cx, company);
    }
}
