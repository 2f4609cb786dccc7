//! Tables under a click on their headers.

use super::*;

impl Player {
    /// The texts that pass a test, from the top of the window.
    fn column(&mut self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        self.frame(Vec::new());
        let mut texts: Vec<_> = self.texts.iter().filter(|it| is_wanted(&it.0)).collect();
        texts.sort_by(|a, b| a.1.top().total_cmp(&b.1.top()));
        texts.into_iter().map(|it| it.0.clone()).collect()
    }
}

#[test]
fn a_list_is_sorted_by_a_click_on_a_title_and_turned_round_by_another() {
    let mut player = Player::new(alone(morning()), Look::default());
    player.press(Key::F2);
    let mut lengths = || {
        player.click("LENGTH");
        let lengths = player.column(|text| text.contains('.') && text.ends_with(" km"));
        lengths.iter().map(|it| it.trim_end_matches(" km").parse().unwrap()).collect::<Vec<f32>>()
    };
    let (falling, rising) = (lengths(), lengths());
    assert!(falling.first() > falling.last() && falling.is_sorted_by(|a, b| a >= b), "{falling:?}");
    assert!(rising.iter().eq(falling.iter().rev()), "{rising:?}");
}

#[test]
fn trains_sort_by_the_numbers_in_their_names() {
    let world = generators::rings(1000, &mut |_, _| {}).unwrap();
    let mut player = Player::new(alone(world), Look::default());
    player.press(Key::F1);
    player.click("NAME");
    let names = player.column(|text| text.contains(", train "));
    assert_eq!(names[..2], ["Ring 100, train 10", "Ring 100, train 9"]);
}

#[test]
fn a_board_is_sorted_by_platform() {
    let mut player = Player::new(alone(morning()), Look::default());
    player.search(Key::F3, "HERON");
    player.find("Pl. ");
    let is_platform = |text: &str| text.starts_with("Pl. ");
    assert!(!player.column(is_platform).is_sorted());
    player.choose("PLATFORM");
    let platforms = player.column(is_platform);
    assert!(platforms.len() > 5 && platforms.is_sorted(), "{platforms:?}");
}
