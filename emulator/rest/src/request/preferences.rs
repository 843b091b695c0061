//! The `Prefer` header.

use actix_web::HttpRequest;
use actix_web::http::header::HeaderName;

use crate::schema::Settings;

static PREFER: HeaderName = HeaderName::from_static("prefer");

/// Declares a preference with a fixed set of values, and how each is written.
macro_rules! choices {
    ($($name:ident { $($variant:ident = $text:literal),+ })+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),+ }

        impl $name {
            /// Keeps the first value given. Says whether `text` is one of this preference's.
            fn take(slot: &mut Option<Self>, text: &str) -> bool {
                let value = match text {
                    $($text => Self::$variant,)+
                    _ => return false,
                };
                slot.get_or_insert(value);
                true
            }

            pub fn text(self) -> &'static str {
                match self { $(Self::$variant => $text),+ }
            }
        }
    )+};
}

choices! {
    Resolution { Merge = "resolution=merge-duplicates", Ignore = "resolution=ignore-duplicates" }
    Return {
        Representation = "return=representation",
        HeadersOnly = "return=headers-only",
        Minimal = "return=minimal"
    }
    Count { Exact = "count=exact", Planned = "count=planned", Estimated = "count=estimated" }
    Ending { Commit = "tx=commit", Rollback = "tx=rollback" }
    Missing { Default = "missing=default", Null = "missing=null" }
    Handling { Strict = "handling=strict", Lenient = "handling=lenient" }
}

#[derive(Default)]
pub struct Preferences {
    pub resolution: Option<Resolution>,
    pub returning: Option<Return>,
    pub count: Option<Count>,
    pub ending: Option<Ending>,
    pub missing: Option<Missing>,
    pub handling: Option<Handling>,
    pub timezone: Option<String>,
    max_affected: Option<i64>,
    pub invalid: Vec<String>,
}

impl Preferences {
    pub fn read(http: &HttpRequest, settings: &Settings) -> Self {
        let mut preferences = Self::default();
        let lists = http
            .headers()
            .get_all(&PREFER)
            .filter_map(|value| value.to_str().ok());
        for text in lists.flat_map(|list| list.split(',')).map(str::trim) {
            if !text.is_empty() && !preferences.take(text) {
                preferences.invalid.push(text.into());
            }
        }
        preferences.ending = preferences.ending.filter(|_| settings.ending_is_choice);
        preferences
    }

    fn take(&mut self, text: &str) -> bool {
        if let Some(count) = text.strip_prefix("max-affected=") {
            self.max_affected = self.max_affected.or(count.parse().ok());
            return true;
        }
        if let Some(name) = text.strip_prefix("timezone=") {
            // The database judges it, whatever the handling.
            self.timezone.get_or_insert_with(|| name.into());
            return true;
        }
        Resolution::take(&mut self.resolution, text)
            || Return::take(&mut self.returning, text)
            || Count::take(&mut self.count, text)
            || Ending::take(&mut self.ending, text)
            || Missing::take(&mut self.missing, text)
            || Handling::take(&mut self.handling, text)
    }

    pub fn is_strict(&self) -> bool {
        self.handling == Some(Handling::Strict)
    }

    /// `max-affected`, which counts only under strict handling.
    pub fn most_affected(&self) -> Option<i64> {
        self.max_affected.filter(|_| self.is_strict())
    }
}
