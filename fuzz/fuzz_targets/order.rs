//! A member's commands, decoded and then tried on a world.

#![no_main]

use game_loop::Order;
use sim_deterministic::encoding::decode;
use sim_deterministic::units::Ticks;
use sim_deterministic::{Author, Frame, World};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut world = World::default();
    for bytes in input.split(|&byte| byte == 0xfa) {
        if let Ok(Order::Edit(command)) = decode::<Order, { 1 << 20 }>(bytes) {
            world.step(&Frame { commands: vec![(Author(1), command)], ticks: Ticks(200) });
            world.hash();
        }
    }
});
