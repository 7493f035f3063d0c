//! Our own guest programs, as they are committed built. Each is a *rehearsal*: a small dungeon that does to its
//! machine what one of the games is known to do.

pub mod audio_track;
pub mod building;

/// What `undercroft bind` finds in the rehearsals.
pub mod hooks {
    pub const PC: &str = include_str!("../hooks/pc.toml");
    pub const ST: &str = include_str!("../hooks/st.toml");
    pub const SATURN: &str = include_str!("../hooks/saturn.toml");
}

/// A program with the files that it needs.
#[derive(Clone, Copy, Debug)]
pub struct Guest {
    /// Each file's path, with `/` between folders, and its content.
    pub files: &'static [(&'static str, &'static [u8])],
    /// The guest command that starts it. Empty for a disk that boots.
    pub launch: &'static str,
    /// Its modules and structures, in the form of a title's data.
    pub symbols: &'static str,
}

impl Guest {
    /// The files as they are run: each `NAME.NOTES` becomes the audio track `NAME.PCM`.
    pub fn laid_out(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        self.files.iter().map(|&(name, bytes)| match name.strip_suffix(".NOTES") {
            Some(stem) => (format!("{stem}.PCM"), audio_track::render(bytes)),
            None => (name.to_owned(), bytes.to_vec()),
        })
    }
}

/// Embeds files of one folder of this crate.
macro_rules! files {
    ($folder:literal: $($path:literal),+ $(,)?) => {
        &[$(($path, include_bytes!(concat!("../", $folder, "/", $path)))),+]
    };
}

/// Lantern, the rehearsal of Captive.
pub const PC: Guest = Guest {
    files: files!("pc/built":
        "DELVE.EXE", "FILM.EXE", "FILMS/OPENING.ANM", "LANTERN.BAT", "SETUP.EXE",
        "SHEETS/SHEET0.PL5", "SHEETS/SHEET1.PL5", "SHEETS/SHEET2.PL5", "SHEETS/SHEET3.PL5", "SHEETS/SHEET4.PL5",
        "SOUND/FM.DRV", "SOUND/SPEAKER.DRV", "WARREN.EXE",
    ),
    launch: "LANTERN.BAT 1",
    symbols: include_str!("../pc/built/SYMBOLS.TOML"),
};

/// Rushlight, the rehearsal of Chaos Strikes Back on the ST: one protected disk, which boots.
pub const ST: Guest =
    Guest { files: files!("st/built": "RUSHLITE.STX"), launch: "", symbols: include_str!("../st/built/SYMBOLS.TOML") };

/// Taper, the rehearsal of Chaos Strikes Back on the Amiga: a disk that takes over the machine from its boot block.
pub const AMIGA: Guest = Guest {
    files: files!("amiga/built": "TAPER.ADF"),
    launch: "",
    symbols: include_str!("../amiga/built/SYMBOLS.TOML"),
};

/// Taper's protected disk, which needs an operating system: its name and its content.
pub const AMIGA_OS_DISK: (&str, &[u8]) = ("TAPER-OS.IPF", include_bytes!("../amiga/built/TAPER-OS.IPF"));

/// Cresset, the rehearsal of Dungeon Master Nexus: a disc's data track, its cue sheet and its music.
pub const SATURN: Guest = Guest {
    files: files!("saturn/built": "CRESSET.ISO", "CRESSET.CUE", "CRESSET.NOTES"),
    launch: "",
    symbols: include_str!("../saturn/built/SYMBOLS.TOML"),
};
