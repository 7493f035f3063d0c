//! Firestaff's layouts that are lists of pictures: paired captures, Chaos Strikes Back's start-up, and DOS routes.

use std::path::{Path, PathBuf};

use serde_json::json;
use undercroft::{About, MachineKind, Report, Result, Session, encode_ppm, refuse};

use super::own::shown_png;
use super::{Folder, Sink};
use crate::capture::Capture;
use crate::keys::Keys;
use crate::paired::{self, CAPTURE_ID, Evidence, Hashed, IMAGE_HASH, Manifest, Pair, Side};
use crate::picture::{self, Region};
use crate::read::claims::{CROP_FOLDER, STARTUP_PREFIX};
use crate::read::table::Kind;
use crate::receipt::{PRODUCER, hash_file};

/// The `firestaff` sides, and Firestaff's build, are left for Firestaff to fill in.
pub struct Pairs(Manifest);

impl Pairs {
    pub fn new(session: &Session, keys: &Keys, game: Option<String>) -> Result<Self> {
        let title = session.blueprint().title().unwrap_or_default();
        let known = [("Chaos Strikes Back", "csb"), ("Nexus", "nexus")].into_iter().find(|(it, _)| title.contains(it));
        let Some(game_id) = game.or(known.map(|(_, id)| id.to_owned())) else {
            refuse!("--format paired needs --game, with one of {}", paired::GAME_IDS.join(", "))
        };
        if keys.names().next().is_none() {
            refuse!("--format paired needs --keys, since Firestaff binds each picture to a game state");
        }
        Ok(Self(Manifest {
            schema: paired::SCHEMA.into(),
            game_id,
            platform_id: session.blueprint().kind().to_string(),
            reference_build_id: PRODUCER.into(),
            firestaff_build_id: None,
            frame_size: [0, 0],
            comparison_state_keys: keys.names().map(String::from).collect(),
            regions: Vec::new(),
            captures: Vec::new(),
        }))
    }
}

impl Sink for Pairs {
    fn add(&mut self, folder: &Folder, _: &str, capture: &Capture) -> Result<()> {
        let (manifest, size, frame) = (&mut self.0, picture::size(&capture.picture), capture.stamp.frames);
        if let Some(reason) = capture.unknown.first() {
            refuse!("at frame {frame}, {reason}");
        }
        if manifest.captures.is_empty() {
            manifest.frame_size = size;
            manifest.regions = [Region::full(size)].into_iter().chain(Region::named(size).take(1)).collect();
        } else if manifest.frame_size != size {
            refuse!("at frame {frame} the picture has changed its size, and a manifest has only one");
        }
        let label = capture.stamp.label.clone().filter(|label| !label.is_empty());
        let mut id = label.unwrap_or_else(|| format!("frame{frame}"));
        if folder.path(&format!("reference/{id}.png")).exists() {
            id = format!("{id}-{}", manifest.captures.len() + 1);
        }
        let [picture_path, evidence_path] = ["png", "state.json"].map(|ending| format!("reference/{id}.{ending}"));
        let picture = Hashed { sha256: folder.write(&picture_path, shown_png(capture)?)?, path: picture_path };
        let evidence = json!({
            "producer": PRODUCER, CAPTURE_ID: id, IMAGE_HASH: picture.sha256, "state": capture.state, "at": capture.stamp,
        });
        let file = Hashed { sha256: folder.write_json(&evidence_path, &evidence)?, path: evidence_path };
        let own = [CAPTURE_ID, IMAGE_HASH].map(|name| (name.to_owned(), paired::pointer(name)));
        let keys =
            manifest.comparison_state_keys.iter().map(|key| (key.clone(), format!("/state{}", paired::pointer(key))));
        let state_evidence = Evidence { file, bindings: keys.chain(own).collect() };
        let reference = Side { picture, state: capture.state.clone(), state_evidence };
        manifest.captures.push(Pair { id, reference, firestaff: None });
        Ok(())
    }

    fn finish(&mut self, folder: &Folder, _: &Report) -> Result<()> {
        folder.write_json("manifest.json", &self.0).map(drop)
    }
}

pub struct StartUp {
    is_atari: bool,
    wav: Option<PathBuf>,
    /// Each picture's name and hash.
    frames: Vec<(String, String)>,
}

impl StartUp {
    pub fn new(machine: MachineKind, wav: Option<&Path>) -> Self {
        Self {
            is_atari: machine == MachineKind::St,
            wav: wav.filter(|it| it.is_file()).map(Path::to_owned),
            frames: Vec::new(),
        }
    }

    fn audio_lines(&self, folder: &Folder) -> Result<Vec<String>> {
        let Some(wav) = &self.wav else { return Ok(vec!["audio_capture=not-recorded".into()]) };
        let copy = folder.path("startup-audio.wav");
        let bytes = std::fs::copy(wav, &copy).about_file(wav)?;
        let rate = format!("audio_requested_hz={}", undercroft::SAMPLE_RATE);
        let hash = format!("audio_sha256={}", hash_file(&copy)?);
        Ok(vec![rate, "audio_capture=undercroft-wav".into(), hash, format!("audio_bytes={bytes}")])
    }
}

impl Sink for StartUp {
    fn add(&mut self, folder: &Folder, _: &str, capture: &Capture) -> Result<()> {
        let name = format!("{STARTUP_PREFIX}{}-{}s.png", self.frames.len() + 1, capture.seconds);
        let hash = folder.write(&name, shown_png(capture)?)?;
        self.frames.push((name, hash));
        Ok(())
    }

    fn finish(&mut self, folder: &Folder, run: &Report) -> Result<()> {
        let mut lines = vec!["scope=Undercroft startup capture on emulated time; no Firestaff parity claim".into()];
        if self.is_atari {
            lines.extend(self.audio_lines(folder)?);
            lines.push(format!("tos_sha256={}", run.firmware_hash));
            lines.extend(run.media.first().map(|disk| format!("stx_sha256={}", disk.sha256)));
        } else {
            lines.push("capture_backend=undercroft".into());
            lines.extend(["requested", "captured"].map(|how| format!("{how}_native_frames={}", self.frames.len())));
            lines.push(format!("kickstart_sha256={}", run.firmware_hash));
            lines.extend((1..).zip(&run.media).map(|(number, disk)| format!("disk{number}_sha256={}", disk.sha256)));
        }
        self.frames.sort();
        lines.extend(self.frames.iter().map(|(_, hash)| format!("frame_sha256={hash}")));
        let machine = if self.is_atari { "atari" } else { "amiga" };
        folder.write_receipt("receipt.txt", &format!("schema=firestaff.csb.{machine}.startup.capture.v1"), &lines)
    }
}

/// Firestaff's tools look for its crops under these names, whatever they show.
const CROP_NAMES: [&str; 6] = ["start", "turn_right", "move_forward", "spell_panel", "after_cast", "inventory_panel"];
const CROP_KIND: &str = "original_viewport_224x136";
/// So that a route gives the same bytes on every run.
const NO_MODIFICATION_TIME: &str = "0\t1970-01-01T00:00:00.000000Z";

/// The rows of its three tables.
#[derive(Default)]
pub struct Route {
    shots: Vec<String>,
    crops: Vec<String>,
    labels: Vec<String>,
}

impl Sink for Route {
    /// A picture of another size than 320 by 200, such as text, has no viewport and gets no crop.
    fn add(&mut self, folder: &Folder, _: &str, capture: &Capture) -> Result<()> {
        let (index, size @ [width, height]) = (self.shots.len(), picture::size(&capture.picture));
        let (number, png) = (index + 1, shown_png(capture)?);
        let name = format!("image{number:04}-raw.png");
        let hash = folder.write(&name, &png)?;
        self.shots
            .push(format!("{index:02}\t{name}\t{NO_MODIFICATION_TIME}\t{hash}\t{}\t{width}\t{height}\n", png.len()));

        let Some(viewport) = Region::named(size).find(|region| region.name == Region::VIEWPORT) else { return Ok(()) };
        let ppm = encode_ppm(&picture::crop(&capture.picture, &viewport));
        let name = format!("{number:02}_ingame_{}_{CROP_KIND}.ppm", CROP_NAMES.get(index).unwrap_or(&"shot"));
        let hash = folder.write(&format!("{CROP_FOLDER}/{name}"), &ppm)?;
        self.crops.push(format!(
            "{CROP_KIND}\t{name}\t{}\t{}\t{}\t{hash}\n",
            viewport.width,
            viewport.height,
            ppm.len()
        ));
        let label = capture.stamp.label.as_deref().unwrap_or_default();
        let colon = if label.is_empty() { "" } else { ":" };
        self.labels.push(format!("{number:02}\t{name}\t{label}\tshot{colon}{label}\n"));
        Ok(())
    }

    fn finish(&mut self, folder: &Folder, _: &Report) -> Result<()> {
        let tables = [
            ("raw_manifest.tsv", Kind::Shots, &self.shots),
            ("original_viewport_224x136_manifest.tsv", Kind::Crops, &self.crops),
            ("original_viewport_shot_labels.tsv", Kind::Labels, &self.labels),
        ];
        for (name, kind, rows) in tables.into_iter().filter(|(.., rows)| !rows.is_empty()) {
            folder.write(name, format!("{}\n{}", kind.header().replace(',', "\t"), rows.concat()))?;
        }
        Ok(())
    }
}
