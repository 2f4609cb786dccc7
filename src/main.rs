//! The `interlock` command: arguments, wiring and printing.
//!
//! `arguments` are parsed, one of the `commands` checks its `outputs` and calls a library, and its
//! `report` is printed. Meanwhile `terminal`, `progress` and `logging` write to standard error.

mod arguments;
mod calls;
mod commands;
mod describe;
mod files;
mod logging;
mod outputs;
mod progress;
mod report;
mod signals;
mod terminal;
mod time;
#[cfg(windows)]
mod windows_console;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::{Arguments, Generate, Verb};
use crate::commands::{
    analysis, check, cities, completions, demo, export, games, import, inspect, maps, recordings,
    regions, run, stock, window, worlds,
};
use crate::report::{Failure, Report};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Arguments { json, verbose, verb, scenery } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() => {
            let json = std::env::args_os().any(|argument| argument == "--json");
            let text = error.to_string();
            return Report::from(Failure::input(text.trim_start_matches("error: ").trim_end()))
                .print(json);
        }
        Err(help) => help.exit(),
    };
    logging::start(verbose);
    let Some(verb) = verb else {
        return window::built_in(&scenery).unwrap_or_else(Report::from).print(json);
    };
    let result = match verb {
        _ if scenery != window::MapArguments::default() => {
            Err(Failure::input("the picture's flags go after the command"))
        }
        Verb::Demo => demo::demo(),
        Verb::Import(arguments) => import::run(&arguments),
        Verb::Generate(Generate::Buildings { map, output }) => maps::buildings(&map, &output),
        Verb::Generate(Generate::Rings { trains, beside, signalling, passengers, output }) => {
            worlds::rings(trains, (beside.as_deref(), signalling), &passengers, &output.path)
        }
        Verb::Generate(Generate::Region { seed, small, output }) => {
            regions::generate(seed, small, &output)
        }
        Verb::Generate(Generate::City(arguments)) => cities::city(arguments),
        Verb::Generate(Generate::Population(arguments)) => cities::population(arguments),
        Verb::Generate(Generate::Demo { output }) => worlds::demo(&output.path),
        Verb::Inspect { world } => inspect::inspect(&world),
        Verb::Estimate(arguments) => inspect::estimate(&arguments),
        Verb::Convert { world, output } => worlds::convert(&world, &output.path),
        Verb::Export(format) => export::run(format),
        Verb::Completions { shell } => Ok(completions::script(shell)),
        Verb::Stock => Ok(stock::list(json)),
        Verb::RunningTime { train, path } => stock::running_time(&train, &path),
        Verb::Run(arguments) => run::run(&arguments),
        Verb::Host(arguments) => window::host(arguments),
        Verb::Join(arguments) => window::join(arguments),
        Verb::Games => games::list(),
        Verb::Play(arguments) => window::play(arguments),
        Verb::Render(arguments) => window::render(&arguments),
        Verb::Replay(replay) => recordings::run(&replay, json),
        Verb::Check(arguments) => check::check(&arguments, json),
        Verb::Conflicts(study) => analysis::conflicts(&study, json),
        Verb::Capacity(arguments) => analysis::capacity(&arguments, json),
        Verb::FindPath(arguments) => analysis::find_path(&arguments, json),
        Verb::Compare(arguments) => analysis::compare(&arguments, json),
    };
    result.unwrap_or_else(Report::from).print(json)
}
