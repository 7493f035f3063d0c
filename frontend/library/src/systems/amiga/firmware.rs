//! Which ROM an Amiga runs on: the one that is named, or else the best that is installed.

use std::env;
use std::path::{Path, PathBuf};

use undercroft_amiga_boot::roms::{Image, MOST_BYTES, RomSet};
use undercroft_formats::{Media, Node, Tree};

use crate::error::{About, Error, Result, refuse};
use crate::{Options, Source, files};

const KEY: &str = "rom.key";

/// `None` is the built-in boot.
pub(super) fn choose(options: &Options, notes: &mut Vec<String>) -> Result<Option<RomSet>> {
    let (mut images, mut problems) = (Vec::new(), Vec::new());
    let set = if !options.firmware.is_empty() {
        for path in &options.firmware {
            images.extend(named(path, &mut problems)?);
        }
        match (RomSet::chosen(&images), problems.first()) {
            (Err(_), Some(problem)) => refuse!("{problem}"),
            (chosen, _) => Some(chosen.about("--firmware")?),
        }
    } else if options.built_in_firmware || matches!(options.source, Source::Demo(_)) {
        None
    } else {
        for place in places() {
            if let Ok(Media::Folder(folder)) = Media::open(&place) {
                images.extend(search(&place, &folder, &mut problems));
            }
        }
        let best = RomSet::best(&images);
        if best.as_ref().is_none_or(RomSet::is_aros) {
            notes.extend(problems.into_iter().take(1));
        }
        best
    };
    notes.extend(set.iter().flat_map(|set| Some(format!("{}, {}: {}", set.main.name, set.title(), set.doubt()?))));
    Ok(set)
}

/// Ours, then FS-UAE's: the owner's Kickstarts, and the archive that it carries AROS in.
fn places() -> Vec<PathBuf> {
    let ours = dirs::data_dir().map(|data| data.join("undercroft/firmware"));
    let homes = [dirs::document_dir(), dirs::home_dir().map(|home| home.join("Documents")), dirs::home_dir()];
    let kickstarts = homes.into_iter().flatten().map(|home| home.join("FS-UAE/Kickstarts"));
    let shared = env::var_os("XDG_DATA_DIRS").filter(|list| !list.is_empty());
    let shared = shared.unwrap_or("/usr/local/share:/usr/share".into());
    let archives = env::split_paths(&shared).map(|share| share.join("fs-uae/fs-uae.dat"));
    let mut places: Vec<_> = ours.into_iter().chain(kickstarts).chain(archives).collect();
    places.dedup();
    places
}

/// An image, or a folder or an archive of them.
fn named(path: &Path, problems: &mut Vec<String>) -> Result<Vec<Image>> {
    if let Ok(Media::Folder(folder)) = Media::open(path) {
        return Ok(search(path, &folder, problems));
    }
    let file = files::read(path, 2 * MOST_BYTES as u64)?;
    let folder = Tree::host(files::resolve(path).about_file(path)?.parent().unwrap_or(path)).map_err(Error::new)?;
    Image::all_in(&files::name(path), &file, contents(&folder, KEY).as_deref()).about_file(path)
}

/// A scrambled ROM that cannot be read is a problem; any other file is just not a ROM.
fn search(place: &Path, folder: &Tree, problems: &mut Vec<String>) -> Vec<Image> {
    let mut images = Vec::new();
    for (path, node) in folder.walk() {
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let Node::File(file) = node else { continue };
        let Some(bytes) = Image::may_have_size(file.size()).then(|| file.contents().ok()).flatten() else { continue };
        match Image::all_in(name, &bytes, contents(folder, &format!("{parent}/{KEY}")).as_deref()) {
            Ok(found) => images.extend(found),
            Err(error) if Image::is_scrambled(&bytes) => {
                problems.push(format!("{}: {error}", place.join(&path).display()))
            }
            Err(_) => {}
        }
    }
    images
}

fn contents(folder: &Tree, path: &str) -> Option<undercroft_formats::Bytes> {
    let Node::File(file) = folder.find(path)? else { return None };
    file.contents().ok()
}
