//! A recorder with a file. A second thread compresses or formats and writes. When it falls behind, the run waits, so
//! nothing is dropped.

use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use undercroft::{About, End, Event, Result, Session, files};

use super::selection::is_called;
use super::{Recorder, Selection};
use crate::file::{self, Chunk, Feed, Section};
use crate::view::{self, Style, ViewOptions};

const QUEUED_SECTIONS: usize = 4;

pub struct Recording {
    recorder: Recorder,
    path: PathBuf,
    queue: SyncSender<(Section, Chunk)>,
    writer: JoinHandle<Result<()>>,
}

pub struct Summary {
    pub records: u64,
    /// What was asked for and never came about.
    pub unmet: Option<String>,
}

impl Recording {
    /// The file is in our own format, unless its ending or `view` asks for another. Give its path as
    /// [`Options::trace`](undercroft::Options::trace) too, so that it is checked with the run's other outputs.
    pub fn start(session: &mut Session, selection: &Selection, view: &ViewOptions, path: &Path) -> Result<Self> {
        let (style, mut selection) = (view.style(Some(path))?, selection.clone());
        if let Some(Style::Firestaff(table)) = style {
            selection.what.extend(table.kinds);
        }
        let recorder = Recorder::new(session, &selection)?;
        if let Some(Style::Firestaff(table)) = style {
            table.check(recorder.header())?;
        }
        let (header, mut out) = (recorder.header().clone(), BufWriter::new(files::create(path)?));
        let (queue, sections) = sync_channel(QUEUED_SECTIONS);
        let writer = std::thread::spawn(move || match style {
            None => file::write(&header, sections, &mut out).map_err(undercroft::Error::new),
            Some(style) => {
                view::write(Box::new(Feed::new(header, || Ok(sections.recv().ok()))), style, u64::MAX, &mut out)
                    .map(drop)
            }
        });
        Ok(Self { recorder, path: path.to_owned(), queue, writer })
    }

    /// In place of [`Session::step`]. If the file cannot be written, the run ends, and `finish` says why.
    pub fn step(&mut self, session: &mut Session) -> Result<Event> {
        loop {
            let event = self.recorder.advance(session)?;
            if !self.send() {
                return Ok(Event::Ended(End::Quit));
            }
            if let Some(event) = event {
                return Ok(event);
            }
        }
    }

    fn send(&mut self) -> bool {
        std::iter::from_fn(|| self.recorder.next_section()).all(|section| self.queue.send(section).is_ok())
    }

    /// Until this is called, the file reads as one that is cut off.
    pub fn finish(mut self) -> Result<Summary> {
        self.recorder.finish();
        self.send();
        drop(self.queue);
        self.writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).about_file(&self.path)?;
        let Recorder { header, has_started, modules_seen, encoder, .. } = self.recorder;
        let absent =
            header.selection.modules.iter().find(|name| !modules_seen.iter().any(|module| is_called(module, name)));
        let unmet = match (header.selection.start, absent) {
            (Some(start), _) if !has_started => Some(format!("--start: `{start}` never held")),
            (_, Some(name)) => Some(format!("--module: {name} was never in memory; these were: {modules_seen:?}")),
            _ => None,
        };
        Ok(Summary { records: encoder.records(), unmet })
    }
}
