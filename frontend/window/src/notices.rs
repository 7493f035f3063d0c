//! Messages that show over the picture for a while.

use std::time::{Duration, Instant};

const MOST_SHOWN: usize = 3;
const NEWS_TIME: Duration = Duration::from_secs(4);
const PROBLEM_TIME: Duration = Duration::from_secs(12);

pub struct Notice {
    pub text: String,
    pub is_problem: bool,
    until: Instant,
}

pub struct Notices {
    /// The oldest first.
    pub shown: Vec<Notice>,
    tell: fn(&str),
}

impl Notices {
    pub fn new(tell: fn(&str)) -> Self {
        Self { shown: Vec::new(), tell }
    }

    /// Replaces earlier news.
    pub fn say(&mut self, text: impl ToString) {
        self.shown.retain(|notice| notice.is_problem);
        self.add(text.to_string(), false, NEWS_TIME);
    }

    pub fn warn(&mut self, text: impl ToString) {
        self.add(text.to_string(), true, PROBLEM_TIME);
    }

    fn add(&mut self, text: String, is_problem: bool, time: Duration) {
        (self.tell)(&text);
        self.shown.retain(|notice| notice.text != text);
        self.shown.push(Notice { text, is_problem, until: Instant::now() + time });
        self.shown.drain(..self.shown.len().saturating_sub(MOST_SHOWN));
    }

    /// Returns whether any has gone.
    pub fn expire(&mut self) -> bool {
        self.shown.extract_if(.., |notice| notice.until <= Instant::now()).count() > 0
    }
}
