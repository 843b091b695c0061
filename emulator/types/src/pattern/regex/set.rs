//! Sets of characters: bracket expressions and the classes in them, as ICU defines those.

use icu_properties::props::GeneralCategoryGroup as Group;

use crate::text::category;

/// No letter beyond the first two planes has a case.
const LAST_WITH_CASE: u32 = 0x1_FFFF;

/// Whether a character is of a class.
pub(super) type Class = fn(char) -> bool;

fn is_in(group: Group, c: char) -> bool {
    group.contains(category(c))
}

fn is_alphanumeric(c: char) -> bool {
    is_in(Group::Letter.union(Group::DecimalNumber), c)
}

pub(super) fn is_word(c: char) -> bool {
    c == '_' || is_alphanumeric(c)
}

pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

pub(super) fn class_named(name: &str, ignores_case: bool) -> Option<Class> {
    Some(match name {
        "upper" | "lower" if ignores_case => return class_named("alpha", false),
        "alpha" => |c| is_in(Group::Letter, c),
        "digit" => |c| is_in(Group::DecimalNumber, c),
        "alnum" => is_alphanumeric,
        "word" => is_word,
        "upper" => |c| is_in(Group::UppercaseLetter, c),
        "lower" => |c| is_in(Group::LowercaseLetter, c),
        "space" => is_space,
        "blank" => |c| c == ' ' || c == '\t',
        "punct" => |c| is_in(Group::Punctuation, c),
        "cntrl" => char::is_control,
        "graph" => |c| !is_in(Group::Other.union(Group::Separator), c),
        "print" => |c| !is_in(Group::Other, c),
        "xdigit" => |c| c.is_ascii_hexdigit(),
        "ascii" => |c| c.is_ascii(),
        _ => return None,
    })
}

/// The lower and the upper case, where each is one character.
pub(super) fn cases(c: char) -> [char; 2] {
    let mut upper = c.to_uppercase();
    let upper = upper.next().filter(|_| upper.next().is_none());
    [c.to_lowercase().next().unwrap_or(c), upper.unwrap_or(c)]
}

#[derive(Default)]
pub(super) struct Set {
    /// A bit for each ASCII member. The lists below are only asked about other characters.
    ascii: u128,
    ranges: Vec<(u32, u32)>,
    /// Each with whether it is the class's complement that belongs.
    classes: Vec<(Class, bool)>,
    negated: bool,
}

impl Set {
    pub fn add(&mut self, code: u32, ignores_case: bool) {
        match char::from_u32(code).filter(|_| ignores_case) {
            Some(c) => cases(c).into_iter().for_each(|c| self.add(c.into(), false)),
            None => self.add_range(code, code, false),
        }
    }

    pub fn add_range(&mut self, first: u32, last: u32, ignores_case: bool) {
        (first..=last.min(127)).for_each(|code| self.ascii |= 1 << code);
        if last > 127 {
            self.ranges.push((first, last));
        }
        if ignores_case {
            let members = (first..=last.min(LAST_WITH_CASE)).filter_map(char::from_u32);
            let others = members.flat_map(cases).map(u32::from);
            for code in others.filter(|code| !(first..=last).contains(code)) {
                self.add(code, false);
            }
        }
    }

    pub fn add_class(&mut self, class: Class, complement: bool) {
        for byte in (0..128_u8).filter(|byte| class(char::from(*byte)) != complement) {
            self.ascii |= 1 << byte;
        }
        self.classes.push((class, complement));
    }

    pub fn negate(&mut self) {
        self.negated = !self.negated;
    }

    #[inline]
    pub fn contains(&self, c: char) -> bool {
        let code = u32::from(c);
        let is_listed = if c.is_ascii() {
            self.ascii >> code & 1 == 1
        } else {
            (self.ranges.iter()).any(|(first, last)| (*first..=*last).contains(&code))
                || (self.classes.iter()).any(|(class, complement)| class(c) != *complement)
        };
        is_listed != self.negated
    }

    /// A bit for each ASCII character that it contains.
    pub fn ascii_members(&self) -> u128 {
        if self.negated {
            !self.ascii
        } else {
            self.ascii
        }
    }
}
