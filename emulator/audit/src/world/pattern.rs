//! A short text that a regular expression is likely to match. The database has the last word.

use std::iter::Peekable;
use std::str::Chars;

/// More repeats than any check asks for.
const MOST_REPEATS: usize = 300;

/// Takes the first branch and the fewest repeats. `variety` picks among the members of classes, so
/// that two rows can differ.
pub fn example(pattern: &str, variety: usize) -> String {
    let mut writer = Writer {
        pattern: pattern.chars().peekable(),
        variety,
    };
    writer.group()
}

struct Writer<'a> {
    pattern: Peekable<Chars<'a>>,
    variety: usize,
}

impl Writer<'_> {
    fn group(&mut self) -> String {
        let (mut text, mut first_branch) = (String::new(), None);
        while let Some(next) = self.pattern.next() {
            let mut members = Vec::new();
            let mut fixed = String::new();
            match next {
                ')' => break,
                '^' | '$' => continue,
                '|' => {
                    first_branch.get_or_insert(text.clone());
                    continue;
                }
                '(' => {
                    let is_look =
                        self.pattern.next_if_eq(&'?').is_some() && self.pattern.next() != Some(':');
                    fixed = Some(self.group()).filter(|_| !is_look).unwrap_or_default();
                }
                '[' => members = self.class(),
                '\\' => members = self.escape(),
                '.' => members.extend('a'..='z'),
                plain => fixed.push(plain),
            }
            for _ in 0..self.repeats() {
                text += &fixed;
                text.extend(self.pick(&members));
            }
        }
        first_branch.unwrap_or(text)
    }

    fn pick(&mut self, members: &[char]) -> Option<char> {
        let plain: Vec<_> = members.iter().filter(|it| it.is_alphanumeric()).collect();
        let Some(at) = self.variety.checked_rem(plain.len()) else {
            return members.first().copied();
        };
        self.variety /= plain.len();
        Some(*plain[at])
    }

    fn escape(&mut self) -> Vec<char> {
        match self.pattern.next() {
            Some('d') => ('0'..='9').collect(),
            Some('w' | 'S' | 'D') => ('a'..='z').collect(),
            Some('s') => vec![' '],
            Some('A' | 'Z' | 'm' | 'M' | 'y') | None => Vec::new(),
            Some(other) => vec![other],
        }
    }

    fn class(&mut self) -> Vec<char> {
        let is_negated = self.pattern.next_if_eq(&'^').is_some();
        let mut members = Vec::new();
        while let Some(next) = self.pattern.next().filter(|it| *it != ']') {
            match (next, members.last().copied()) {
                ('\\', _) => members.extend(self.escape()),
                ('[', _) if self.pattern.peek() == Some(&':') => {
                    let name: String = self.pattern.by_ref().take_while(|it| *it != ']').collect();
                    members.extend(match name.as_str() {
                        ":digit:" | ":xdigit:" => '0'..='9',
                        ":upper:" => 'A'..='Z',
                        ":space:" | ":cntrl:" => ' '..=' ',
                        _ => 'a'..='z',
                    });
                }
                ('-', Some(first)) if self.pattern.peek() != Some(&']') => {
                    members.extend(
                        (first..=self.pattern.next().unwrap_or(first))
                            .skip(1)
                            .take(64),
                    );
                }
                _ => members.push(next),
            }
        }
        match is_negated {
            true => ('a'..='z')
                .chain('0'..='9')
                .filter(|it| !members.contains(it))
                .collect(),
            false => members,
        }
    }

    fn repeats(&mut self) -> usize {
        let count = match self.pattern.next_if(|it| "*+?{".contains(*it)) {
            None => return 1,
            Some('?') => 0,
            Some('{') => {
                let bounds: String = self.pattern.by_ref().take_while(|it| *it != '}').collect();
                let least = bounds.split(',').next().and_then(|it| it.parse().ok());
                least.unwrap_or(1).min(MOST_REPEATS)
            }
            Some(_) => 3,
        };
        self.pattern.next_if_eq(&'?');
        count
    }
}
