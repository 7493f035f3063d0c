//! A program or a folder runs from a boot disk that is made for it, since an Amiga 500 has no hard disk.

use std::collections::BTreeMap;

use undercroft_formats::amiga_disk::ADF_BYTES;
use undercroft_formats::amiga_dos::{self, Layout, Volume};
use undercroft_formats::hunk::Executable;
use undercroft_formats::{Bytes, DiskImage, Kind, Node, SECTOR_SIZE, Tree};

use super::disks;
use crate::Settings;
use crate::error::{About, Error, Result, refuse};
use crate::mount::Mount;
use crate::settings::SettingsReader;

const STARTUP: &str = "s/Startup-sequence";
/// A run's own outputs and other disks may lie in the folder. If they went on the disk, the next run would have another
/// disk, which its states would not fit.
const LEFT_OUT: [&str; 8] = ["png", "ppm", "wav", "json", "adf", "adz", "ipf", "scp"];
/// How states, recordings and our other stored files start, in either case.
const OUR_MAGIC: &[u8] = b"undercroft";

type Files = Vec<(String, Bytes)>;

/// Amiga programs have no ending of their own.
pub(crate) fn is_program(node: &Node) -> bool {
    matches!(node, Node::File(file) if file.head().is_ok_and(|head| Executable::has_magic(&head)))
}

/// The shallowest subfolder that starts itself, or else has a program.
pub(crate) fn game_folder(folder: &Tree) -> Option<String> {
    let nodes = folder.walk();
    let starts_itself = nodes.iter().find_map(|(path, _)| {
        let (parent, rest) = path.split_at_checked(path.len().checked_sub(STARTUP.len())?)?;
        (rest.eq_ignore_ascii_case(STARTUP) && (parent.is_empty() || parent.ends_with('/'))).then_some(parent)
    });
    let has_program = || Some(nodes.iter().find(|(_, node)| is_program(node))?.0.rsplit_once('/')?.0);
    starts_itself.or_else(has_program).map(|path| path.trim_end_matches('/').to_owned())
}

/// Puts it before the user's disks.
pub(crate) fn make_boot_disk(mount: &mut Mount, settings: &mut SettingsReader) -> Result<()> {
    let Some(folder) = mount.folder.clone() else {
        if !settings.text(Settings::EXEC, "").is_empty() {
            refuse!("an Amiga disk starts itself; --exec is for a folder or a program");
        }
        return Ok(());
    };
    let programs = folder.entries().map_err(Error::new)?.iter().filter(|(_, node)| is_program(node));
    let programs: Vec<_> = programs.map(|(name, _)| name.as_str()).collect();
    let (is_named, starts_itself) = (mount.program.is_some(), folder.find(STARTUP).is_some());
    let only = if let [only] = programs[..] { Some(only) } else { None };
    // From here on it is in the disk's script.
    let launch = mount.launch.take();
    let usual = mount.program.as_deref().or(launch.as_deref().or(only).filter(|_| !starts_itself));
    let command = settings.text(Settings::EXEC, &usual.map(quoted).unwrap_or_default());
    if command.is_empty() && !starts_itself {
        let choices = if programs.is_empty() { "none".into() } else { programs.join(", ") };
        refuse!("{} has no {STARTUP}; say what to start with --exec (its programs: {choices})", mount.name);
    }
    let layout = layout(settings.text("volume", "Work"));
    let format = |mut files: Files| {
        if !command.is_empty() {
            // The folder may spell it in another case.
            let scripts = if files.iter().any(|(path, _)| path == "S/") { "S" } else { "s" };
            files.retain(|(path, _)| !path.eq_ignore_ascii_case(STARTUP));
            let line = encoding_rs::WINDOWS_1252.encode(&command).0;
            files.push((STARTUP.replacen('s', scripts, 1), [&line, &b"\n"[..]].concat().into()));
        }
        amiga_dos::format(&Tree::from_files(files), &layout).map_err(Error::new)
    };
    let (mut files, mut blocks_left) = (Files::new(), ADF_BYTES / SECTOR_SIZE);
    let image = match (gather(&folder, "", &mut files, &mut blocks_left).and_then(|()| format(files)), &mount.program) {
        (Err(cause), Some(name)) if is_named => {
            let Some(Node::File(file)) = folder.find(name) else { return Err(cause) };
            mount.notes.push(format!("{name} runs without the files beside it: {cause}"));
            format(vec![(name.clone(), file.contents().map_err(Error::new)?)])
        }
        (image, _) => image,
    };
    let bytes = image.about(&mount.name)?.into();
    mount.disks.insert(0, DiskImage { name: layout.name, kind: Kind::Adf, bytes });
    // The saves go by a program, and so outlast changes to the other files.
    mount.program = mount.program.take().or(programs.first().map(|&name| name.to_owned()));
    Ok(())
}

fn layout(name: String) -> Layout {
    Layout { name, bootable: true, ..Layout::default() }
}

/// Given the tracks that the guest wrote over one boot disk, gives those that make the same changes to another's files.
pub(crate) fn carry_over(old: &DiskImage, tracks: &[u8], new: &DiskImage) -> Result<Option<Vec<u8>>> {
    let [before, after, files] = [(old, None), (old, Some(tracks)), (new, None)]
        .map(|(image, tracks)| files_of(&disks::as_written(Some(image), tracks)?.sectors()));
    let (before, after, mut files) = (before?, after?, files?);
    files.retain(|path, _| after.contains_key(path) || !before.contains_key(path));
    files.extend(after.into_iter().filter(|(path, file)| before.get(path) != Some(file)));
    let tree = Tree::from_files(files.into_values());
    let bytes = amiga_dos::format(&tree, &layout(new.name.clone())).map_err(Error::new)?.into();
    disks::import(Some(new), &DiskImage { bytes, ..new.clone() })
}

/// By its path in lower case, each file and folder as [`Files`] has it.
fn files_of(image: &[u8]) -> Result<BTreeMap<String, (String, Bytes)>> {
    let read = |(path, node): (String, Node)| match node {
        Node::File(file) => Ok((path.to_lowercase(), (path, file.contents().map_err(Error::new)?))),
        Node::Folder(_) => Ok((path.to_lowercase(), (path + "/", Bytes::default()))),
    };
    Volume::read(image).map_err(Error::new)?.files().walk().into_iter().map(read).collect()
}

/// As AmigaDOS's shell takes a name.
fn quoted(name: &str) -> String {
    if name.chars().all(|letter| letter.is_alphanumeric() || "._-".contains(letter)) {
        return name.to_owned();
    }
    format!("\"{}\"", name.replace('*', "**").replace('"', "*\""))
}

fn is_left_out(name: &str, node: &Node) -> bool {
    let ending = name.rsplit_once('.').map(|(_, ending)| ending.to_lowercase());
    let is_hidden = name.starts_with('.') && name != ".info";
    let head = if let Node::File(file) = node { file.head().unwrap_or_default() } else { return is_hidden };
    let is_output = ending.is_some_and(|ending| LEFT_OUT.contains(&&*ending));
    (is_hidden || is_output || head.to_ascii_lowercase().starts_with(OUR_MAGIC)) && !Executable::has_magic(&head)
}

/// Gives up as soon as they cannot fit, however large the folder is.
fn gather(folder: &Tree, prefix: &str, files: &mut Files, blocks_left: &mut usize) -> Result<()> {
    for (name, node) in folder.entries().map_err(Error::new)? {
        if is_left_out(name, node) {
            continue;
        }
        let size = if let Node::File(file) = node { file.size() as usize } else { 0 };
        *blocks_left = blocks_left.checked_sub(1 + size / SECTOR_SIZE).ok_or_else(|| Error::new(amiga_dos::full()))?;
        match node {
            Node::File(file) => files.push((format!("{prefix}{name}"), file.contents().map_err(Error::new)?)),
            Node::Folder(inner) => {
                let prefix = format!("{prefix}{name}/");
                files.push((prefix.clone(), Bytes::default()));
                gather(inner, &prefix, files, blocks_left)?;
            }
        }
    }
    Ok(())
}
