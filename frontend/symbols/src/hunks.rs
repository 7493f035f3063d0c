//! AmigaDOS programs, which carry their own symbols. The system loads each hunk wherever there is room, and chains them.

use std::sync::Arc;

use undercroft_formats::hunk::Executable;
use undercroft_machine::Machine;

use crate::files::Image;
use crate::program::{Program, Site};

/// Before each hunk lies the place of the next one's link, counted in longs.
const LINK_BYTES: u32 = 4;

/// The first hunk, which stands for the program.
pub(crate) fn image(contents: &[u8]) -> Option<Image<'_>> {
    let first = Executable::parse(contents).ok()?.hunks.into_iter().next()?;
    let header = memchr::memmem::find(contents, &first.bytes)?;
    Some(Image { header: header as u32, bytes: &contents[header..][..first.bytes.len()], size: first.size })
}

/// A table for the first hunk, and for each other that has names.
pub(crate) fn tables(name: &str, contents: &[u8]) -> Vec<Arc<Program>> {
    let hunks = Executable::parse(contents).unwrap_or_default().hunks.into_iter().enumerate();
    let tables = hunks.filter(|(index, hunk)| *index == 0 || !hunk.symbols.is_empty()).map(|(index, hunk)| {
        let program = Program { hunk: index, size: Some(hunk.size), ..Program::new(name, Site::Loaded(name.into())) };
        Arc::new(program.with_names(hunk.symbols.into_iter().map(|(name, offset)| (offset, name))))
    });
    tables.collect()
}

/// The address of the hunk that follows the one at `base`.
pub(crate) fn next(machine: &dyn Machine, base: u32) -> Option<u32> {
    let mut link = [0; LINK_BYTES as usize];
    machine.peek(0, base.checked_sub(LINK_BYTES)?, &mut link);
    u32::from_be_bytes(link).checked_mul(4).filter(|&next| next != 0)?.checked_add(LINK_BYTES)
}
