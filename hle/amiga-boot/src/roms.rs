//! Telling Kickstart and AROS images by their content.
//!
//! A ROM starts with a size mark and a jump to its reset code, and has its version at offset 12. Its longs add up to all
//! ones. AROS comes as two halves that name themselves. Dumps made for an EPROM have their bytes swapped, and Amiga
//! Forever's have a header and are scrambled with the owner's `rom.key`.

use std::cmp::Reverse;

use undercroft_amiga::Rom;
use undercroft_formats::amiga_dos::carried_sum;
use undercroft_machine::MediaError;

const SCRAMBLED: &[u8] = b"AMIROMTYPE1";
const HALF: usize = 512 << 10;
/// Of a file that holds both halves of AROS.
pub const MOST_BYTES: usize = 2 * HALF + SCRAMBLED.len();
const SMALLEST: usize = 256 << 10;
const VERSION: usize = 12;
const AROS_NAME: std::ops::Range<usize> = 24..32;

/// The versions that an Amiga 500 takes, best for its games first.
const RELEASES: [(u16, &[u16], &str); 5] = [
    (34, &[5], "1.3"),
    (33, &[180, 166], "1.2"),
    (37, &[175], "2.04"),
    (37, &[299, 300, 350], "2.05"),
    (40, &[63], "3.1"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Kickstart,
    Aros,
    ArosExtension,
}

/// Unscrambled, and in the processor's byte order.
#[derive(Clone, Debug)]
pub struct Image {
    /// Of its file.
    pub name: String,
    pub role: Role,
    pub bytes: Vec<u8>,
}

impl Image {
    pub fn may_have_size(size: u64) -> bool {
        [SMALLEST, HALF, 2 * HALF].iter().any(|&plain| [plain, plain + SCRAMBLED.len()].contains(&(size as usize)))
    }

    pub fn is_scrambled(file: &[u8]) -> bool {
        file.starts_with(SCRAMBLED)
    }

    /// One image, or both halves of AROS.
    pub fn all_in(name: &str, file: &[u8], key: Option<&[u8]>) -> Result<Vec<Self>, MediaError> {
        let refuse = |cause: &str| Err(MediaError(cause.into()));
        let mut bytes = match (file.strip_prefix(SCRAMBLED), key.filter(|key| !key.is_empty())) {
            (None, _) => file.to_vec(),
            (Some(body), Some(key)) => body.iter().zip(key.iter().cycle()).map(|(byte, key)| byte ^ key).collect(),
            (Some(_), None) => return refuse("an Amiga Forever ROM needs its owner's rom.key in the same folder"),
        };
        if matches!(bytes[..], [_, 0x11, 0xF9, 0x4E, ..]) {
            bytes.as_chunks_mut::<2>().0.iter_mut().for_each(|pair| pair.reverse());
        }
        if !Rom::recognises(&bytes) && Self::is_scrambled(file) {
            return refuse("the rom.key beside this Amiga Forever ROM is not the one that it came with");
        } else if !Rom::recognises(&bytes) || ![SMALLEST, HALF, 2 * HALF].contains(&bytes.len()) {
            return refuse("not a Kickstart or AROS image of 256 or 512 KiB");
        }
        let image = |bytes: &[u8]| {
            let role = match &bytes[AROS_NAME] {
                b"AROS ROM" => Role::Aros,
                b"AROS EXT" => Role::ArosExtension,
                _ => Role::Kickstart,
            };
            Self { name: name.into(), role, bytes: bytes.into() }
        };
        Ok(bytes.chunks(HALF).map(image).collect())
    }

    fn version(&self) -> [u16; 2] {
        [0, 1].map(|word| u16::from_be_bytes(self.bytes[VERSION..].as_chunks().0[word]))
    }

    /// Its place among the [`RELEASES`].
    fn release(&self) -> Option<usize> {
        let [version, revision] = self.version();
        RELEASES.iter().position(|(known, revisions, _)| *known == version && revisions.contains(&revision))
    }

    /// A dump of a small ROM may hold it twice.
    fn is_whole(&self) -> bool {
        [&self.bytes[..], &self.bytes[..SMALLEST]].iter().any(|bytes| carried_sum(bytes) == u32::MAX)
    }

    /// Each half of AROS starts with its years of copyright, which is the only mark of its build.
    fn years(&self) -> Option<&[u8]> {
        self.bytes[..1024].windows(9).find(|text| text.starts_with(b"1995-"))
    }
}

/// What a machine runs on: a Kickstart, or both halves of AROS.
#[derive(Clone, Debug)]
pub struct RomSet {
    pub main: Image,
    pub extension: Option<Image>,
}

impl RomSet {
    /// The best that an Amiga 500 is known to take: a sound Kickstart, or else the newest AROS.
    pub fn best(images: &[Image]) -> Option<Self> {
        let with = |role| images.iter().filter(move |image| image.role == role);
        let sound = with(Role::Kickstart).filter(|image| image.is_whole() && image.release().is_some());
        let kickstart = sound.min_by_key(|image| image.release()).map(|main| (main, None));
        let pairs = with(Role::Aros).filter_map(|main| {
            Some((main, Some(with(Role::ArosExtension).find(|extension| extension.years() == main.years())?)))
        });
        let (main, extension) = kickstart.or_else(|| pairs.min_by_key(|(main, _)| Reverse(main.years())))?;
        Some(Self { main: main.clone(), extension: extension.cloned() })
    }

    /// As [`best`](Self::best), but a lone Kickstart is taken whatever it is.
    pub fn chosen(images: &[Image]) -> Result<Self, MediaError> {
        let cause = match (Self::best(images), images) {
            (Some(best), _) => return Ok(best),
            (None, [main]) if main.role == Role::Kickstart => return Ok(Self { main: main.clone(), extension: None }),
            (None, _) if images.iter().any(|image| image.role != Role::Kickstart) => {
                "AROS needs both of its halves, `rom` and `ext`, from one build; give --firmware for each"
            }
            (None, _) => "there is no Kickstart for an Amiga 500 (1.2 to 3.1) and no AROS",
        };
        Err(MediaError(cause.into()))
    }

    pub fn is_aros(&self) -> bool {
        self.main.role == Role::Aros
    }

    pub fn images(&self) -> impl Iterator<Item = &Image> {
        [&self.main].into_iter().chain(&self.extension)
    }

    pub fn title(&self) -> String {
        let [version, revision] = self.main.version();
        match self.main.release() {
            _ if self.is_aros() => "AROS".into(),
            Some(release) => format!("Kickstart {}", RELEASES[release].2),
            None => format!("Kickstart {version}.{revision}"),
        }
    }

    /// Why it may not start.
    pub fn doubt(&self) -> Option<&'static str> {
        match self.main.release() {
            _ if self.is_aros() => None,
            _ if !self.main.is_whole() => Some("its checksum is wrong, so it is damaged or altered"),
            None => Some("it is not a version known for the Amiga 500, and may need a 68020"),
            Some(_) => None,
        }
    }

    pub fn rom(&self) -> Result<Rom, MediaError> {
        let rom = Rom::new(self.main.bytes.clone())?;
        self.extension.iter().try_fold(rom, |rom, extension| rom.with_extension(extension.bytes.clone()))
    }
}
