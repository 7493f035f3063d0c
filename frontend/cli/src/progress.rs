//! A bar for long work on media. It is drawn only on a terminal, and only once the work has lasted a moment.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use undercroft::{MediaProgress, printable};

const UNSEEN: Duration = Duration::from_millis(300);

pub fn show() {
    // The listener hears of every write, which is wasted where nothing is drawn.
    if !io::stderr().is_terminal() {
        return;
    }
    let style = ProgressStyle::with_template("{msg:40!} {wide_bar} {bytes}").expect("the template is well formed");
    let bar = std::sync::Mutex::new(None::<ProgressBar>);
    MediaProgress::listen(move |progress| {
        let Ok(mut bar) = bar.lock() else { return };
        let Some(MediaProgress { doing, name, bytes, total }) = progress else {
            return bar.take().iter().for_each(ProgressBar::finish_and_clear);
        };
        let bar = bar.get_or_insert_with(|| ProgressBar::hidden().with_style(style.clone()));
        if bar.elapsed() > UNSEEN {
            if bar.is_hidden() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                total.inspect(|&total| bar.set_length(total));
            }
            bar.set_message(printable(&format!("{doing} {name}")));
            bar.set_position(bytes);
        }
    });
}
