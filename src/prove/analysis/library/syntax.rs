//! Recognises the regular expressions and formats that the JDK is sure to accept. Anything unusual counts as invalid.

use std::iter::Peekable;
use std::str::Chars;

use crate::program::descriptor::Storage;

type Text<'a> = Peekable<Chars<'a>>;

pub fn is_valid_regex(regex: &str) -> bool {
    regex.is_ascii() && regex.len() < 1000 && regex_pieces(&mut regex.chars().peekable()).is_some()
}

fn regex_pieces(text: &mut Text) -> Option<()> {
    let (mut depth, mut repeatable) = (0_u32, false);
    while let Some(character) = text.next() {
        repeatable = match character {
            '(' => {
                depth += 1;
                text.next_if_eq(&'?').map_or(Some(':'), |_| text.next_if_eq(&':'))?;
                false
            }
            ')' => {
                depth = depth.checked_sub(1)?;
                true
            }
            '|' | '^' | '$' => false,
            '*' | '+' | '?' | '{' => {
                if character == '{' {
                    let least = number(text)?;
                    let most = text.next_if_eq(&',').and_then(|_| number(text));
                    text.next_if_eq(&'}').filter(|_| most.is_none_or(|most| least <= most))?;
                }
                text.next_if(|mode| matches!(mode, '?' | '+'));
                repeatable.then_some(false)?
            }
            '[' => class(text).map(|()| true)?,
            '\\' if text.next_if(|escape| "bBAzZ".contains(*escape)).is_some() => false,
            '\\' => escape(text).map(|()| true)?,
            _ => true,
        };
    }
    (depth == 0).then_some(())
}

/// After a backslash.
fn escape(text: &mut Text) -> Option<()> {
    text.next().filter(|&escape| "dDwWsStnrf".contains(escape) || escape.is_ascii_punctuation()).map(drop)
}

/// After an opening bracket.
fn class(text: &mut Text) -> Option<()> {
    let plain = |character: &char| !"[]\\&-^".contains(*character);
    text.next_if_eq(&'^');
    loop {
        if text.next_if_eq(&'\\').is_some() {
            escape(text)?;
        } else {
            let first = text.next_if(plain)?;
            if text.next_if_eq(&'-').is_some() && text.peek() != Some(&']') {
                text.next_if(plain).filter(|&last| first <= last)?;
            }
        }
        if text.next_if_eq(&']').is_some() {
            return Some(());
        }
    }
}

/// Up to three digits; a fourth is left for the caller to stumble on.
fn number(text: &mut Text) -> Option<u32> {
    std::iter::from_fn(|| text.next_if(char::is_ascii_digit)?.to_digit(10))
        .take(3)
        .reduce(|number, digit| number * 10 + digit)
}

/// For each argument that a format takes, the boxes it may be; none if it may be anything.
pub fn format_arguments(format: &str) -> Option<Vec<&'static [Storage]>> {
    let (mut text, mut arguments) = (format.chars().peekable(), Vec::<&[Storage]>::new());
    while text.any(|character| character == '%') {
        if text.next_if(|conversion| matches!(conversion, '%' | 'n')).is_some() {
            continue;
        }
        let flag = text.next_if(|flag| matches!(flag, '-' | '0'));
        if text.peek() == Some(&'0') || number(&mut text).is_none() && flag.is_some() {
            return None;
        }
        let precise = text.next_if_eq(&'.').map_or(Some(false), |_| number(&mut text).map(|_| true))?;
        arguments.push(match text.next()? {
            's' | 'S' | 'b' if flag != Some('0') => &[],
            'c' if flag != Some('0') && !precise => &[Storage::Char],
            'd' | 'x' | 'X' | 'o' if !precise => &[Storage::Byte, Storage::Short, Storage::Int, Storage::Long],
            'f' | 'e' => &[Storage::Float, Storage::Double],
            _ => return None,
        });
    }
    Some(arguments)
}
