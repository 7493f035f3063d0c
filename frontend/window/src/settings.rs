//! The user's settings: one TOML file, which only the window reads.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::VariantArray;
use toml_edit::{DocumentMut, Item, TableLike};
use undercroft::{About, Error, Key, MachineKind, MouseButton, Result, files, refuse};

use crate::game::Switch;
use crate::gamepad::Pad;

pub const VOLUMES: RangeInclusive<u8> = 0..=100;
pub const FAST_SPEEDS: RangeInclusive<u32> = 2..=32;
const MOST_FILE_BYTES: u64 = 1 << 20;

#[rustfmt::skip]
const KEYPAD: [(Key, Key); 9] = [
    (Key::Q, Key::Kp7), (Key::W, Key::Kp8), (Key::E, Key::Kp9),
    (Key::A, Key::Kp4), (Key::S, Key::Kp5), (Key::D, Key::Kp6),
    (Key::Z, Key::Kp1), (Key::X, Key::Kp2), (Key::C, Key::Kp3),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub volume: u8,
    pub full_screen: bool,
    /// Times real time.
    pub fast_forward: u32,
    /// Nine letters stand for the keypad.
    pub keypad: bool,
    /// Where the start screen looks for games.
    pub folders: Vec<PathBuf>,
    pc: Bindings,
    st: Bindings,
    amiga: Bindings,
    saturn: Bindings,
}

/// What differs from the defaults on one machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bindings {
    pub keys: BTreeMap<Named<Key>, Named<Switch>>,
    pub gamepad: BTreeMap<Named<Pad>, Named<Switch>>,
}

/// Stored by the name that an input file has for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Named<T>(pub T);

impl<T: Display> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de, T: FromStr> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        name.parse().map(Self).map_err(|_| D::Error::custom(format!("there is no key or button `{name}`")))
    }
}

impl Default for Settings {
    fn default() -> Self {
        let [pc, st, amiga, saturn] = Default::default();
        let folders = vec!["~/Games".into()];
        Self { volume: 100, full_screen: false, fast_forward: 4, keypad: false, folders, pc, st, amiga, saturn }
    }
}

/// Empty if there is no such file.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = if path.exists() { files::read(path, MOST_FILE_BYTES)? } else { Vec::new() };
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub fn write_text(path: &Path, text: &str) -> Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).about_file(path)?;
    files::replace(path, text.as_bytes())
}

impl Settings {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&read_text(path)?).about_file(path)
    }

    fn parse(text: &str) -> Result<Self> {
        let settings: Self = toml::from_str(text).map_err(|error| {
            let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
            Error::new(format!("line {line}: {}", error.message()))
        })?;
        if !VOLUMES.contains(&settings.volume) {
            refuse!("`volume` goes up to {}", VOLUMES.end());
        } else if !FAST_SPEEDS.contains(&settings.fast_forward) {
            refuse!("`fast-forward` goes from {} to {}", FAST_SPEEDS.start(), FAST_SPEEDS.end());
        }
        Ok(settings)
    }

    /// Writes what has changed since `before`, so that the user's comments and later edits stay. A file that cannot be
    /// read is left alone.
    pub fn store(&self, before: &Self, path: &Path) -> Result<()> {
        let text = read_text(path)?;
        Self::parse(&text).about_file(path)?;
        let document = |text: &str| text.parse::<DocumentMut>().about_file(path);
        let [old, new] = [before, self].map(|settings| document(&toml::to_string(settings).about_file(path)?));
        let mut file = document(&text)?;
        patch(file.as_table_mut(), old?.as_table(), new?.as_table());
        write_text(path, &file.to_string())
    }

    pub fn bindings(&self, machine: MachineKind) -> &Bindings {
        match machine {
            MachineKind::Pc => &self.pc,
            MachineKind::St => &self.st,
            MachineKind::Amiga => &self.amiga,
            MachineKind::Saturn => &self.saturn,
        }
    }

    pub fn bindings_mut(&mut self, machine: MachineKind) -> &mut Bindings {
        match machine {
            MachineKind::Pc => &mut self.pc,
            MachineKind::St => &mut self.st,
            MachineKind::Amiga => &mut self.amiga,
            MachineKind::Saturn => &mut self.saturn,
        }
    }

    /// What a key of the host's is to the guest. The Saturn's pad is on the letters, and it has no keypad.
    pub fn key(&self, machine: MachineKind, key: Key) -> Switch {
        let has_keypad = self.keypad && machine != MachineKind::Saturn;
        let keypad = KEYPAD.iter().find(|(letter, _)| has_keypad && *letter == key).map(|&(_, pad)| Switch::Key(pad));
        let own = self.bindings(machine).keys.get(&Named(key)).map(|switch| switch.0);
        own.or(keypad).unwrap_or(Switch::Key(key))
    }

    pub fn pad(&self, machine: MachineKind, pad: Pad) -> Switch {
        self.bindings(machine).gamepad.get(&Named(pad)).map_or_else(|| usual_pad(machine, pad), |switch| switch.0)
    }

    /// With `~` spelt out.
    pub fn game_folders(&self) -> Vec<PathBuf> {
        self.folders.iter().map(|folder| crate::library::with_home(folder)).collect()
    }
}

fn usual_pad(machine: MachineKind, pad: Pad) -> Switch {
    use MachineKind::{Amiga, Pc, Saturn, St};
    Switch::Key(match (pad, machine) {
        (Pad::Up, _) => Key::Up,
        (Pad::Down, _) => Key::Down,
        (Pad::Left, _) => Key::Left,
        (Pad::Right, _) => Key::Right,
        (Pad::Start, _) => Key::Enter,
        (Pad::Select, _) => Key::Tab,
        (Pad::West, Saturn) => Key::X,
        (Pad::South, Saturn) => Key::A,
        (Pad::East, Saturn) => Key::B,
        (Pad::North, Saturn) => Key::Y,
        (Pad::L2, Saturn) => Key::Z,
        (Pad::R2, Saturn) => Key::C,
        (Pad::L1, Saturn) => Key::L,
        (Pad::R1, Saturn) => Key::R,
        (Pad::L1, Pc) => Key::Kp4,
        (Pad::R1, Pc) => Key::Kp6,
        (Pad::L1, St) => Key::Insert,
        (Pad::R1, St) => Key::Home,
        (Pad::L1, Amiga) => Key::Delete,
        (Pad::R1, Amiga) => Key::Help,
        (Pad::West, _) => Key::Space,
        (Pad::North, _) => Key::Enter,
        (Pad::South | Pad::R2, _) => return Switch::Button(MouseButton::Left),
        (Pad::East | Pad::L2, _) => return Switch::Button(MouseButton::Right),
    })
}

/// All that a key or a button can be bound to.
pub fn switches() -> impl Iterator<Item = Switch> {
    let buttons = [MouseButton::Left, MouseButton::Right, MouseButton::Middle].map(Switch::Button);
    buttons.into_iter().chain(Key::VARIANTS.iter().copied().map(Switch::Key))
}

/// Does to `file` what made `new` of `old`.
fn patch(file: &mut dyn TableLike, old: &dyn TableLike, new: &dyn TableLike) {
    let as_typed = |file: &dyn TableLike, key: &str| {
        file.iter().map(|(typed, _)| typed).find(|typed| typed.eq_ignore_ascii_case(key)).unwrap_or(key).to_owned()
    };
    for (key, _) in old.iter().filter(|(key, _)| !new.contains_key(key)) {
        file.remove(&as_typed(file, key));
    }
    for (key, item) in new.iter() {
        let (was, key) = (old.get(key), &as_typed(file, key));
        if let Some((old, new)) = was.and_then(Item::as_table_like).zip(item.as_table_like()) {
            let mut unseen = toml_edit::Table::new();
            unseen.set_implicit(true);
            let table = file.entry(key).or_insert(Item::Table(unseen));
            table.as_table_like_mut().into_iter().for_each(|table| patch(table, old, new));
        } else if was.map(Item::to_string) != Some(item.to_string()) {
            let place = file.entry(key).or_insert(item.clone());
            if let Some((place, value)) = place.as_value_mut().zip(item.as_value()) {
                let comments = place.decor().clone();
                *place = value.clone();
                *place.decor_mut() = comments;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_and_recent_media_of_format_1_open() {
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
        let old = Settings::read(&fixtures.join("format-1-settings.toml")).unwrap();
        assert_eq!((old.volume, old.full_screen, old.fast_forward, old.keypad), (70, true, 8, true));
        assert_eq!((old.folders.len(), old.key(MachineKind::Pc, Key::J)), (2, Switch::Key(Key::Kp7)));
        assert_eq!(old.st.gamepad[&Named(Pad::L1)].0, Switch::Button(MouseButton::Right));
        let recent = crate::library::Recent::read(&fixtures.join("format-1-recent.toml"));
        assert!(recent.media[0][1].ends_with("utility.stx"));
    }

    #[test]
    fn a_change_keeps_the_users_comments_and_a_broken_file_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        let typed = "\u{FEFF}# Mine\r\nvolume = 50 # quiet\r\n[pc.keys]\r\nJ = \"KP7\" # turn\r\nk = \"kp9\"\r\n";
        std::fs::write(&path, typed).unwrap();
        let before = Settings::read(&path).unwrap();
        assert_eq!(before.key(MachineKind::Pc, Key::J), Switch::Key(Key::Kp7));
        assert_eq!(before.key(MachineKind::St, Key::J), Switch::Key(Key::J));

        let mut after = Settings { volume: 70, keypad: true, ..before.clone() };
        after.pc.keys.remove(&Named(Key::J));
        after.st.gamepad.insert(Named(Pad::L1), Named(Switch::Button(MouseButton::Right)));
        after.store(&before, &path).unwrap();
        assert_eq!(Settings::read(&path).unwrap(), after);
        let text = read_text(&path).unwrap();
        assert!(text.contains("# Mine") && text.contains("70 # quiet") && !text.contains("amiga"), "{text}");
        assert_eq!(after.key(MachineKind::Pc, Key::W), Switch::Key(Key::Kp8));
        assert_eq!(after.key(MachineKind::Saturn, Key::A), Switch::Key(Key::A));

        std::fs::write(&path, "volume = 5\n[pc.keys]\nj = 'kp77'").unwrap();
        let error = before.store(&after, &path).unwrap_err().to_string();
        assert!(error.ends_with("line 3: there is no key or button `kp77`"), "{error}");
        assert!(read_text(&path).unwrap().starts_with("volume = 5\n"));
    }
}
