//! The `order` parameter.

use super::Scanner;
use crate::request::tree::OrderTerm;

impl Scanner<'_> {
    /// `field.desc.nullslast` or `resource(field).asc`
    pub fn order_term(&mut self) -> Option<OrderTerm> {
        self.skip_spaces();
        let resource = self.attempt(|scanner| {
            let name = scanner.name()?;
            scanner.token("(").map(|()| name)
        });
        let field = self.field()?;
        if resource.is_some() {
            self.token(")")?;
        }
        let mut modifier = |choices: [(&'static str, bool); 2]| {
            self.attempt(|scanner| scanner.dot().and_then(|()| scanner.choice(&choices)))
        };
        let descending = modifier([("asc", false), ("desc", true)]).unwrap_or(false);
        let nulls_first = modifier([("nullsfirst", true), ("nullslast", false)]);
        self.ends_before(&[","])?;
        Some(OrderTerm {
            resource,
            field,
            descending,
            nulls_first,
        })
    }
}
