//! The `select` parameter.

use super::Scanner;
use crate::request::tree::{Aggregate, Column, Embed, Item};

impl Scanner<'_> {
    /// A list of items, which may be empty.
    pub fn items(&mut self) -> Option<Vec<Item>> {
        let start = self.rest().len();
        let items = self.separated(Self::item, |scanner| scanner.spaced(","));
        items.or_else(|| (self.rest().len() == start).then(Vec::new))
    }

    fn item(&mut self) -> Option<Item> {
        self.skip_spaces();
        if let Some(embed) = self.attempt(Self::embed_head) {
            let items = self.nested(Self::items)?;
            return self
                .token(")")
                .map(|()| Item::Embed(Embed { items, ..embed }));
        }
        let star = self.attempt(|scanner| scanner.token("*").and_then(|()| scanner.item_end()));
        star.map(|()| Item::Star)
            .or_else(|| self.column().map(Item::Column))
    }

    fn item_end(&mut self) -> Option<()> {
        self.ends_before(&[")", ","])
    }

    fn alias(&mut self) -> Option<String> {
        self.attempt(|scanner| {
            let name = scanner.name()?;
            scanner
                .token(":")
                .filter(|()| !scanner.rest().starts_with(':'))
                .map(|()| name)
        })
    }

    /// All of an embedded resource up to its opening parenthesis.
    fn embed_head(&mut self) -> Option<Embed> {
        let spread = self.token("...").is_some();
        let alias = if spread { None } else { self.alias() };
        let name = self.name().filter(|name| spread || name != "count")?;
        let (mut hint, mut inner) = (None, None);
        for _ in 0..2 {
            if self.token("!").is_some() {
                match self.name()? {
                    kind if kind == "inner" || kind == "left" => {
                        inner = inner.or(Some(kind == "inner"))
                    }
                    name => hint = hint.or(Some(name)),
                }
            }
        }
        self.token("(")?;
        Some(Embed {
            alias,
            name,
            hint,
            inner: inner == Some(true),
            spread,
            items: Vec::new(),
        })
    }

    fn cast(&mut self) -> Option<Option<String>> {
        match self.token("::") {
            Some(()) => Some(Some(self.identifier()?.into())),
            None => Some(None),
        }
    }

    fn column(&mut self) -> Option<Column> {
        let mut column = Column {
            alias: self.alias(),
            ..Column::default()
        };
        let function = if self.rest().starts_with("count()") {
            self.token("count()").map(|()| "count")
        } else {
            column.field = Some(self.field()?);
            column.cast = self.cast()?;
            self.attempt(|scanner| {
                scanner.token(".")?;
                let function = scanner
                    .choice(&["sum", "avg", "count", "max", "min"].map(|name| (name, name)))?;
                scanner.token("()").map(|()| function)
            })
        };
        let cast = self.cast()?;
        column.aggregate = function.map(|function| Aggregate { function, cast });
        self.item_end().map(|()| column)
    }
}
