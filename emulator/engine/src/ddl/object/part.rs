//! What triggers, policies and rules share: each is in its table's list, in order of name.

use std::sync::Arc;

use emulator_types::{Result, bail};

use crate::catalog::{Oid, Policy, Relation, Rule, Trigger};
use crate::ddl::{Editor, edit};

/// A part of a table whose name is unique among those of its kind.
pub trait Part: Clone + 'static {
    /// What messages call it, and what they call its table.
    const NOUNS: [&'static str; 2];
    fn oid(&self) -> Oid;
    fn name(&self) -> &str;
    fn name_mut(&mut self) -> &mut String;
    fn list(table: &Relation) -> &[Arc<Self>];
    fn list_mut(table: &mut Relation) -> &mut Vec<Arc<Self>>;
}

macro_rules! parts {
    ($($kind:ty: $list:ident, $nouns:expr;)*) => {
        $(impl Part for $kind {
            const NOUNS: [&'static str; 2] = $nouns;
            fn oid(&self) -> Oid { self.oid }
            fn name(&self) -> &str { &self.name }
            fn name_mut(&mut self) -> &mut String { &mut self.name }
            fn list(table: &Relation) -> &[Arc<Self>] { &table.$list }
            fn list_mut(table: &mut Relation) -> &mut Vec<Arc<Self>> { &mut table.$list }
        })*
    };
}

parts! {
    Trigger: triggers, ["trigger", "relation"];
    Policy: policies, ["policy", "table"];
    Rule: rules, ["rule", "relation"];
}

/// The part with this name.
pub fn named<'a, P: Part>(table: &'a Relation, name: &str) -> Option<&'a Arc<P>> {
    P::list(table).iter().find(|part| part.name() == name)
}

/// The part with this identifier.
pub fn numbered<P: Part>(table: &Relation, oid: Oid) -> Option<&Arc<P>> {
    P::list(table).iter().find(|part| part.oid() == oid)
}

/// Fails if the table has such a part of this name.
pub fn require_free_name<P: Part>(table: &Relation, name: &str) -> Result<()> {
    if named::<P>(table, name).is_some() {
        let [noun, whole] = P::NOUNS;
        bail!(
            DUPLICATE_OBJECT,
            "{noun} \"{name}\" for {whole} \"{}\" already exists",
            table.name
        );
    }
    Ok(())
}

/// Adds a part, or replaces the one with its identifier.
pub fn put<P: Part>(session: &mut dyn Editor, table: Oid, part: P) {
    edit(session, table, |table| {
        let list = P::list_mut(table);
        list.retain(|old| old.oid() != part.oid());
        list.push(Arc::new(part));
        list.sort_by(|a, b| a.name().cmp(b.name()));
    });
}

/// Runs `ALTER ... RENAME`.
pub fn rename<P: Part>(
    session: &mut dyn Editor,
    table: &Relation,
    oid: Oid,
    name: &str,
) -> Result<()> {
    require_free_name::<P>(table, name)?;
    if let Some(old) = numbered::<P>(table, oid) {
        let mut renamed = P::clone(old);
        *renamed.name_mut() = name.into();
        put(session, table.oid, renamed);
    }
    Ok(())
}
