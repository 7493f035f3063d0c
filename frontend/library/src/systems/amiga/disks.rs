//! Disk images, and the tracks that the guest has written over them.

use undercroft_drive::amiga_tracks;
use undercroft_formats::amiga_disk::{Disk, TRACK_BYTES, Track, has_adf_size};
use undercroft_formats::{DiskImage, Kind};

use crate::error::{About, Result, refuse};

/// `None` is a blank disk.
pub(super) fn original(image: Option<&DiskImage>) -> Result<Disk> {
    image.map_or_else(|| Ok(Disk::blank()), |image| amiga_tracks(image).about(&image.name))
}

/// With its part of an overlay, if it has one.
pub(crate) fn as_written(image: Option<&DiskImage>, part: Option<&[u8]>) -> Result<Disk> {
    let (mut disk, written) = (original(image)?, part.map(rmp_serde::from_slice::<Disk>));
    for (index, track) in written.transpose().about("the saved tracks are damaged")?.unwrap_or_default().tracks() {
        disk.set_track(index, track.clone());
    }
    Ok(disk)
}

/// IPF and SCP are made of other machines' disks too, and an Amiga would only wait for a better one.
pub(crate) fn check_machine(image: &DiskImage) -> Result<()> {
    let is_foreign = |track: &Track| track.amigados_sectors().is_empty() && !track.ibm_sectors().is_empty();
    if matches!(image.kind, Kind::Ipf | Kind::Scp) && original(Some(image))?.track(0).is_some_and(is_foreign) {
        let advice = "only the Amiga reads that format, so convert it to STX or to a plain image";
        refuse!("{}: this {} is of an Atari ST or PC disk; {advice}", image.name, image.kind);
    }
    Ok(())
}

/// In the plainest format that loses nothing, with that format's ending.
pub(crate) fn export(image: Option<&DiskImage>, part: &[u8]) -> Result<(&'static str, Vec<u8>)> {
    let disk = as_written(image, Some(part))?;
    let needs_flux = || disk.tracks().any(|(_, track)| track.has_weak_cells() || !track.is_evenly_timed());
    Ok(match disk.to_adf() {
        Some(adf) => ("adf", adf),
        None if needs_flux() => ("scp", disk.to_scp()),
        None => ("adf", disk.to_extended_adf()),
    })
}

/// The tracks of `new` that differ. One that is only a lesser copy of the original's does not, so a protection stays.
pub(crate) fn import(image: Option<&DiskImage>, new: &DiskImage) -> Result<Option<Vec<u8>>> {
    let (old, mut changed) = (original(image)?, Disk::default());
    let old_sectors = old.sectors();
    let is_copy = |index: usize, track: &Track| {
        old.track(index).is_some_and(|old| match track.amigados_data(index) {
            Some(data) => old_sectors.chunks(TRACK_BYTES).nth(index) == Some(&data),
            None => {
                track.cell_count() == old.cell_count()
                    && (0..old.cell_count()).all(|cell| old.is_weak(cell) || old.cell(cell) == track.cell(cell))
            }
        })
    };
    if new.kind.platform() != Kind::Adf.platform() && !has_adf_size(&new.bytes) {
        refuse!("it is a {}, not an Amiga's disk", new.kind);
    }
    for (index, track) in original(Some(new))?.tracks().filter(|&(index, track)| !is_copy(index, track)) {
        changed.set_track(index, track.clone());
    }
    let part = || rmp_serde::to_vec_named(&changed).expect("derived data always serialises into memory");
    Ok(changed.tracks().next().map(|_| part()))
}
