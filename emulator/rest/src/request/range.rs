//! Which rows are asked for: `limit`, `offset` and the `Range` header.

/// Row numbers from 0, both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub first: i64,
    pub last: Option<i64>,
}

impl Range {
    pub fn new(offset: Option<i64>, limit: Option<i64>) -> Self {
        let first = offset.unwrap_or(0);
        Self {
            first,
            last: limit.map(|limit| first.saturating_add(limit).saturating_sub(1)),
        }
    }

    /// `0-9` or `10-`. Anything else asks for every row.
    pub fn from_header(header: Option<&str>) -> Self {
        let number = |text: &str| {
            text.parse::<i64>()
                .ok()
                .filter(|_| !text.starts_with(['+', '-']))
        };
        let read = || {
            let (first, last) = header?.split_once('-')?;
            let last = if last.is_empty() {
                None
            } else {
                Some(number(last)?)
            };
            Some(Self {
                first: number(first)?,
                last,
            })
        };
        read().unwrap_or_default()
    }

    pub fn intersect(self, other: Self) -> Self {
        Self {
            first: self.first.max(other.first),
            last: self.last.into_iter().chain(other.last).min(),
        }
    }

    pub fn is_empty(self) -> bool {
        self.last.is_some_and(|last| last < self.first)
    }

    pub fn limit(self) -> Option<i64> {
        self.last
            .map(|last| last.saturating_sub(self.first).saturating_add(1))
    }
}
