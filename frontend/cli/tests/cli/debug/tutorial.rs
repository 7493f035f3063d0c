use crate::Bench;

const TUTORIAL: &str = include_str!("../../../../../docs/tutorial.md");
const PROMPT: &str = "(undercroft) ";

/// Each line that the page shows must be printed, in that order. `...` stands for anything.
#[test]
fn its_commands_print_what_it_shows() {
    let sessions: String =
        TUTORIAL.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let bench = Bench::new();
    let mut talk = bench.talk(TUTORIAL.lines().find_map(|line| line.strip_prefix("undercroft debug ")).unwrap());
    let exchanges: Vec<_> = sessions.split(PROMPT).skip(1).map(|exchange| exchange.split_once('\n').unwrap()).collect();
    assert!(exchanges.len() >= 8);
    for (command, shown) in exchanges {
        let reply = talk.reply(command);
        let printed = reply["text"].as_str().unwrap();
        let parts = shown.lines().flat_map(|line| line.split("...")).map(str::trim);
        let rest = parts.into_iter().try_fold(printed, |rest, part| Some(rest.split_once(part)?.1));
        assert!(rest.is_some(), "{command} printed:\n{printed}\nand not:\n{shown}");
    }
}
