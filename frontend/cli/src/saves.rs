//! `undercroft saves`.

use std::path::{Path, PathBuf};

use undercroft::{Error, GameSaves, Options, Result, Source, StoredSaves, printable};

use crate::{Status, print, tell};

#[derive(clap::Args)]
#[group(skip)]
pub struct Saves {
    #[command(subcommand)]
    action: Option<Action>,
    /// The saves folder [default: the one in your data folder]
    #[arg(long, value_name = "DIR", global = true)]
    saves: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List every game's saves, or one game's (the default)
    List {
        /// The game, as for `run`
        media: Vec<PathBuf>,
        /// Print a JSON list, with an object for each overlay
        #[arg(long)]
        json: bool,
    },
    /// Write a game's saves as floppy images, plain files or backup memory
    Export {
        /// The game, as for `run`
        #[arg(required = true)]
        media: Vec<PathBuf>,
        /// Nothing in it is replaced
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        /// A kept overlay, in place of the current one
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
    },
    /// Take in saves from another emulator, and keep those that they replace
    Import {
        /// The game, as for `run`
        #[arg(required = true)]
        media: Vec<PathBuf>,
        /// A floppy image, backup memory, or a file or folder for drive C:
        #[arg(long, value_name = "PATH")]
        from: PathBuf,
        /// The disk that a floppy image replaces [default: the first blank one]
        #[arg(long, value_name = "N")]
        disk: Option<usize>,
    },
}

impl Saves {
    pub fn run(self) -> Result<Status> {
        let folder = self.saves.map_or_else(usual_folder, Ok)?;
        let game = |media| GameSaves::of(&Options { source: Source::Media(media), ..Options::default() }, &folder);
        let lines = match self.action.unwrap_or(Action::List { media: Vec::new(), json: false }) {
            Action::List { media, json } if media.is_empty() => return list(&folder, json),
            Action::List { media, json } => return list(game(media)?.folder(), json),
            Action::Export { media, output, from } => game(media)?.export(from.as_deref(), &output)?,
            Action::Import { media, from, disk } => game(media)?.import(&from, disk)?,
        };
        print(&lines.iter().map(|line| printable(line) + "\n").collect::<String>()).map(|_| Status::Done)
    }
}

/// Where a windowed run keeps them.
pub fn usual_folder() -> Result<PathBuf> {
    let data = dirs::data_dir().ok_or(Error::new("you have no data folder to keep saves in; give --saves"))?;
    Ok(data.join("undercroft").join("saves"))
}

fn list(folder: &Path, json: bool) -> Result<Status> {
    let all = StoredSaves::all_in(folder)?;
    if all.is_empty() {
        tell(&format!("there are no saves in {}", folder.display()));
    }
    print(&match json {
        true => serde_json::to_string_pretty(&all).map_err(Error::new)? + "\n",
        false => all.iter().map(|stored| printable(&stored.to_string())).collect(),
    })
    .map(|_| Status::Done)
}
