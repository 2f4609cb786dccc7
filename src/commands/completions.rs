//! `completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::arguments::Arguments;
use crate::report::Report;

pub(crate) fn script(shell: Shell) -> Report {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "interlock", &mut script);
    Report::only("script", String::from_utf8_lossy(&script).into_owned())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    fn check_examples(command: &clap::Command, words: &str) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples: Vec<_> = help.lines().filter_map(|line| line.split_once(words)).collect();
        assert!(!examples.is_empty(), "{words} has no example");
        for (_, rest) in examples {
            let line = format!("{words}{}", rest.split('>').next().unwrap());
            let parsed = Arguments::try_parse_from(line.split_whitespace());
            parsed.unwrap_or_else(|error| panic!("{line}: {error}"));
        }
        for inner in command.get_subcommands() {
            check_examples(inner, &format!("{words} {}", inner.get_name()));
        }
    }

    #[test]
    fn the_help_of_every_command_has_an_example_that_it_accepts() {
        check_examples(&Arguments::command(), "interlock");
    }

    #[test]
    fn a_script_knows_commands_and_flags_and_is_printed_as_it_is() {
        for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
            let text = script(shell).text();
            assert!(text.contains("running-time") && text.contains("frame-ticks"), "{shell}");
            assert!(!text.starts_with("script") && !text.contains('\u{fffd}'), "{shell}");
        }
    }
}
