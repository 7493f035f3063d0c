//! The end of a run: its picture, its verdict and its outputs.

use undercroft_machine::{Frame, Output};

use super::{End, Report, Session, Verdict};
use crate::capture::{WavFile, frame_hash, save_picture};
use crate::{Error, Result, files};

impl Session {
    /// The last frame that ended, whether or not it was drawn. If the guest has stopped, or no whole frame has run, it
    /// is the next whole frame instead. Any drawing is done on a copy of the machine.
    pub fn picture(&self) -> Result<Frame> {
        let frames = self.machine.counters().frames;
        let has_stopped = !self.is_in_past() && matches!(self.end, Some(End::GuestExit(_) | End::Stuck(_)));
        let looks_back = self.position.run.last_frame && !has_stopped;
        match &self.timeline {
            _ if looks_back && self.position.drawn.last_frame => Ok(self.machine.frame().clone()),
            Some(timeline) if looks_back => timeline.draw(&mut *self.blueprint.spare()?, frames),
            _ => self.draw_ahead(frames + if self.position.pacer.is_between_frames() { 1 } else { 2 }),
        }
    }

    /// The frame that would bring the count to `frames`, with no more input.
    fn draw_ahead(&self, frames: u64) -> Result<Frame> {
        let mut spare = self.blueprint.spare()?;
        spare.restore(&self.machine.save()).map_err(Error::new)?;
        spare.set_output(Output { video: true, audio: false });
        while spare.counters().frames < frames {
            spare.run(u64::MAX, None);
        }
        Ok(spare.frame().clone())
    }

    pub fn report(&self, end: &End, verdict: &Verdict, picture: &Frame) -> Report {
        let (counters, identity) = (self.machine.counters(), self.identity());
        Report {
            machine: identity.machine,
            title: self.blueprint.title().map(str::to_owned),
            frames: counters.frames,
            cycles: counters.cycles,
            instructions: counters.instructions,
            jit_instructions: counters.jit_instructions,
            state_hash: self.machine.save().state_hash(),
            frame_hash: frame_hash(picture),
            guest_exit: if let End::GuestExit(status) = end { Some(*status) } else { None },
            unsupported: self.machine.unsupported().entries().to_vec(),
            hooks: self.hooks(),
            firmware_hash: identity.firmware,
            stop: end.into(),
            message: if let Verdict::Unmet(text) | Verdict::Stuck(text) = verdict { Some(text.clone()) } else { None },
            media: identity.media,
            settings: self.blueprint.settings().clone(),
            version: env!("CARGO_PKG_VERSION"),
        }
    }

    /// Writes the saves and every output. One that fails does not keep the others from being written. A run that
    /// ends in the past leaves the saves as they last were.
    pub fn finish(mut self, end: &End) -> Result<Verdict> {
        let saved = self.flush_saves();
        let cut = self.cut().map(drop);
        let moment = self.moment();
        let recorder = self.recorder.as_mut().filter(|_| !matches!(end, End::GuestExit(_) | End::Stuck(_)));
        let recorded = recorder.map_or(Ok(()), |recorder| recorder.stop(moment));
        let state = self.options.save_state.as_deref().map_or(Ok(()), |path| self.save_state(path));
        let sound = self.wav.take().map_or(Ok(()), WavFile::finish);
        let verdict = self.judge(end);
        let pictured = verdict.as_ref().map_or(Ok(()), |verdict| self.write_pictured(end, verdict));
        all([saved, cut, recorded, state, sound, pictured, self.write_mismatch_states()])?;
        verdict
    }

    fn write_pictured(&self, end: &End, verdict: &Verdict) -> Result<()> {
        let (screenshot, report) = (self.options.screenshot.as_deref(), self.options.report.as_deref());
        if screenshot.or(report).is_none() {
            return Ok(());
        }
        let picture = self.picture()?;
        let write_report = |path| {
            let json = serde_json::to_string_pretty(&self.report(end, verdict, &picture)).map_err(Error::new)?;
            files::replace(path, (json + "\n").as_bytes())
        };
        all([screenshot.map_or(Ok(()), |path| save_picture(&picture, path)), report.map_or(Ok(()), write_report)])
    }

    fn judge(&mut self, end: &End) -> Result<Verdict> {
        const STARVED: &str = "the guest is waiting for input, and no more can come";
        match end {
            End::Stuck(reason) => return Ok(Verdict::Stuck(format!("the guest cannot go on: {reason}"))),
            End::TimedOut(reason) => return Ok(Verdict::Unmet(reason.clone())),
            End::Until => return Ok(Verdict::Done),
            _ => {}
        }
        let (has_exited, is_starved) = (matches!(end, End::GuestExit(_)), *end == End::Starved);
        // A wait that the run merely stops in has not failed.
        let wait = self.player.place().zip(self.player.take_watch()).filter(|_| has_exited || is_starved);
        let until = self.until.take().map(|until| ("--until".to_owned(), until));
        let Some((place, mut watch)) = until.or(wait) else {
            let advice = format!("{STARVED}; give it --input, or stop it with --frames");
            return Ok(if is_starved { Verdict::Stuck(advice) } else { Verdict::Done });
        };
        let picture = watch.uses_picture().then(|| self.picture()).transpose()?;
        // What a guest does just before it exits is seen by no frame's check.
        if watch.holds(&*self.machine, picture.as_ref()) && has_exited {
            return Ok(Verdict::Done);
        }
        let cause = if is_starved { format!("{STARVED}: ") } else { String::new() };
        Ok(Verdict::Unmet(format!("{cause}{place}: {}", watch.describe(&*self.machine, picture.as_ref()))))
    }
}

fn all<const N: usize>(results: [Result<()>; N]) -> Result<()> {
    let failures: Vec<_> = results.iter().filter_map(|result| Some(result.as_ref().err()?.to_string())).collect();
    if failures.is_empty() { Ok(()) } else { Err(Error::new(failures.join("\n"))) }
}
