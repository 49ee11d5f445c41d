//! What the command prints. Names come from files, so nothing reaches the terminal unescaped.

use std::{fmt::Display, io::Write, process::ExitCode};

use indicatif::{ProgressBar, ProgressStyle};

pub type Failure = Box<dyn std::error::Error + Send + Sync>;
pub type Outcome<T = ()> = Result<T, Failure>;

/// Control characters, and those that reorder text.
pub fn is_unprintable(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn printable(text: impl Display) -> String {
    let escaped =
        |letter: char| if is_unprintable(letter) { letter.escape_default().to_string() } else { letter.into() };
    text.to_string().chars().map(escaped).collect()
}

pub fn error(cause: &(impl Display + ?Sized), status: u8) -> ExitCode {
    _ = writeln!(std::io::stderr(), "error: {}", printable(cause));
    status.into()
}

pub fn warning(text: impl Display) {
    _ = writeln!(std::io::stderr(), "warning: {}", printable(text));
}

/// A reader that has stopped, such as `head`, is no failure.
pub fn result(text: impl Display) -> Outcome {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Shows what is done of a total, on a terminal only.
pub fn progress(things: &'static str) -> impl FnMut(u32, u32) {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {msg}, {eta} left").expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style).with_message(things);
    move |done, total| {
        bar.set_length(total.into());
        bar.set_position(done.into());
    }
}
