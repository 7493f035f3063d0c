//! FS-UAE as a live peer: an A500 on its own AROS, which runs flat out on a virtual display.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use undercroft_machine::Frame;

use crate::display::{Display, Process};

pub const TOOLS: [&str; 3] = ["fs-uae", "Xvfb", "xdotool"];

/// It is asked for a picture this often, and this many times before it is given up on.
const PAUSE: Duration = Duration::from_millis(250);
const TRIES: usize = 600;

const OPTIONS: &str = "--amiga_model=A500 --chip_memory=512 --slow_memory=512 --fast_memory=1024 \
    --kickstart_file=internal --accuracy=0 --uae_collision_level=playfields --floppy_drive_speed=0 --warp_mode=1 \
    --video_sync=0 --floppy_drive_volume=0 --joystick_port_1=none --window_width=160 --window_height=120 \
    --keyboard_key_f11=action_screenshot --screenshots_output_mask=1";

/// Its pictures have two pixels each way for a low-resolution one. This is where the usual display window starts.
const WINDOW_CORNER: (usize, usize) = (74, 36);

pub struct FsUae {
    _process: Process,
    display: Display,
    pictures: PathBuf,
}

impl FsUae {
    /// Starts with these images in its drives, and keeps its own files in the folder.
    pub fn start(folder: &Path, disks: &[&Path]) -> Self {
        let (display, pictures) = (Display::start(folder), folder.join("pictures"));
        fs::create_dir(&pictures).unwrap();
        let mut command = Command::new("fs-uae");
        command.args(OPTIONS.split_whitespace());
        command.arg(format!("--base_dir={}", folder.display()));
        command.arg(format!("--screenshots_output_dir={}", pictures.display()));
        command.args(disks.iter().zip(0..).map(|(disk, drive)| format!("--floppy_drive_{drive}={}", disk.display())));
        command.env("HOME", folder).env("DISPLAY", &display.name);
        command.envs([("SDL_VIDEODRIVER", "x11"), ("SDL_AUDIODRIVER", "dummy"), ("ALSOFT_DRIVERS", "null")]);
        let process = Process(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        Self { _process: process, display, pictures }
    }

    /// At once: flat out, a key that is held for any of the host's time would repeat.
    pub fn press(&self, key: &str) {
        self.display.xdotool(&format!("key --delay 0 {key}"));
    }

    /// Waits until it shows this picture. If it never does, says how many pixels differed at the least.
    pub fn shows(&self, frame: &Frame) -> Result<(), usize> {
        let mut least = frame.pixels.len();
        for _ in 0..TRIES {
            self.press("F11");
            sleep(PAUSE);
            for path in fs::read_dir(&self.pictures).unwrap().map(|entry| entry.unwrap().path()) {
                // One that is still being written is left for the next round.
                let Some(differing) = differences(&path, frame) else { continue };
                least = least.min(differing);
                fs::remove_file(path).unwrap();
            }
            if least == 0 {
                return Ok(());
            }
        }
        Err(least)
    }
}

fn differences(picture: &Path, frame: &Frame) -> Option<usize> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(picture).ok()?)).read_info().ok()?;
    let mut rgb = vec![0; reader.output_buffer_size()?];
    let width = reader.next_frame(&mut rgb).ok()?.width as usize;
    let theirs = |index: usize| {
        let (x, y) = (WINDOW_CORNER.0 + 2 * (index % frame.width), WINDOW_CORNER.1 + 2 * (index / frame.width));
        rgb.as_chunks::<3>().0.get(y * width + x)
    };
    let ours = frame.rgb();
    Some(ours.as_chunks().0.iter().enumerate().filter(|&(index, pixel)| theirs(index) != Some(pixel)).count())
}
