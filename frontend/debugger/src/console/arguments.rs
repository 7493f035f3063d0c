//! Cutting a command's line into its parts. What is in brackets or quotes is never cut.

use std::path::PathBuf;

use undercroft::{Result, refuse};

const OPERATORS: &str = "+-*/%&|^<>=";

/// Each character that is outside brackets and quotes, with where it is.
fn top_level(line: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut quote, mut is_escaped) = (0usize, None, false);
    line.char_indices().filter(move |&(_, letter)| {
        match (quote, letter) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some('"'), '\\') => is_escaped = true,
            (Some(open), _) => quote = (letter != open).then_some(open),
            (None, '"' | '\'') => quote = Some(letter),
            (None, '(' | '[') => depth += 1,
            (None, ')' | ']') => depth = depth.saturating_sub(1),
            (None, _) => return depth == 0,
        }
        false
    })
}

/// The pieces between separators, each with where it starts.
fn pieces(line: &str, separates: impl Fn(char) -> bool) -> Vec<(usize, &str)> {
    let cuts = top_level(line).filter(|&(_, letter)| separates(letter)).map(|(at, letter)| (at, letter.len_utf8()));
    let mut start = 0;
    let pieces = cuts.chain([(line.len(), 0)]).map(|(end, width)| {
        let piece = (start, &line[start..end]);
        start = end + width;
        piece
    });
    pieces.filter(|(_, piece)| !piece.trim().is_empty()).collect()
}

/// A `#` at the start or after a space begins one.
pub fn without_comment(line: &str) -> &str {
    let begins =
        |&(at, letter): &(usize, char)| letter == '#' && line[..at].chars().last().is_none_or(char::is_whitespace);
    top_level(line).find(begins).map_or(line, |(at, _)| &line[..at]).trim()
}

pub fn first_word(line: &str) -> (&str, &str) {
    let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    (word, rest.trim())
}

/// Divided by commas alone.
pub fn list(line: &str) -> Vec<&str> {
    pieces(line, |letter| letter == ',').into_iter().map(|(_, piece)| piece.trim()).collect()
}

/// Divided by commas, and by spaces that are not beside an operator: `map + 4 32` is two.
pub fn split(line: &str) -> Vec<&str> {
    let is_operator = |letter| OPERATORS.contains(letter);
    let mut arguments = Vec::new();
    for part in list(line) {
        let mut spans = Vec::<(usize, usize)>::new();
        for (start, word) in pieces(part, char::is_whitespace) {
            let goes_on = word.chars().all(is_operator) || word.starts_with(['+', '*', '=']);
            match spans.last_mut() {
                Some((_, end)) if goes_on || part[..*end].ends_with(is_operator) => *end = start + word.len(),
                _ => spans.push((start, start + word.len())),
            }
        }
        arguments.extend(spans.into_iter().map(|(start, end)| &part[start..end]));
    }
    arguments
}

/// What comes before and after the first of some keywords, and that keyword.
pub fn cut<'a>(line: &'a str, keywords: &[&'static str]) -> (&'a str, Option<(&'static str, &'a str)>) {
    let found = pieces(line, char::is_whitespace).into_iter().find_map(|(start, word)| {
        let keyword = keywords.iter().find(|keyword| keyword.eq_ignore_ascii_case(word))?;
        Some((line[..start].trim(), Some((*keyword, line[start + word.len()..].trim()))))
    });
    found.unwrap_or((line.trim(), None))
}

/// Before and after one keyword.
pub fn clause<'a>(line: &'a str, keyword: &'static str) -> (&'a str, Option<&'a str>) {
    let (before, after) = cut(line, &[keyword]);
    (before, after.map(|(_, after)| after))
}

pub fn unquoted(text: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

/// A file's name at the start of a line, in quotes if it has spaces, and the rest.
pub fn path(line: &str) -> Result<(PathBuf, &str)> {
    let (name, rest) = match line.chars().next() {
        None => refuse!("name a file"),
        Some(quote @ ('"' | '\'')) => match line[1..].split_once(quote) {
            Some(parts) => parts,
            None => refuse!("the file's name has no closing {quote}"),
        },
        Some(_) => first_word(line),
    };
    let in_home = name.strip_prefix("~/").and_then(|name| Some(std::env::home_dir()?.join(name)));
    Ok((in_home.unwrap_or_else(|| name.into()), rest.trim()))
}

pub fn only_path(line: &str) -> Result<PathBuf> {
    match path(line)? {
        (path, "") => Ok(path),
        (_, rest) => refuse!("unexpected `{rest}`; put a file's name in quotes if it has spaces"),
    }
}

/// Up to `N` arguments.
pub fn at_most<const N: usize>(line: &str) -> Result<[Option<&str>; N]> {
    let arguments = split(line);
    if let Some(extra) = arguments.get(N) {
        refuse!("unexpected `{extra}`");
    }
    Ok(std::array::from_fn(|index| arguments.get(index).copied()))
}

pub fn needed<'a>(argument: Option<&'a str>, what: &str) -> Result<&'a str> {
    match argument {
        Some(argument) if !argument.is_empty() => Ok(argument),
        _ => refuse!("give {what}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spaces_divide_only_whole_expressions() {
        assert_eq!(split("map + 4 32"), ["map + 4", "32"]);
        assert_eq!(split("word[a0 + 2]  -1, 'a, b' d0 = 3"), ["word[a0 + 2]", "-1", "'a, b'", "d0 = 3"]);
        assert_eq!(cut("f IF (a if b) log x", &["if", "log"]), ("f", Some(("if", "(a if b) log x"))));
        assert_eq!(without_comment(r##"find "a \" #" # why"##), r##"find "a \" #""##);
    }
}
