//! From a file's text to its statements, whatever the line ends.

use std::iter;

/// Files that were joined into one each bring theirs.
const BYTE_ORDER_MARK: char = '\u{feff}';
/// DOS tools end a text file with this.
const END_OF_FILE: char = '\u{1a}';

/// A line without its comment, joined to any lines that continue it.
pub(super) struct Statement<'a> {
    /// Where it starts, counted from 1.
    pub(super) line: usize,
    pub(super) keyword: &'a str,
    pub(super) arguments: Vec<&'a str>,
    /// The file stops here with no line end.
    pub(super) is_unterminated: bool,
}

pub(super) fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = (1..).zip(lines(text)).peekable();
    iter::from_fn(move || {
        let (line, mut last) = lines.find(|(_, line)| words(line).next().is_some())?;
        let mut parts = words(last);
        let (keyword, mut arguments) = (parts.next()?, parts.collect::<Vec<_>>());
        // A name or a Windows path can end in a backslash too, and must not swallow geometry.
        let is_continuation = |line| !matches!(words(line).next(), Some("v" | "f"));
        while without_comment(last).ends_with('\\')
            && let Some((_, next)) = lines.next_if(|&(_, next)| is_continuation(next))
        {
            arguments.extend(words(next));
            last = next;
        }
        Some(Statement { line, keyword, arguments, is_unterminated: !last.ends_with(['\r', '\n']) })
    })
}

/// Lines with their ends, which are LF, CRLF or a lone CR.
pub(super) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let len = match text.find(['\r', '\n']) {
            Some(end) if text[end..].starts_with("\r\n") => end + 2,
            // CRLF that has been converted to CRLF once more.
            Some(end) if text[end..].starts_with("\r\r\n") => end + 3,
            Some(end) => end + 1,
            None => text.len(),
        };
        let line;
        (line, text) = text.split_at(len);
        (len > 0).then_some(line)
    })
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or(line).trim_end()
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| c.is_whitespace() || matches!(c, BYTE_ORDER_MARK | END_OF_FILE | '\0');
    without_comment(line).trim_end_matches('\\').split(is_gap).filter(|word| !word.is_empty())
}
