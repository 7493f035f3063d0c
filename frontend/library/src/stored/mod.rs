//! The envelope of save states and overlays. `docs/files.md` gives the layout.

mod boot_disk;
mod exchange;
mod listing;
mod saves;
mod state;

use std::io::{Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use exchange::GameSaves;
pub use listing::StoredSaves;
pub(crate) use saves::Saves;
pub(crate) use state::{Held, State};

use crate::error::{About, Result, refuse};
use crate::files;

const MAGIC_BYTES: usize = 16;
const CHECKSUM_BYTES: usize = 32;
/// Of a file, and of its body once expanded.
const MOST_BYTES: u64 = 1 << 30;

/// What a stored file was made on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub machine: String,
    pub media: Vec<MediumHash>,
    /// The user's own ROM files. With none, the firmware was built in.
    pub roms: Vec<MediumHash>,
    /// The hash of all the firmware that ran.
    pub firmware: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MediumHash {
    pub name: String,
    pub sha256: String,
}

impl MediumHash {
    pub(crate) fn of(name: &str, bytes: &[u8]) -> Self {
        Self { name: name.to_owned(), sha256: files::hash(bytes) }
    }
}

pub(crate) struct Format {
    pub magic: &'static [u8; MAGIC_BYTES],
    name: &'static str,
    version: u32,
}

pub(crate) const STATE: Format = Format { magic: b"UNDERCROFT STATE", name: "a save state", version: 1 };
const OVERLAY: Format = Format { magic: b"UNDERCROFT SAVES", name: "an overlay", version: 1 };

impl Format {
    fn encode(&self, identity: &Identity, body: &impl Serialize) -> Vec<u8> {
        const INFALLIBLE: &str = "derived data always serialises into memory";
        let mut bytes = [&self.magic[..], &self.version.to_le_bytes()].concat();
        rmp_serde::encode::write_named(&mut bytes, identity).expect(INFALLIBLE);
        let mut packer = ZlibEncoder::new(bytes, Compression::fast());
        packer.write_all(&rmp_serde::to_vec_named(body).expect(INFALLIBLE)).expect(INFALLIBLE);
        let mut bytes = packer.finish().expect(INFALLIBLE);
        bytes.extend(Sha256::digest(&bytes));
        bytes
    }

    fn open<T: DeserializeOwned>(&self, path: &Path) -> Result<(Identity, T)> {
        self.decode(&files::read(path, MOST_BYTES)?).about_file(path)
    }

    fn decode<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<(Identity, T)> {
        const DAMAGED: &str = "the file is damaged";
        let Some(rest) = bytes.strip_prefix(self.magic) else {
            match [STATE, OVERLAY].iter().find(|other| bytes.starts_with(other.magic)) {
                Some(other) => refuse!("this is {}, not {}", other.name, self.name),
                None => refuse!("this is not {} of Undercroft's, or its start is damaged", self.name),
            }
        };
        let parts = rest.split_first_chunk().and_then(|(version, rest)| Some((version, rest.split_last_chunk()?)));
        let Some((version, (mut content, checksum))) = parts else { refuse!("{DAMAGED}: it is cut short") };
        if <[u8; CHECKSUM_BYTES]>::from(Sha256::digest(&bytes[..bytes.len() - CHECKSUM_BYTES])) != *checksum {
            refuse!("{DAMAGED} or cut short: its checksum does not match");
        }
        let version = u32::from_le_bytes(*version);
        if version > self.version {
            refuse!("this is {} of format {version}, from a later release of Undercroft", self.name);
        }
        let identity = rmp_serde::from_read(&mut content).about(DAMAGED)?;
        let mut body = Vec::new();
        ZlibDecoder::new(content).take(MOST_BYTES).read_to_end(&mut body).about(DAMAGED)?;
        Ok((identity, rmp_serde::from_slice(&body).about(DAMAGED)?))
    }
}
